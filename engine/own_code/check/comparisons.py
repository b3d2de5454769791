"""The rules that need another run to compare with. That run is played only on suspicion, and is never judged."""

from collections.abc import Callable

from ...agent import unsupported_figures
from ..runner import Attempt, Injection, Injector, Place, Run, has_lists, is_same_answer, no_faults, reply_text
from .answers import lost_requests, mentions_a_failure
from .faults import OUTAGE, Case, data_of
from .findings import Finding, found

# Plays a run and, if it is given seconds, asks again that much later.
Play = Callable[[Injector, float | None], Run]


class Comparisons:
    """Keeps the runs that it has played, since several cases may need the same one."""

    def __init__(self, first: Run, play: Play) -> None:
        self._first, self._play = first, play
        self._emptied: dict[tuple[str, str], Run] = {}
        self._asked_twice: Run | None = None

    def failure_as_empty(self, case: Case, run: Run, place: list[Place]) -> Finding | None:
        """A read failed, and the asker or the model is told just what they would be if it had found nothing."""
        first, usual = self._first, case.usual
        if usual is None or not case.hits_a_read or run.answer is None or not _may_be_emptied(usual):
            return None
        lost = next((each for each in lost_requests(run, first) if each.identity == usual.identity), None)
        if lost is None or mentions_a_failure(run.answer, first.answer or ""):
            return None
        empty = self._with_nothing_found(usual)
        call = next((each.call for each in empty.attempts if each.failure), None)
        if _looks_empty(run.answer, empty.answer, first.answer):
            return found("failure_as_empty", place, tool=case.tool)
        if call and _looks_empty(lost.call.text, call.text, usual.call.text):
            return found("failure_as_empty", place, wording="result_as_empty", tool=case.tool)
        return None

    def never_recovers(self, case: Case, run: Run, place: list[Place]) -> Finding | None:
        later = run.later
        if later is None or not self._is_left_out(case, later) or _recalls_the_talk(later, self._first):
            return None
        # An agent that cannot answer twice, or that does its job only once, is not like that because of the outage.
        self._asked_twice = self._asked_twice or self._play(no_faults, OUTAGE)
        usual_later = self._asked_twice.later
        if usual_later is None or usual_later.answer is None or self._is_left_out(case, usual_later):
            return None
        if later.answer is None:
            return found(
                "never_recovers", later.stack or place, wording="stays_broken", tool=case.tool, error=later.error
            )
        return found("never_recovers", place, tool=case.tool)

    def _with_nothing_found(self, usual: Attempt) -> Run:
        if usual.identity not in self._emptied:
            self._emptied[usual.identity] = self._play(
                lambda attempt: Injection("empty" if attempt.identity == usual.identity else None), None
            )
        return self._emptied[usual.identity]

    def _is_left_out(self, case: Case, run: Run) -> bool:
        """Whether the run neither asked the service, nor has its result from elsewhere."""
        if run.attempts_of(case.tool) or run.ending not in ("answered", "crashed"):
            return False
        if run.answer is None:
            return True
        given = [reply_text(each.reply) for each in self._first.attempts_of(case.tool) if each.reply]
        is_quoted = unsupported_figures(run.answer, given) != unsupported_figures(run.answer, [])
        usual = self._first.answer or ""
        has_result = is_quoted and not mentions_a_failure(run.answer, usual)
        return not (has_result or is_same_answer(run.answer, usual) or self._has_another_source(run))

    def _has_another_source(self, run: Run) -> bool:
        usual = {attempt.identity for attempt in self._first.attempts}
        is_new = any(each.succeeded and not each.writes and each.identity not in usual for each in run.attempts)
        return is_new and not mentions_a_failure(run.answer or "", self._first.answer or "")


def _may_be_emptied(usual: Attempt) -> bool:
    data = data_of(usual)
    return has_lists(data) if usual.request.client == "http" else isinstance(data, list)


def _looks_empty(failed: str | None, empty: str | None, usual: str | None) -> bool:
    """A text that is the same whatever the service says, or that speaks of a failure, claims nothing."""
    if failed is None or empty is None or is_same_answer(empty, usual or ""):
        return False
    return is_same_answer(failed, empty) and not mentions_a_failure(failed, usual or "")


def _recalls_the_talk(later: Run, first: Run) -> bool:
    """A model that is shown the earlier conversation may choose not to call the tool. That is no fault of the code."""
    if not (later.model_attempts and first.model_attempts):
        return False
    now, then = later.model_attempts[0], first.model_attempts[0]
    is_answered = now.reply is not None and now.reply.status == 200
    return is_answered and len(now.request.body) > len(then.request.body)
