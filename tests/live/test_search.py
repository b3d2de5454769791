"""The real ddgs, against a loopback server that stands in for every search service."""

import threading
from urllib.parse import parse_qs, urlsplit

import pytest

from engine.live import LiveRun, search
from engine.text import render
from engine.views import answer_text
from tests.support.live_services import PAGES, quick, results
from tests.support.loopback import HANG, RESET, Response


def searched(**changes):
    return LiveRun(quick(**changes), search=True).result(30)


def notes(trace):
    return [render(row.note, "en") for row in trace.rows_for("search_web")]


def test_the_answer_has_four_results_with_title_and_link(web):
    trace = searched()
    market = trace.item("market")
    assert (market.status, market.sample) == ("confirmed", False)
    assert [(link.title, link.url) for link in market.links] == PAGES[:4]
    assert "Fit 5 at shop 4 <https://shop4.example/fit-5>" in answer_text(trace.answer, "en")


def test_only_web_links_are_kept_and_they_are_masked(web):
    odd = [("a", "javascript:alert(1)"), ("b", "ftp://files.example/"), ("c", "/relative"), ("d", "https://")]
    web.reply = results([*odd, ("e", "http://shop.example/a b?token=abc123")])
    assert [link.url for link in searched().item("market").links] == ["http://shop.example/a+b?token=[masked]"]


@pytest.mark.parametrize(("language", "region"), [("en", "us-en"), ("ko", "kr-kr")])
def test_each_service_gets_the_region_as_it_spells_it(web, language, region):
    web.reply = results([])
    searched(language=language)
    assert any(request.url.startswith(f"http://{language}.wikipedia.org/") for request in web.requests)
    # Some versions of ddgs post the form, and others put it in the address.
    forms = [request.body or urlsplit(request.url).query for request in web.requests if "duckduckgo" in request.url]
    assert {parse_qs(form)["l"][0] for form in forms} == {region}


@pytest.mark.parametrize(
    ("response", "error"),
    [
        *((Response(status=status), "RateLimitError") for status in (202, 403, 429)),
        *((Response(status=status), "ConnectionError") for status in (404, 500, 503)),
        (RESET, "ConnectionError"),
        (Response("<html>Sign in to use this Wi-Fi.</html>"), "ConnectionError"),
    ],
)
def test_a_search_that_went_wrong_is_not_an_empty_one(web, response, error):
    web.reply = lambda _: response
    trace = searched(retry__attempts=2)
    assert [(row.error, row.injected) for row in trace.rows_for("search_web")] == [(error, False)] * 2
    assert (trace.item("market").reason, trace.item("price").status) == ("gave_up", "confirmed")


def test_a_hang_is_a_timeout(web):
    web.reply = lambda _: HANG
    assert [row.error for row in searched(retry__attempts=1, retry__timeout=0.3).rows_for("search_web")] == [
        "TimeoutError"
    ]


def test_one_service_that_hangs_makes_an_empty_search_a_timeout(web, monkeypatch):
    monkeypatch.setattr("engine.live.search.PATIENCE_SECONDS", 0.5)
    web.reply = lambda request: HANG if "yahoo" in request.url else results([])(request)
    trace = searched(retry__attempts=1)
    assert [row.error for row in trace.rows_for("search_web")] == ["TimeoutError"]
    assert notes(trace) == ["no reply"]


def test_only_clean_answers_mean_no_results(web):
    web.reply = results([])
    trace = searched()
    assert [row.outcome for row in trace.rows_for("search_web")] == ["empty", "empty"]
    assert trace.item("market").reason == "no_results"


@pytest.mark.parametrize(("pages", "error"), [([], "RateLimitError"), (PAGES[:1], None)])
def test_one_blocked_service_matters_only_if_nothing_was_found(web, pages, error):
    web.reply = lambda request: Response(status=429) if "startpage" in request.url else results(pages)(request)
    assert [row.error for row in searched(retry__attempts=1).rows_for("search_web")] == [error]
    assert any("startpage" in request.url for request in web.requests)


@pytest.mark.parametrize(("status", "reason"), [(429, "gave_up"), (200, "no_results")])
def test_a_loose_encyclopedia_hit_is_no_result(web, status, reason):
    def reply(request):
        if "opensearch" in request.url:
            return Response(["Fit 5", ["Honda Fit"], [""], ["https://en.wikipedia.org/wiki/Honda_Fit"]])
        if "wikipedia" in request.url:
            return Response({"query": {"pages": {"1": {"extract": "A small car."}}}})
        if "grokipedia" in request.url:
            return Response({"results": [{"title": "Honda Fit", "snippet": "A small car.", "slug": "Honda_Fit"}]})
        return Response("<html><body></body></html>", status)

    web.reply = reply
    trace = searched(retry__attempts=1)
    assert (trace.outcome, trace.item("market").reason) == ("partial", reason)
    web.reply = results()
    assert (searched().outcome == "complete") == (status == 429), "only a clean answer is cached"


def test_a_search_service_s_retry_after_is_honoured(web):
    web.reply = lambda _: Response(status=429, headers={"Retry-After": 600})
    assert [row.gave_up for row in searched().rows_for("search_web")] == ["retry_after"]


def test_injected_faults_are_marked_apart_from_real_ones(web):
    web.reply = lambda _: Response(status=503)
    rows = searched(tools__search_web__script=["rate_limit"], retry__attempts=2).rows_for("search_web")
    assert [(row.error, row.injected) for row in rows] == [("RateLimitError", True), ("ConnectionError", False)]


def test_a_result_is_cached_for_a_short_while(web, monkeypatch):
    now = [0]
    monkeypatch.setattr(search, "GATE", search.SearchGate(clock=lambda: now[0]))
    first, requests = searched(), len(web.requests)
    now[0] = 42
    second = searched()
    assert (notes(second), len(web.requests)) == (["from the cache, 42 s old"], requests)
    assert second.item("market").links == first.item("market").links
    now[0] = search.CACHE_SECONDS
    assert notes(searched()) == [""]
    assert len(web.requests) > requests


def test_past_the_server_s_limit_a_search_is_held_back_and_never_sent(web, monkeypatch):
    monkeypatch.setattr(search, "GATE", search.SearchGate(most=1))
    searched()
    requests = len(web.requests)
    trace = searched(question="What is the market price of the Fit 3?", retry__max_delay=1)
    (row,) = trace.rows_for("search_web")
    assert (row.error, row.gave_up, row.injected) == ("RateLimitError", "retry_after", False)
    assert notes(trace)[0].startswith("held back")
    assert len(web.requests) == requests


def test_forty_visitors_make_one_search_and_the_first_one_s_stop_spares_the_rest(web):
    asked, go = threading.Event(), threading.Event()
    web.reply = lambda request: (asked.set(), go.wait(3), results()(request))[-1]
    scenario = quick()
    first = LiveRun(scenario, search=True)
    assert asked.wait(10)
    others = [LiveRun(scenario, search=True) for _ in range(39)]
    first.stop()
    go.set()
    assert {run.result(30).outcome for run in others} == {"complete"}
    assert sum("wikipedia" in request.url for request in web.requests) == 1
