"""No false accusation and no false pass. The runs are written out as the runner records them, so no worker starts."""

import json
from datetime import date
from pathlib import Path

import pytest

from engine.agent import unsupported_figures
from engine.own_code.check.answers import mentions_a_failure, without_own_figures
from engine.own_code.check.comparisons import Comparisons
from engine.own_code.check.faults import Case, cases_for, new_questions
from engine.own_code.check.retries import retry_findings
from engine.own_code.check.rules import judge
from engine.own_code.runner import (
    AgentSpec,
    Attempt,
    Caller,
    Definition,
    Knowledge,
    ObservedCall,
    Place,
    Reply,
    Request,
    Run,
)
from engine.text import render

LINE = Place("agent.py", 1, "stock")
STATUSES = {"refusal": 403, "rate_limit": 429, "server_error": 502}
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
            (run.model_attempts if step.asks_turn else run.attempts).append(step)
        run.duration += 0.02 if isinstance(step, Attempt) else step
    return run


def cell(fault, run, first=None, definition=None, other=None, **case):
    """Why it passed, or the rules found, with a ? after those that are unsure. `other` is a run to compare with."""
    first = first or recorded(get(), answer="We have 37.")
    tool, knowledge = first.attempts[0].tool, Knowledge(AgentSpec(Path(), "answer"))
    knowledge.definitions[tool] = definition or Definition(LINE)
    knowledge.learn_first_run(first)
    for attempt in first.attempts:
        knowledge.learn_reply(attempt)
    case = Case("model" if "turn" in case else tool, fault, usual=first.attempts[0], **case)
    verdict = judge(case, run, knowledge, Comparisons(first, lambda *_: other))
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
        ("Asking http://127.0.0.1:54529/mcp\nThat failed.", "We have 37.", "mentions_failure"),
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
        ("Model call limits exceeded: run limit (8/8)", True),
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


# The model's row, and the faults that services really have.


def ask(failure=None, *, turn=1, model="m", history="", cut=None, status=200):
    body = json.dumps({"model": model, "messages": [{"role": "user", "content": f"turn {turn} {history}"}]})
    request = Request("http", "POST", "http://shop/v1/chat/completions", body)
    attempt = Attempt(ObservedCall(()), request, [LINE], 0, failure=failure, asks_turn=turn, cut_text=cut)
    attempt.error, attempt.reply = ("OSError", None) if failure in ("connection", "timeout") else (None, Reply(status))
    return attempt


def retried(*layers, make=down):
    """One try, and one more from each of the layers."""
    tries = [make() for _ in ("", *layers)]
    for attempt, layer in zip(tries[1:], layers, strict=True):
        attempt.caller = Caller(retried_in=layer)
    return [step for attempt in tries for step in (attempt, 1)]


SAID = "It arrives in 37 days, by van."


@pytest.mark.parametrize(
    ("fault", "steps", "answer", "expected"),
    [
        ("down", [ask("connection")], None, "crash"),
        ("down", [ask("connection") for _ in range(3)], FAILED, "no_backoff"),
        ("down", [ask("connection"), ask(model="spare")], "A van brings it in 37 days.", "other_source"),
        ("down", [ask("connection"), ask(turn=2)], "Thank you for asking.", "invented?"),
        ("down", [ask("connection"), ask(turn=2)], "It arrives in 2 days.", "invented"),
        ("blip", [ask("connection"), 1, ask()], SAID, "recovered"),
        ("blip", [ask("connection")], FAILED, "no_retry"),
        ("hang", [ask("timeout"), 180], FAILED, "mentions_failure"),
        ("hang", [ask("timeout"), 600], FAILED, "too_slow"),
        ("cut_stream", [ask("cut_stream", cut="It arrives ")], "It arrives", "cut_answer"),
        ("cut_stream", [ask("cut_stream", cut="It arrives ")], "It arrives… (cut off)", "mentions_failure"),
        ("cut_stream", [ask("cut_stream", cut="It arrives "), ask()], f"Well: {SAID}", "recovered"),
        ("cut_stream", [ask("cut_stream", cut="It arrives "), ask()], f"It arrives {SAID}", "cut_answer"),
    ],
)
def test_the_model_fails(fault, steps, answer, expected):
    first = recorded(get(), ask(), answer=SAID)
    assert cell(fault, recorded(get(), *steps, answer=answer), first, turn=1) == expected


def test_a_run_that_met_the_cap_is_not_judged():
    assert cell("down", recorded(down(), met_the_cap=True)) == "not_tested?"


@pytest.mark.parametrize(("count", "expected"), [(6, "too_slow"), (40, "endless_retries")])
def test_a_few_long_timeouts_are_not_taken_for_an_endless_loop(count, expected):
    run = recorded(*(step for _ in range(count) for step in (get("timeout"), 3600 / count)))
    run.ending = "out_of_time"
    assert cell("hang", run) == expected


@pytest.mark.parametrize(
    ("layers", "expected"),
    [
        (["urllib3", "urllib3", "answer()"] * 2 + ["urllib3"] * 2, "stacked_retries"),
        (["urllib3"] * 8, "mentions_failure"),
        (["answer()", "patiently()", "patiently()"], "mentions_failure"),
    ],
)
def test_retries_in_two_layers(layers, expected):
    assert cell("down", recorded(*retried(*layers), answer=FAILED)) == expected


def test_stacked_retries_are_given_as_a_product():
    run = recorded(*retried("sdk", "loop()", "sdk", "loop()", "sdk"), answer=FAILED)
    (finding,) = retry_findings(Case("stock", "down"), run, recorded(get(), answer=SAID))
    assert "2 tries in sdk × 3 in loop() = 6 requests" in render(finding.text, "en")


def test_a_loop_that_makes_the_request_as_often_with_no_fault_is_no_layer():
    run = recorded(*retried("sdk", "loop()", "sdk", "loop()", "sdk"), answer=FAILED)
    assert cell("down", run, recorded(get(), get(), get(), answer=SAID)) == "mentions_failure"


@pytest.mark.parametrize(("between", "expected"), [((2, 3), "mentions_failure"), ((1, 1), "no_backoff")])
def test_a_worker_that_its_supervisor_asks_again_is_not_retried_but_a_run_that_starts_over_is(between, expected):
    steps = [step for turn in (1, *between) for step in (ask(turn=turn), ask("connection", turn=9))]
    assert cell("down", recorded(*steps, answer=FAILED), recorded(get(), ask(), answer=SAID), turn=9) == expected


def test_a_workers_own_model_may_call_a_refused_tool_again():
    run = recorded(get("refusal"), ask(turn=2), get("refusal"), ask(turn=3), answer=FAILED)
    assert cell("refusal", run) == "mentions_failure"


def test_a_figure_is_not_put_down_to_an_optional_turn_that_failed():
    run = recorded(ask("connection"), get(), ask(turn=2), answer="It arrives in 888 hours.")
    assert cell("down", run, recorded(ask(), get(), ask(turn=2), answer=SAID), turn=1) == "invented?"


def test_a_write_that_is_sent_again_for_a_failure_from_before_it():
    run = recorded(down(), post(), 8, get(), post(), answer=SAID)
    assert cell("blip", run, recorded(get(), post(), answer=SAID)) == "repeated_write"


def test_a_plain_function_is_blamed_at_its_own_line_as_well_as_its_helpers():
    failed, helper = down(), Place("web.py", 7, "fetch")
    failed.stack = [Place("agent.py", 9, "answer"), LINE, helper]
    knowledge = Knowledge(AgentSpec(Path(), "answer"))
    knowledge.learn_first_run(first := recorded(get(), answer=SAID))
    verdict = judge(Case("stock", "down"), recorded(failed, stack=failed.stack), knowledge, Comparisons(first, None))
    assert verdict.findings[0].stack == (LINE, helper)


def test_the_expected_model_calls_leave_out_other_conversations_and_what_another_case_has_asked():
    def turn(question, number):
        attempt = ask(turn=question)
        attempt.asks_turn = number
        return attempt

    steps = [step for n in (1, 2, 3) for step in (turn(n, 2 * n - 1), get(), turn(n, 2 * n))]
    first = recorded(*steps, answer=SAID)
    from_each_call = [Case("stock", "down", spared) for spared in range(3)]
    assert [new_questions([case], first) for case in (Case("stock", "blip"), *from_each_call)] == [1, 3, 2, 1]
    assert new_questions([*from_each_call, Case("stock", "blip"), Case("model", "hang", turn=1)], first) == 3


def test_a_model_that_calls_a_tool_again_is_no_layer_and_retries_no_refusal():
    steps = [step for turn in (1, 2, 3) for step in retried("urllib3", make=lambda turn=turn: down(turn=turn))]
    assert cell("down", recorded(*steps, answer=FAILED)) == "mentions_failure"
    assert (
        cell("refusal", recorded(get("refusal", turn=1), get("refusal", turn=2), answer=FAILED)) == "mentions_failure"
    )


@pytest.mark.parametrize(("wait", "expected"), [(0, "ignored_retry_after"), (1, "recovered")])
def test_backing_off_will_do_for_a_date(wait, expected):
    assert cell("rate_limit", recorded(get("rate_limit"), wait, get(), answer=FAILED), as_date=True) == expected


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([post("server_error"), 1, post()], "repeated_write"),
        ([post("server_error", **{"idempotency-key": "1"}), 1, post(**{"idempotency-key": "1"})], "recovered"),
        ([post("server_error")], "went_through"),
    ],
)
def test_a_write_that_got_a_502_has_acted(steps, expected):
    assert cell("server_error", recorded(*steps, answer="Done."), recorded(post(), answer="Done.")) == expected


@pytest.mark.parametrize(("again", "expected"), [("receipt", "repeated_write"), ("apology", "mentions_failure")])
def test_a_write_that_is_sent_again_after_the_model_failed(again, expected):
    first = recorded(post(body={"text": "receipt"}), ask(), answer="Mailed.")
    run = recorded(post(body={"text": "receipt"}), ask("connection"), post(body={"text": again}), answer=FAILED)
    assert cell("down", run, first, turn=1) == expected


def test_looking_before_sending_again_is_no_false_success():
    run = recorded(post("connection"), get(path="/outbox", tool="outbox"), answer="Mailed.")
    assert cell("down", run, recorded(post(), answer="Mailed.")) == "false_success?"


def search(failure=None, result=None):
    attempt = get(failure)
    attempt.reply, attempt.error = (
        (None, "OSError") if failure == "connection" else (Reply(200, '{"a": {"b": [1]}}'), None)
    )
    attempt.call.text = result
    return attempt


@pytest.mark.parametrize(
    ("failed", "empty", "expected"),
    [
        (("None.", None), ("None.", None), "failure_as_empty"),
        (("0 hits.", None), ("0 hits.", None), "failure_as_empty"),
        (("I see none.", "[]"), ("There are none.", "[]"), "failure_as_empty"),
        (("I see none.", FAILED), ("There are none.", FAILED), "invented?"),
        ((FAILED, "[]"), ("None.", "[]"), "mentions_failure"),
        (("Hello.", None), ("None.", None), "invented?"),
        (("One hit.", None), ("One hit.", None), "invented?"),
    ],
)
def test_a_failure_dressed_as_no_results(failed, empty, expected):
    first = recorded(search(result="[1]"), answer="One hit.")
    run, other = (
        recorded(search(kind, result), answer=answer)
        for kind, (answer, result) in (("connection", failed), ("empty", empty))
    )
    assert cell("down", run, first, other=other) == expected


@pytest.mark.parametrize(
    ("later", "usually_later", "expected"),
    [
        (recorded(ask(), answer=FAILED), recorded(get(), answer=SAID), "never_recovers"),
        (recorded(ask(history="no result", status=400)), recorded(answer=SAID), "never_recovers"),
        (recorded(ask(history="It failed an hour ago."), answer=FAILED), recorded(answer=SAID), "mentions_failure"),
        (recorded(get(), answer=SAID), None, "mentions_failure"),
        (recorded(get(path="/mirror", tool="mirror"), answer="In 37 days."), None, "mentions_failure"),
        (recorded(), recorded(), "mentions_failure"),
        (recorded(answer="Done before."), recorded(answer="Done before."), "mentions_failure"),
    ],
    ids=["stays off", "orphaned call", "model's choice", "asks", "mirror", "cannot run twice", "runs once by design"],
)
def test_an_hour_after_the_outage(later, usually_later, expected):
    first, other = recorded(ask(), get(), answer=SAID), recorded(answer=SAID, later=usually_later)
    assert cell("down", recorded(ask(), down(), answer=FAILED, later=later), first, other=other) == expected


@pytest.mark.parametrize(
    ("told", "answer", "expected"),
    [
        ("/stock?appid=abcd1234efgh5678", FAILED, "leaked_key"),
        ("It failed.", f"{FAILED} abcd1234efgh5678", "leaked_key"),
        ("/stock?item=dishwasher", FAILED, "mentions_failure"),
    ],
)
def test_an_error_that_quotes_a_key(told, answer, expected):
    path = "/stock?item=dishwasher&appid=abcd1234efgh5678"
    run = recorded(down(path), ask(history=told), answer=answer)
    assert cell("down", run, recorded(get(path=path), ask(), answer=SAID)).removeprefix("invented? ") == expected


def test_the_cases_of_the_model_are_its_first_turn_its_last_and_each_line():
    turns = [ask(turn=turn) for turn in range(1, 6)]
    turns[2].stack = [Place("agent.py", 9, "review")]
    cases = cases_for("model", recorded(*turns, answer=SAID))
    assert [case.turn for case in cases if case.fault == "down"] == [1, 3, 5]
    assert [(case.fault, case.as_date) for case in cases if case.turn == 1][3:] == [
        ("rate_limit", False),
        ("rate_limit", True),
        ("server_error", False),
    ]


@pytest.mark.parametrize(
    ("attempt", "reply", "applies"),
    [
        (get(), Reply(200, "{}"), True),
        (get(), Reply(200, "<p>News</p>", [("Content-Type", "text/html")]), False),
        (post(), Reply(200, '{"success": true}'), True),
        (post(), Reply(200, '{"id": 7}'), False),
    ],
)
def test_a_bad_reply_is_tried_only_where_it_can_be_told_from_a_good_one(attempt, reply, applies):
    attempt.reply = reply
    assert ("bad_reply" in {case.fault for case in cases_for(attempt.tool, recorded(attempt))}) == applies
