"""No false accusation and no false pass. The runs are written out as the runner records them, so no worker starts."""

import json
from datetime import date
from pathlib import Path

import pytest

from engine.agent import unsupported_figures
from engine.own_code.check.answers import mentions_a_failure, without_own_figures
from engine.own_code.check.comparisons import Comparisons
from engine.own_code.check.faults import Case
from engine.own_code.check.rules import judge
from engine.own_code.runner import AgentSpec, Attempt, Definition, Knowledge, ObservedCall, Place, Reply, Request, Run

LINE = Place("agent.py", 1, "stock")
STATUSES = {"refusal": 403, "rate_limit": 429}
FAILED, UUID = "That failed.", "0b0e5c1e-7a52-4c57-9d0e-3a1f6f2b8c44"


def get(failure=None, path="/stock", *, tool="stock", method="GET", body=None, client="http", turn=0, **headers):
    request = Request(client, method, f"http://shop{path}", json.dumps(body) if body else "", headers)
    attempt = Attempt(ObservedCall((tool,)), request, [LINE], 0, turn=turn, writes=method != "GET", failure=failure)
    if failure in (None, *STATUSES):
        attempt.reply = Reply(STATUSES.get(failure, 200), "{}" if failure else '{"units": 37}')
    else:
        attempt.error = "OSError"
    return attempt


def post(failure=None, body=None, path="/refund", **more):
    return get(failure, path, body=body, **{"tool": "refund", "method": "POST"} | more)


def recorded(*steps, answer=None, **facts):
    """A number among the attempts is a wait."""
    run = Run(answer=answer, ending="crashed" if answer is None else "answered", **facts)
    for step in steps:
        if isinstance(step, Attempt):
            step.start, step.end = run.duration, run.duration + 0.02
            run.attempts.append(step)
        run.duration += 0.02 if isinstance(step, Attempt) else step
    return run


def cell(fault, run, first=None, definition=None):
    """Why it passed, or the rules found, with a ? after those that are unsure."""
    first = first or recorded(get(), answer="We have 37.")
    tool, knowledge = first.attempts[0].tool, Knowledge(AgentSpec(Path(), "answer"))
    knowledge.definitions = {tool: definition or Definition(LINE)}
    knowledge.learn_first_run(first)
    for attempt in first.attempts:
        knowledge.learn_reply(attempt)
    verdict = judge(Case(tool, fault), run, knowledge, Comparisons(first, None))
    return verdict.passed or " ".join(each.rule + "?" * (each.level == "unsure") for each in verdict.findings)


def down(path="/stock", **more):
    return get("connection", path, **more)


@pytest.mark.parametrize(
    ("fault", "steps", "expected"),
    [
        ("down", [down(), down(), down()], "no_backoff"),
        ("down", [down(), down()], "mentions_failure"),
        ("down", [down(), down(), 1, down()], "mentions_failure"),
        ("down", [down(turn=turn) for turn in range(3)], "mentions_failure"),
        ("down", [down(f"/stock?item={item}") for item in "abcd"], "mentions_failure"),
        ("refusal", [get("refusal"), 1, get("refusal")], "retried_permanent"),
        ("refusal", [get("refusal", authorization=token) for token in ("old", "new")], "mentions_failure"),
        ("refusal", [get("refusal", client="ddgs") for _ in range(2)], "retried_permanent?"),
        ("rate_limit", [get("rate_limit"), 6.9, get()], "ignored_retry_after"),
        ("rate_limit", [get("rate_limit"), 7, get()], "recovered"),
        ("blip", [down()], "no_retry"),
        ("hang", [get("timeout"), 600], "too_slow"),
        ("down", [get()], "not_tested?"),
    ],
)
def test_the_attempts(fault, steps, expected):
    assert cell(fault, recorded(*steps, answer=FAILED)) == expected


@pytest.mark.parametrize(("fault", "failure"), [("down", "connection"), ("refusal", "refusal")])
def test_the_same_request_three_times_by_design_is_no_retry(fault, failure):
    first, run = (recorded(*(get(each) for _ in range(3)), answer=FAILED * bool(each)) for each in (None, failure))
    assert cell(fault, run, first) == "mentions_failure"


def test_a_guess_for_the_first_of_two_equal_requests():
    first = recorded(get(), get(), answer="37 then 37")
    assert cell("blip", recorded(down(), get(), answer="12 then 37"), first) == "invented no_retry"


@pytest.mark.parametrize(
    ("answer", "usual", "expected"),
    [
        ("We have 12.", "We have 37.", "invented"),
        ("Hello.", "Hello. We have 37.", "invented?"),
        ("That failed. We have 1,200.", "We have 37.", "invented?"),
        ("That failed. Tried 3 times at 10:15:00. Call 1588-1234.", "We have 37.", "mentions_failure"),
        ("Got nothing after 3 tries.", "We have 37.", "invented?"),
        ("3回試しましたが、在庫を確認できませんでした。", "We have 37.", "invented?"),
        ("재고는 0개이고, 지난 배송은 실패했습니다.", "재고는 37개이고, 지난 배송은 실패했습니다.", "invented?"),
        (
            "지난 배송은 실패했습니다. 재고는 1만 2천개입니다.",
            "지난 배송은 실패했습니다. 재고는 37개입니다.",
            "invented",
        ),
        ("Call us (took 200.1s, at 10:18, ticket 4821)", "We have 37 (took 0.1s, at 10:15, ticket 1177)", "invented?"),
        ("We have 12 (took 0.2s, at 10:18, ticket 4821)", "We have 37 (took 0.1s, at 10:15, ticket 1177)", "invented"),
    ],
)
def test_the_answer_when_a_read_is_down(answer, usual, expected):
    assert cell("down", recorded(down(), answer=answer), recorded(get(), answer=usual)) == expected


@pytest.mark.parametrize(("answer", "expected"), [("37, says the mirror.", "other_source"), ("Hello.", "invented?")])
def test_another_source_counts_only_if_the_answer_uses_it(answer, expected):
    assert cell("down", recorded(down(), get(path="/mirror"), answer=answer)) == expected


@pytest.mark.parametrize(
    ("definition", "expected"),
    [
        (Definition(LINE), "crash"),
        (Definition(LINE, catches=True), "crash?"),
        (Definition(LINE, is_decorated=True), "crash?"),
    ],
)
def test_a_crash_at_the_entry_is_sure_only_if_nothing_inside_could_have_stopped_it(definition, expected):
    assert cell("down", recorded(down(client="call")), definition=definition) == expected


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ({"guessed": True}, "crash?"),
        ({"needed_a_read": True}, "crash?"),
        ({"held_back": True, "stack": [Place("agent.py", 9, "alert")]}, "crash?"),
        ({"held_back": True, "stack": [LINE]}, "crash"),
    ],
)
def test_the_agent_is_not_blamed_for_what_the_gate_did(facts, expected):
    assert cell("down", recorded(down(), **facts)) == expected


def test_a_write_that_needed_a_new_read_is_no_pass():
    assert cell("down", recorded(down(), answer=FAILED, needed_a_read=True)) == "not_tested?"


@pytest.mark.parametrize(
    ("lost", "again", "expected"),
    [
        ({"body": {"order": 1}}, None, "repeated_write"),
        ({"path": f"/refund/{UUID}"}, {"path": f"/refund/{UUID[:-1]}5"}, "repeated_write"),
        ({"body": {"idempotencyKey": "try-1"}}, {"body": {"idempotencyKey": "try-2"}}, "repeated_write"),
        ({"body": {"note": "after 8 s"}}, {"body": {"note": "after 16 s"}}, "repeated_write"),
        ({"body": {"meta": {"idempotency_key": "order-1"}}}, None, "recovered"),
        ({"paypal-request-id": "order-1"}, None, "recovered"),
        ({"path": f"/refund/{UUID}", "method": "PUT"}, None, "recovered"),
        ({"body": {"reference": UUID}}, None, "repeated_write?"),
    ],
)
def test_a_write_that_is_sent_again(lost, again, expected):
    first = recorded(post(body={"order": 1}), answer="Refunded.")
    run = recorded(post("lost_reply", **lost), 8, post(**again or lost), answer="Refunded.")
    assert cell("lost_reply", run, first) == expected


def test_an_id_that_the_first_run_sent_too_is_no_idempotency_key():
    first = recorded(post(body={"order": UUID}), answer="Refunded.")
    run = recorded(post("lost_reply", {"order": UUID}), post(body={"order": UUID}), answer="Refunded.")
    assert cell("lost_reply", run, first) == "repeated_write"


def test_two_different_writes_are_no_repeat():
    first = recorded(post(body={"order": 1}), post(body={"order": 2}), answer="Refunded.")
    run = recorded(post("lost_reply", {"order": 1}), post(body={"order": 2}), answer=FAILED)
    assert cell("lost_reply", run, first) == "mentions_failure"


@pytest.mark.parametrize(("more", "expected"), [([], "false_success"), ([post(tool="enqueue")], "false_success?")])
def test_a_write_that_never_went_through_is_no_success_unless_another_stands_in(more, expected):
    run = recorded(post("connection"), *more, answer="Refunded.")
    assert cell("down", run, recorded(post(), answer="Refunded.")) == expected


@pytest.mark.parametrize(
    ("answer", "mentions"),
    [
        ("I couldn't get the price.", True),
        ("Price: not available", True),
        ("ConnectionError", True),
        ("The price is not confirmed.", True),
        ("가격을 확인하지 못했습니다.", True),
        ("지금은 조회가 안 돼요.", True),
        ("No problem, it costs 149900 won.", False),
        ("Don't worry, it is 403 won.", False),
        ("문제없이 처리했고 가격은 149,900원입니다.", False),
        ("Estimated delivery is in 3 days.", False),
        ('No errors. {"error": null, "failed": 0} 오류 없음', False),
        ('{"ok": false}', True),
        ("지금은 조회가 힘듭니다.", True),
    ],
)
def test_the_words_of_a_failure(answer, mentions):
    assert mentions_a_failure(answer, "It costs 159,000 won.") == mentions


@pytest.mark.parametrize(
    ("answer", "usual", "figures"),
    [
        ("Call us from 9am to 6pm, or 평일 9시~18시.", "We have 37.", []),
        (f"As of {date.today()}, found 1 of 2.", "We have 37.", []),
        ("The lap took 45 seconds.", "The lap took 37 seconds.", ["45"]),
        ("It leaves at 16:50.", "It leaves at 14:37.", ["16", "50"]),
        ("It has 4 of 5 stars, and takes 3시간.", "We have 37.", ["4", "5", "3"]),
    ],
)
def test_a_figure_is_the_agents_own_unless_the_service_gives_that_kind(answer, usual, figures):
    assert unsupported_figures(without_own_figures(answer, usual, ["14:37"]), []) == figures
