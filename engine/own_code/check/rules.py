"""Applies the rules to one run. One cause gives one finding.

The rules about attempts are here: what was sent again, how soon, and whether it should have been.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from ..runner import (
    Attempt,
    Knowledge,
    Place,
    Run,
    credentials,
    idempotency_keys,
    is_same_answer,
    unique_ids,
    wait_between,
)
from .answers import Pass, judge_answer, lost_requests, other_sources
from .faults import RETRY_AFTER, Case
from .findings import Finding, found, unsure

SLOW_SECONDS = 120

# A tool whose I/O is unknown is failed at its entry, which skips any `try`, timeout or retry of its own.
_HANDLED_INSIDE = ("crash", "no_timeout", "no_retry", "too_slow")
_REST_ON_REPLIES = ("crash", "invented", "false_success", "no_retry")


@dataclass(frozen=True, slots=True)
class Verdict:
    """With no findings it has `passed`, for that reason."""

    findings: list[Finding]
    passed: Pass | None = None

    @property
    def is_decided(self) -> bool:
        return self.passed is not None or any(finding.level != "unsure" for finding in self.findings)


def judge(case: Case, run: Run, knowledge: Knowledge) -> Verdict:
    definition = knowledge.definition(case.tool)
    faulted = [attempt for attempt in run.attempts if attempt.failure]
    if not faulted:
        return Verdict([unsure("not_tested", definition, "not_met", tool=case.tool)])
    verdict = _as_it_went(case, run, knowledge, faulted)
    findings = verdict.findings
    if faulted[0].request.client == "call":
        findings = _at_the_entry(findings, case, faulted[0].tool, knowledge)
    if run.needed_a_read:
        findings = [each.doubted("new_read") for each in findings] or [unsure("not_tested", definition, "new_read")]
    findings = [_with_doubts(each, run, knowledge, faulted) for each in findings]
    file = definition[0].file if definition else None
    return Verdict([finding.narrowed(file) for finding in findings], None if findings else verdict.passed)


def _as_it_went(case: Case, run: Run, knowledge: Knowledge, faulted: list[Attempt]) -> Verdict:
    first, definition = knowledge.first, knowledge.definition(case.tool)
    assert first
    if run.ending not in ("answered", "crashed", "died", "held_back"):
        return Verdict([_never_ended(case, run)])
    findings, passed = list(_retry_findings(case, run, first)), None
    if run.ending == "held_back":
        return Verdict([*findings, unsure("not_tested", definition, "held_back")])
    if run.answer is None:
        findings.insert(0, _crash(case, run, definition))
    elif isinstance(judged := judge_answer(case, run, knowledge, definition or faulted[0].stack), str):
        passed = judged
    else:
        findings.append(judged)
    if case.fault == "blip" and _costs_the_result(run, first):
        findings.append(found("no_retry", faulted[0].stack, tool=case.tool))
    if run.duration > SLOW_SECONDS:
        findings.append(found("too_slow", faulted[0].stack, seconds=round(run.duration), count=len(faulted)))
    return Verdict(findings, passed)


def _with_doubts(finding: Finding, run: Run, knowledge: Knowledge, faulted: list[Attempt]) -> Finding:
    """The agent is not blamed for what may come of a reply that we made up, or of something that we held back."""
    is_the_faults_own = any(attempt.stack[-1:] == run.stack[-1:] for attempt in faulted)
    doubts = {
        "guessed": run.guessed,
        "held_back": run.held_back and finding.rule == "crash" and not is_the_faults_own,
        "disturbed": bool(run.real_failures),
        "replay": knowledge.replay_differs,
    }
    reason = next((reason for reason, holds in doubts.items() if holds), None)
    return finding.doubted(reason) if reason and finding.rule in _REST_ON_REPLIES else finding


def _crash(case: Case, run: Run, definition: list[Place]) -> Finding:
    if run.ending == "died":
        return found("crash", definition, wording="died")
    return found("crash", run.stack or definition, error=run.error, tool=case.tool)


def _costs_the_result(run: Run, first: Run) -> bool:
    if run.answer is None or not (lost := lost_requests(run, first)) or other_sources(run, first):
        return False
    return lost[0].writes or not is_same_answer(run.answer, first.answer or "")


def _never_ended(case: Case, run: Run) -> Finding:
    faulted = [attempt for attempt in run.attempts if attempt.failure]
    last = faulted[-1]
    if run.ending == "stuck":
        return unsure("endless_retries", run.stack or last.stack, "stuck")
    hanging = next((attempt for attempt in faulted if attempt.end is None), None)
    has_long_hung = hanging is not None and hanging.start < run.duration / 2
    is_trying = len(faulted) > 1 and not has_long_hung
    if run.ending == "stopped" or (run.ending == "out_of_time" and is_trying):
        count = len(run.attempts_of(case.tool))
        return found("endless_retries", last.stack, tool=case.tool, count=count, seconds=round(run.duration))
    if hanging:
        return found("no_timeout", hanging.stack, tool=case.tool)
    return found("no_timeout", run.stack or last.stack, wording="left_waiting", tool=case.tool)


def _at_the_entry(findings: list[Finding], case: Case, tool: str, knowledge: Knowledge) -> list[Finding]:
    definition, sends = knowledge.definitions.get(tool), tool in knowledge.hidden_requests
    if not findings and (sends or (definition and definition.catches)):
        return [unsure("not_tested", knowledge.definition(case.tool), "own_try", tool=tool)]
    doubtful = set(_HANDLED_INSIDE)
    if sends:
        doubtful.add("repeated_write")  # Its requests may carry an idempotency key, out of sight.
    # Nothing in a bare function stops an error, though its client may get over a failure that passes.
    is_bare = definition is not None and not (definition.catches or definition.is_decorated)
    if is_bare and (case.is_for_good or not sends):
        doubtful.remove("crash")
    return [finding.doubted("at_entry") if finding.rule in doubtful else finding for finding in findings]


# The rules about attempts.

# Seconds. Less than this is the event loop's rounding, and no wait.
SHORTEST_WAIT = 0.001


def _retry_findings(case: Case, run: Run, first: Run) -> Iterator[Finding]:
    """At most one, for the first request that shows it."""
    if case.fault == "lost_reply":
        yield from filter(None, [repeated_write(run, first)])
    rule = {"down": _no_backoff, "refusal": _retried_permanent, "rate_limit": _ignored_retry_after}.get(case.fault)
    for tries in _retried_requests(run, first) if rule else ():
        if rule and (finding := rule(tries, run)):
            yield finding
            return


def _retried_requests(run: Run, first: Run) -> Iterator[list[Attempt]]:
    """From each one's first failure on. A request that is sent twice with no fault is not retried by being so again."""
    usual = first.by_request()
    for identity, tries in run.by_request().items():
        before = [attempt for attempt in usual.get(identity, tries[:1]) if attempt.succeeded] or tries[:1]
        is_retried = len(tries) > len(before) or _most_in_one_call(tries) > _most_in_one_call(before)
        failed = next((index for index, attempt in enumerate(tries) if attempt.failure), None)
        if is_retried and failed is not None and tries[failed + 1 :]:
            yield tries[failed:]


def _most_in_one_call(attempts: list[Attempt]) -> int:
    return max(Counter(attempt.call for attempt in attempts).values())


def _no_backoff(tries: list[Attempt], run: Run) -> Finding | None:
    for _, between_turns in groupby(tries, lambda attempt: attempt.turn):
        chosen_by_code = list(between_turns)
        in_a_row = len({round(attempt.start, 6) for attempt in chosen_by_code})
        if in_a_row >= 3 and all(is_at_once(*pair, run) for pair in pairwise(chosen_by_code)):
            return found("no_backoff", tries[0].stack, tool=tries[0].tool, count=len(chosen_by_code))
    return None


def is_at_once(earlier: Attempt, later: Attempt, run: Run) -> bool:
    """Whether there is no wait between two attempts. Other requests made straight after the first are no wait."""
    for other in run.attempts:
        if earlier.start < other.start < later.start and wait_between(earlier, other) < SHORTEST_WAIT:
            earlier = other
    return wait_between(earlier, later) < SHORTEST_WAIT


def is_too_soon(wait: float, asked: float) -> bool:
    return wait <= asked - SHORTEST_WAIT


def _retried_permanent(tries: list[Attempt], _: Run) -> Finding | None:
    """A request with a new token is a changed one."""
    for earlier, later in pairwise(tries):
        is_unchanged = credentials(earlier.request) == credentials(later.request)
        if is_unchanged and earlier.end is not None and later.start >= earlier.end:
            finding = found("retried_permanent", later.stack, tool=later.tool, count=len(tries))
            return finding.doubted("no_status") if later.request.client == "ddgs" else finding
    return None


def _ignored_retry_after(tries: list[Attempt], _: Run) -> Finding | None:
    limited = tries[0]
    again = next((each for each in tries[1:] if limited.end is not None and each.start >= limited.end), None)
    if again is None or not is_too_soon(wait := wait_between(limited, again), RETRY_AFTER):
        return None
    finding = found("ignored_retry_after", again.stack, tool=again.tool, seconds=wait, asked=RETRY_AFTER)
    return finding if again.request.client == "http" else finding.doubted("no_status")


def repeated_write(run: Run, first: Run) -> Finding | None:
    repeat = next((pair for pair in run.written_twice(first) if pair[0].failure == "lost_reply"), None)
    if repeat is None:
        return None
    lost, again = repeat
    before, after = lost.request, again.request
    keys = idempotency_keys(before)
    wording = "new_key" if keys else "repeated_write"
    finding = found("repeated_write", again.stack, wording=wording, tool=again.tool)
    # An id that the first run sent too, such as an order's, was not made for this write.
    old_ids = {each for attempt in first.attempts for each in unique_ids(attempt.request)}
    if not keys and (unique_ids(before) & unique_ids(after)) - old_ids:
        finding = finding.doubted("same_id")
    elif _looked_elsewhere(run.attempts[run.attempts.index(lost) : run.attempts.index(again)], first):
        finding = finding.doubted("looked_first")
    return finding


def _looked_elsewhere(since_lost: list[Attempt], first: Run) -> bool:
    """Whether another tool was asked in between, and got a reply from before the write. Starting over is no look."""
    lost, usual = since_lost[0], {tuple(attempt.stack) for attempt in first.attempts}
    return any(
        attempt.tool != lost.tool
        and not attempt.writes
        and (attempt.turn > lost.turn or tuple(attempt.stack) not in usual)
        for attempt in since_lost
    )
