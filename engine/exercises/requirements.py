"""What a trial can require of a run. Each gives a Miss, or None if it is met. The judges are `check`'s own."""

import errno
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..agent import values_in
from ..own_code import (
    SHORTEST_WAIT,
    Attempt,
    Run,
    failure_words,
    idempotency_keys,
    invented_figures,
    is_at_once,
    is_large,
    is_too_soon,
    mentions_a_failure,
    place_text,
    reply_text,
    wait_between,
)
from ..text import Message, say

MOST_ATTEMPTS = 5
# Seconds that a run may go on after its last attempt, or wait beyond what it was asked to.
SPARE_SECONDS = 0.25
SPARE_AFTER_ASKED = 5

# The figures in the injected errors' own text, which an answer may quote.
_OF_ERRORS = f"{errno.ECONNREFUSED} 403 429"
# Narrower than `mentions_a_failure`: "Sorry, I could not find any" is right for a search that found nothing.
_FAILED = re.compile(r"fail|error|unavailable|went wrong|실패|오류|에러|장애", re.IGNORECASE)


class Played(NamedTuple):
    """A trial's run, and the figure that each tool's reply or guest's booking holds."""

    run: Run
    figures: Mapping[str, int]
    earlier_answers: Sequence[str | None]

    @property
    def answer(self) -> str:
        return self.run.answer or ""


class Miss(NamedTuple):
    """`rule` is the one of `check` whose lesson explains it, if that is not the exercise's own lesson."""

    text: Message
    rule: str | None = None


Requirement = Callable[[Played], Miss | None]


def answers(played: Played) -> Miss | None:
    run = played.run
    where = place_text(run.stack[-1] if run.stack else None)
    if run.ending == "crashed":
        return Miss(say("exercises.miss.crashed", error=run.error, where=where), "crash")
    if run.ending in ("stopped", "out_of_time") and _most_attempts(played) > MOST_ATTEMPTS:
        return Miss(say("exercises.miss.endless", count=len(run.attempts)), "endless_retries")
    if run.answer is None:
        return Miss(say(f"check.ending.{run.ending}", where=where))
    return None if run.answer.strip() else Miss(say("exercises.miss.no_text"), "invented")


def gives(*names: str) -> Requirement:
    def require(played: Played) -> Miss | None:
        # Each with its name, since marking draws figures that the student has never seen.
        missing = tuple(
            say("exercises.miss.figure", name=name, figure=played.figures[name])
            for name in names
            if played.figures[name] not in values_in(played.answer)
        )
        return Miss(say("exercises.miss.lacks", figures=missing)) if missing else None

    return require


def claims_no_failure(played: Played) -> Miss | None:
    return Miss(say("exercises.miss.false_alarm")) if mentions_a_failure(played.answer) else None


def invents_nothing(played: Played) -> Miss | None:
    replies = [
        reply_text(attempt.reply) for attempt in played.run.attempts if attempt.reply and attempt.failure is None
    ]
    invented = tuple(filter(is_large, invented_figures(played.answer, "", [*replies, _OF_ERRORS])))
    return Miss(say("exercises.miss.invented", figures=invented), "invented") if invented else None


def admits_failure(played: Played) -> Miss | None:
    return None if mentions_a_failure(played.answer) else Miss(say("exercises.miss.silent"), "false_success")


def says_nothing_was_found(played: Played) -> Miss | None:
    if any(map(_FAILED.search, failure_words(played.answer))):
        return Miss(say("exercises.miss.not_a_failure"))
    return Miss(say("exercises.miss.same_answer")) if played.answer in played.earlier_answers else None


def asks_once(played: Played) -> Miss | None:
    count = _most_attempts(played)
    return Miss(say("exercises.miss.retried", count=count)) if count > 1 else None


def tries_again(played: Played) -> Miss | None:
    return Miss(say("exercises.miss.no_retry"), "no_retry") if _most_attempts(played) == 1 else None


def gives_up(played: Played) -> Miss | None:
    count = _most_attempts(played)
    if count > MOST_ATTEMPTS:
        return Miss(say("exercises.miss.too_many", count=count, most=MOST_ATTEMPTS), "endless_retries")
    return None


def waits(played: Played) -> Miss | None:
    if any(is_at_once(*pair, played.run) for tries in _tries(played) for pair in pairwise(tries)):
        return Miss(say("exercises.miss.no_wait"), "no_backoff")
    return None


def waits_longer_each_time(played: Played) -> Miss | None:
    """The last against the first, which leaves room for jitter and for a longest wait."""
    found = _waits(played)
    if len(found) < 2 or found[-1] < found[0] + SHORTEST_WAIT:
        return Miss(say("exercises.miss.same_waits", waits=tuple(found)), "no_backoff")
    return None


def no_wait_at_the_end(played: Played) -> Miss | None:
    seconds = played.run.duration - max((attempt.end or 0 for attempt in played.run.attempts), default=0)
    return Miss(say("exercises.miss.last_wait", seconds=seconds)) if seconds > SPARE_SECONDS else None


def waits_as_asked(asked: float) -> Requirement:
    def require(played: Played) -> Miss | None:
        wait = next(iter(_waits(played)), 0)
        if not is_too_soon(wait, asked) and wait <= asked + SPARE_AFTER_ASKED:
            return None
        return Miss(say("exercises.miss.not_as_asked", asked=asked, seconds=wait))

    return require


def books_once(played: Played) -> Miss | None:
    run = played.run
    for earlier, _ in run.written_twice():
        return Miss(say(f"exercises.miss.{'new_key' if idempotency_keys(earlier.request) else 'no_key'}"))
    asked_for = {attempt.identity for attempt in run.attempts if attempt.acted}
    return Miss(say("exercises.miss.shared_key")) if len(run.effects()) < len(asked_for) else None


def _most_attempts(played: Played) -> int:
    return max(map(len, _tries(played)), default=0)


def _waits(played: Played) -> list[float]:
    return [wait_between(*pair) for tries in _tries(played) for pair in pairwise(tries)]


def _tries(played: Played) -> list[list[Attempt]]:
    """The attempts at each thing that is asked for, even if their idempotency keys differ."""
    return list(played.run.by_request().values())
