import re

from playwright.sync_api import expect

from engine.lab import how_often
from engine.presets import starters
from tests.support.browser import choose, press, run_to_the_end, settle, widget


def pick(page, situation):
    widget(page, "situation").get_by_text(situation).click()
    settle(page)


def test_a_colleague_follows_the_customers_order_and_copies_the_reply(visit):
    page = visit(permissions=["clipboard-read", "clipboard-write"])
    page.get_by_text("Plain view").click()
    pick(page, "A customer asks where their order is")
    expect(page.get_by_text("Base delay")).to_have_count(0)
    press(page, "run")
    expect(page.locator(".subtitle")).to_contain_text(
        "Order lookup didn't answer. Waiting 1 second, then trying again."
    )
    expect(page.locator(".answer")).to_have_count(0)

    page.get_by_role("button", name="Skip", exact=True).click()
    expect(page.locator(".subtitle")).to_contain_text("Not confirmed: Parcel tracking.")
    doubt = page.locator(".answer .doubt")
    expect(doubt.locator("dt")).to_have_text(
        ["What happened", "Keep in mind", "What to do next", "A reply for the customer"]
    )
    doubt.get_by_role("button", name="Copy").click()
    assert page.evaluate("navigator.clipboard.readText()") == doubt.locator("blockquote").inner_text()
    assert "view=plain" in page.locator("a.id").get_attribute("href")
    on_screen = page.get_by_test_id("stMain").inner_text() + page.locator(".player").inner_text()
    assert re.findall(r"\w+Error|\bms\b|JSON|seed", on_screen) == []


def test_the_table_follows_our_own_rates_through_a_situation_a_reload_and_the_pack(visit, tmp_path):
    page = visit("/?view=plain", reduced_motion="reduce")
    press(page, "open-ours")
    choose(page, "ours1-frequency", "Half the time")
    press(page, "play-ours")
    pick(page, "The request may have gone through")
    questions = page.get_by_label("Questions a day")
    questions.fill("5000")
    questions.press("Enter")
    rates = {"orders": 0.1, "tracking": 0.5, "reschedule": 0.1}
    own = starters()["delivery"].scenario.changed(
        {("tools", tool, "failure_probability"): rate for tool, rate in rates.items()}
    )
    whole = [f"{option.marks.out_of(5_000)['whole']:,}" for option in how_often(own, 5_000).options]
    cells = page.locator('.how-often [data-label="Whole answers"]')
    expect(cells).to_have_text(whole)
    expect(page.locator(".how-often")).to_contain_text("failure rates set for this assistant")
    page.reload()
    expect(page.locator(".run-line")).to_contain_text("Did it go through or not?")
    expect(cells).to_have_text(whole)

    for option, confirmed in (("As it is", 2), ("Try longer", 3)):
        page.get_by_role("button", name=f"Watch: {option}").click()
        expect(page.locator(".run-line")).to_contain_text(option)
        expect(page.locator(".answer").first).to_contain_text(f"{confirmed} of 3 confirmed")
        expect(cells).to_have_text(whole)

    press(page, "share")
    with page.expect_download() as download:
        page.locator(".st-key-download-pack button").click()
    download.value.save_as(tmp_path / "pack.html")
    page.goto((tmp_path / "pack.html").as_uri())
    expect(cells).to_have_text(whole)


def test_a_request_that_may_have_gone_through_in_korean(visit):
    page = visit("/?view=plain", locale="ko-KR")
    pick(page, "접수됐을지도 모를 때")
    expect(run_to_the_end(page)).to_contain_text("없을 때만 다시 보내세요")
    expect(page.locator(".reveal")).to_contain_text("실제로 처리되었습니다")


def test_can_you_spot_it_waits_for_a_guess_and_the_id_is_folded_away(visit):
    page = visit("/?view=plain")
    pick(page, "The assistant guesses")
    card = run_to_the_end(page)
    expect(card.locator(".id")).to_be_hidden()
    card.get_by_text("For the technical team").click()
    expect(card.locator(".id")).to_be_visible()

    invented = card.locator(".facts > li", has_text="Market prices")
    pointer = "line => getComputedStyle(line, '::after').content"
    assert invented.evaluate(pointer) == "none"
    expect(page.locator(".reveal")).to_be_hidden()
    page.get_by_role("radio", name="Our price").check()
    expect(page.get_by_text("Not that one.")).to_be_visible()
    expect(page.locator(".reveal")).to_be_visible()
    assert "Made up" in invented.evaluate(pointer)
    page.get_by_role("radio", name="Market prices").check()
    expect(page.get_by_text("Yes, that is it.")).to_be_visible()
