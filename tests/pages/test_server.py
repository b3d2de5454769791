from pages.ui import server


def test_a_click_on_the_heels_of_another_is_a_rush(monkeypatch):
    now, rushes = [server._last_click], []
    monkeypatch.setattr(server, "_last_click", now[0])
    monkeypatch.setattr(server, "time", type("Clock", (), {"monotonic": lambda: now[0]}))
    for pause in (2 * server.LULL, server.LULL / 2, 2 * server.LULL):
        now[0] += pause
        rushes.append(server.note_click())
    assert rushes == [False, True, False]
