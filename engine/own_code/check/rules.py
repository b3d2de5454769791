"""Applies the rules to one run. One cause gives one finding, and what we may have caused ourselves is `unsure`."""

import re
from dataclasses import dataclass, replace
from urllib.parse import unquote

from ...text import redact
from ..runner import Attempt, Knowledge, Place, Run, credentials, is_same_answer
from .answers import Pass, judge_answer, lost_requests, other_sources
from .comparisons import Comparisons
from .faults import Case
from .findings import Finding, found, unsure
from .retries import chosen_by_code, retry_findings

SLOW_SECONDS = 120
# A model may need a minute for a sound reply, and so for each of three attempts.
SLOW_SECONDS_FOR_A_MODEL = 300
# A run that is out of time after no more timeouts than this is slow, and may well have had an end.
MOST_BOUNDED_ATTEMPTS = 30

_TOKEN = re.compile(r"[\w.~-]{8,}")

# A tool whose I/O is unknown is failed at its entry, which skips any `try`, timeout or retry of its own.
_HANDLED_INSIDE = ("crash", "no_timeout", "no_retry", "too_slow")
_REST_ON_REPLIES = ("crash", "invented", "false_success", "no_retry", "failure_as_empty", "never_recovers")


@dataclass(frozen=True, slots=True)
class Verdict:
    """With no findings it has `passed`, for that reason."""

    findings: list[Finding]
    passed: Pass | None = None

    @property
    def is_decided(self) -> bool:
        return self.passed is not None or any(finding.level != "unsure" for finding in self.findings)


def judge(case: Case, run: Run, knowledge: Knowledge, comparisons: Comparisons) -> Verdict:
    definition = knowledge.definition(case.tool)
    faulted = [attempt for attempt in run.all_attempts if attempt.failure]
    if run.met_the_cap:
        return Verdict([unsure("not_tested", [], "cap", count=knowledge.spec.max_model_calls)])
    if not faulted:
        return Verdict([unsure("not_tested", definition, "not_met", tool=case.tool)])
    verdict = _as_it_went(case, run, knowledge, comparisons, faulted)
    findings = verdict.findings
    if faulted[0].request.client == "call":
        findings = _at_the_entry(findings, case, faulted[0].tool, knowledge)
    if run.needed_a_read:
        findings = [each.doubted("new_read") for each in findings] or [unsure("not_tested", definition, "new_read")]
    findings = [_with_doubts(each, run, knowledge, faulted) for each in findings]
    if case.fault == "bad_reply":
        findings = [replace(each, level="warning") if each.level == "error" else each for each in findings]
    # A plain function that was found by its requests is known only from their stacks.
    in_the_tool = definition or [place for place in faulted[0].stack if place.function == case.tool]
    file = in_the_tool[0].file if in_the_tool else None
    return Verdict([finding.narrowed(file) for finding in findings], None if findings else verdict.passed)


def _as_it_went(
    case: Case, run: Run, knowledge: Knowledge, comparisons: Comparisons, faulted: list[Attempt]
) -> Verdict:
    first, place = knowledge.first, knowledge.definition(case.tool) or faulted[0].stack
    assert first
    if run.ending not in ("answered", "crashed", "died", "held_back"):
        return Verdict([_never_ended(case, run, faulted)])
    findings, passed = retry_findings(case, run, first), None
    if run.ending == "held_back":
        return Verdict([*findings, unsure("not_tested", place, "held_back")])
    if run.answer is None:
        findings.insert(0, _crash(case, run, place))
    elif isinstance(judged := judge_answer(case, run, knowledge, place), str):
        passed = judged
    elif as_empty := comparisons.failure_as_empty(case, run, place):
        # That explains a silence, and a count of none, but no other figure.
        is_explained = judged.level == "unsure" or judged.text.values.get("figures") == ("0",)
        findings += [as_empty] if is_explained else [as_empty, judged]
    else:
        findings.append(judged)
    findings += filter(None, [comparisons.never_recovers(case, run, place), _leaked_key(run, first, faulted[0])])
    if case.fault == "blip" and _costs_the_result(run, first):
        findings.append(found("no_retry", faulted[0].stack, tool=case.tool))
    if run.duration > (SLOW_SECONDS_FOR_A_MODEL if faulted[0].asks_a_model else SLOW_SECONDS):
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


def _crash(case: Case, run: Run, place: list[Place]) -> Finding:
    if run.ending == "died":
        return found("crash", place, wording="died")
    is_about_the_date = case.as_date and run.error == "ValueError" and " GMT" in run.error_message
    wording = "date_crash" if is_about_the_date else "model_crash" if case.turn else "crash"
    return found("crash", run.stack or place, wording=wording, error=run.error, tool=case.tool)


def _leaked_key(run: Run, first: Run, failed: Attempt) -> Finding | None:
    """Most clients quote the address in their errors, and many services take their key there."""
    sent = [unquote(failed.request.url), *(f"{name}: {value}" for name, value in credentials(failed.request).items())]
    keys = {token for text in sent for token in _TOKEN.findall(text) if token not in redact(text)}

    def has_a_key(texts: list[str]) -> bool:
        return any(key in text for key in keys for text in texts)

    told_now, told_then = ([turn.request.body for turn in each.model_attempts] for each in (run, first))
    if has_a_key(told_now) and not has_a_key(told_then):
        return found("leaked_key", failed.stack, tool=failed.tool)
    if has_a_key([run.answer or ""]) and not has_a_key([first.answer or ""]):
        return found("leaked_key", failed.stack, wording="key_in_answer", tool=failed.tool)
    return None


def _costs_the_result(run: Run, first: Run) -> bool:
    if run.answer is None or not (lost := lost_requests(run, first)) or other_sources(run, first):
        return False
    return lost[0].writes or not is_same_answer(run.answer, first.answer or "")


def _never_ended(case: Case, run: Run, faulted: list[Attempt]) -> Finding:
    last = faulted[-1]
    if run.ending == "stuck":
        return unsure("endless_retries", run.stack or last.stack, "stuck")
    hanging = next((attempt for attempt in faulted if attempt.end is None), None)
    has_long_hung = hanging is not None and hanging.start < run.duration / 2
    is_trying = len(faulted) > 1 and not has_long_hung
    if run.ending == "out_of_time" and is_trying and case.fault == "hang" and len(faulted) <= MOST_BOUNDED_ATTEMPTS:
        return found("too_slow", last.stack, wording="over_an_hour", count=len(faulted))
    if run.ending == "stopped" or (run.ending == "out_of_time" and is_trying):
        count, seconds = len(faulted if case.turn else run.attempts_of(case.tool)), round(run.duration)
        wording = "step_limit" if len(chosen_by_code(faulted, run)) > 2 else "endless_retries"
        return found("endless_retries", last.stack, wording=wording, tool=case.tool, count=count, seconds=seconds)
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
