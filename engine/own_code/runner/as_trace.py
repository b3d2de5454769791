"""A run of somebody's agent as a trace, which can be stored, played and exported like any other."""

import contextlib
import json
from collections.abc import Sequence

from ...library import arguments_preview, result_preview, short_text
from ...resilience import TRANSIENT_FAILURES, Failure, GiveUp, retry_after
from ...scenario import MAX_ROWS
from ...text import Message, literal, redact, say
from ...trace import Answer, Effect, Item, Reason, Recorder, Row, Trace
from .model_replies import spoken_text
from .models import MODEL
from .runs import Attempt, Run, wait_between
from .spec import AgentSpec
from .traffic import endpoint, reply_text

LONGEST_ANSWER = 20_000


def trace_of(
    run: Run,
    spec: AgentSpec,
    label: Message | None = None,
    findings: Sequence[Message] = (),
    *,
    with_model: bool = False,
) -> Trace:
    """The tries of one request share a step. Each tool is an item, confirmed only if all its requests worked.

    `findings` stand beside the answer, since a run that wrote twice would otherwise look like a plain success.
    The model is shown like one more tool, if it met a fault or there is no other, and when asked `with_model`.
    """
    question = literal(short_text(spec.question or spec.name))
    now = 0.0
    trace = Trace(say("check.run.title", question=question, label=label) if label else question)
    recorder = Recorder(trace, lambda: now, most_rows=MAX_ROWS)
    with_model |= not run.attempts or any(attempt.failure for attempt in run.model_attempts)
    attempts = run.all_attempts if with_model else run.attempts
    retries = _retries(attempts)
    previous: dict[Attempt, Row] = {}
    effects = set(run.effects())
    last_tries: dict[str, list[tuple[Attempt, Row]]] = {}
    for attempt in attempts:
        now, before = attempt.start, previous.pop(attempt, None)
        step, number = (before.step, before.attempt + 1) if before else (recorder.next_step(), 1)
        arguments = arguments_preview(dict, (), _arguments(attempt))
        row = recorder.begin("tool", attempt.tool, step=step, args=arguments, attempt=number)
        now = max(attempt.start, run.duration) if attempt.end is None else attempt.end
        _end_row(recorder, row, attempt, retries.get(attempt), was_stopped=run.ending not in ("answered", "crashed"))
        if attempt in effects:
            trace.effects.append(Effect(row.target, short_text(endpoint(attempt.request)), row.id))
        if attempt in retries:
            previous[retries[attempt]] = row
        else:
            last_tries.setdefault(attempt.tool, []).append((attempt, row))
    now = max([run.duration, *(row.end for row in trace.rows)])
    items = [_item(tries) for tries in last_tries.values()]
    # That a model replied confirms nothing, so beside the tools it is an item only if it failed.
    recorder.finish(_answer(run, [item for item in items if item.why or item.tool != MODEL] or items))
    trace.error = run.error
    if trace.answer and findings:
        parts = filter(None, (trace.answer.notice, *map(redact, findings)))
        trace.answer.notice = say("text.sentences", parts=tuple(parts))
    return trace


def _arguments(attempt: Attempt) -> dict[str, object]:
    if _is_the_models(attempt):
        return {"turn": attempt.asks_turn}
    request = {"request": endpoint(attempt.request)} if attempt.request.client == "http" else {}
    return attempt.call.arguments | request


def _is_the_models(attempt: Attempt) -> bool:
    return attempt.tool == MODEL and attempt.asks_a_model


def _retries(attempts: list[Attempt]) -> dict[Attempt, Attempt]:
    """For each failed attempt, the one that tried the same request again."""
    following = {}
    failures: dict[tuple[str, str], list[Attempt]] = {}
    for attempt in attempts:
        failed = failures.setdefault(attempt.identity, [])
        earlier = next((each for each in failed if each.end is not None and each.end <= attempt.start), None)
        if earlier:
            failed.remove(earlier)
            following[earlier] = attempt
        failed += [] if attempt.succeeded else [attempt]
    return following


def _result(attempt: Attempt) -> Message:
    assert attempt.reply
    if _is_the_models(attempt):
        text = spoken_text(attempt.reply)
        return literal(result_preview(text)) if text else say("check.item.no_text")
    value: object = reply_text(attempt.reply)
    with contextlib.suppress(ValueError):
        value = json.loads(str(value))  # As data, so that a secret is also known by its field's name.
    return literal(result_preview(value))


def _end_row(recorder: Recorder, row: Row, attempt: Attempt, retry: Attempt | None, *, was_stopped: bool) -> None:
    row.injected, row.fault = attempt.failure is not None, _as_stored(attempt)
    if attempt.reply and attempt.was_turned_away:
        row.retry_after = retry_after({name.lower(): value for name, value in attempt.reply.headers})
    if attempt.succeeded:
        recorder.succeed(row, _result(attempt), "empty" if attempt.failure == "empty" else "ok")
        return
    is_transient = attempt.failure in (*TRANSIENT_FAILURES, "server_error", "cut_stream")
    gave_up: GiveUp | None = None if was_stopped else "attempts" if is_transient or not attempt.failure else "permanent"
    decision = wait_between(attempt, retry) if retry else gave_up
    row.fail(round(recorder.now() - row.start, 6), attempt.error_name, decision, transient=is_transient)
    row.result = say("run.result." + ("will_retry" if retry else "failed" if gave_up else "cancelled"))


def _as_stored(attempt: Attempt) -> Failure | None:
    """A trace knows only a scenario's failures. A 502 after a write is a lost reply by another name."""
    match attempt.failure:
        case "server_error" | "bad_reply" | "cut_stream":
            return "lost_reply" if attempt.acted_unseen else None
        case failure:
            return failure


def _item(last_tries: list[tuple[Attempt, Row]]) -> Item:
    """A tool that turned to another address has its result, so a failure counts only if nothing in its call worked."""
    worked = {attempt.call: attempt.start for attempt, _ in last_tries if attempt.succeeded}
    failed = [(attempt, row) for attempt, row in last_tries if attempt.start > worked.get(attempt.call, -1)]
    attempt, row = (failed or last_tries)[-1]
    item = Item(row.target, literal(row.target), "unconfirmed", "", row.target, row.step)
    if failed:
        key = "waiting" if attempt.end is None else "lost" if attempt.acted else "sometimes" if worked else "never"
        key = "no_turn" if _is_the_models(attempt) else key
        item.why = say(f"check.item.{key}", tool=row.target, count=row.attempt)
        item.reason = _reason(attempt, row)
    elif attempt.failure == "empty":
        item.reason, item.why = "no_results", say("run.why.no_results", who=row.target)
    else:
        item.status, item.claim = "confirmed", row.result
    return item


def _reason(attempt: Attempt, row: Row) -> Reason:
    if attempt.writes and attempt.failure in ("timeout", "lost_reply", "server_error"):
        return "outcome_unknown"
    return "permanent_error" if row.gave_up == "permanent" else "gave_up"


def _answer(run: Run, items: list[Item]) -> Answer | None:
    if run.ending == "crashed":
        return None
    if run.answer is not None:
        return Answer(items, prose=redact(run.answer)[:LONGEST_ANSWER])
    # What the tools found is of no use to an asker who never gets an answer.
    for item in items:
        if item.claim:
            item.status, item.claim, item.reason, item.why = "unconfirmed", None, "stopped", say("check.item.unused")
    return Answer(items, notice=say("check.item.no_answer"))
