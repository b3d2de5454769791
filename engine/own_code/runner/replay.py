"""What the services and the model replied, kept so that later runs need not ask them."""

import itertools
import json
from collections import Counter
from typing import Literal, NamedTuple

from .model_replies import with_new_ids
from .models import MODEL
from .runs import Attempt, Run
from .traffic import endpoint, without_ids_and_times
from .worker.messages import Reply

# `similar` ignores ids and times. The last two are for a request that must not be sent: another of that tool's to the
# same path, and any of its requests with that method.
Match = Literal["exact", "similar", "endpoint", "method"]


class _Key(NamedTuple):
    match: Match
    tool: str
    request: str
    after_a_write: bool


class Replies:
    def __init__(self) -> None:
        self._kept: dict[_Key, list[Reply]] = {}

    def keep(self, attempt: Attempt, *, after_a_write: bool = False) -> None:
        assert attempt.reply
        for key in {*_keys(attempt, False), *_keys(attempt, after_a_write)}:
            self._kept.setdefault(key, []).append(attempt.reply)

    def everything(self) -> list[Reply]:
        """Apart from what a model said, which is no source."""
        kept = self._kept.items()
        return [reply for key, replies in kept if key.match == "exact" and key.tool != MODEL for reply in replies]


class Replay:
    """One run's way through the replies. A request that is repeated gets them in their order, then the last again."""

    def __init__(self, replies: Replies) -> None:
        self._kept = replies._kept
        self._served: Counter[_Key] = Counter()

    def find(self, attempt: Attempt, *, after_a_write: bool = False) -> dict[Match, Reply]:
        """With `after_a_write`, only what the service said once the tool's write had gone through."""
        found = {}
        for key in _keys(attempt, after_a_write):
            self._served[key] += 1
            replies, served = self._kept.get(key, []), self._served[key]
            if replies and (key.match != "endpoint" or served <= len(replies)):
                found[key.match] = replies[min(served, len(replies)) - 1]
        return found


def _keys(attempt: Attempt, after_a_write: bool) -> list[_Key]:
    request = attempt.request
    requests: dict[Match, str] = {
        "exact": f"{request.method} {request.url} {request.body}",
        "similar": attempt.identity[1],
        "endpoint": without_ids_and_times(endpoint(request)),
        "method": request.method,
    }
    return [_Key(match, attempt.tool, text, after_a_write) for match, text in requests.items()]


REPEATS_PAID_FOR = 5


class Turns:
    """A model's turns in one run: which turn a request asks, and whether the model only repeats itself."""

    def __init__(self, run: Run, first: Run | None) -> None:
        self._run = run
        self._usual = {attempt.identity: attempt.asks_turn for attempt in first.model_attempts} if first else {}
        self._numbers: dict[tuple[str, str], int] = {}
        self._conversations: dict[str, list[Attempt]] = {}

    def add(self, attempt: Attempt) -> None:
        """A question keeps the number that it had in the first run, in whichever order threads ask."""
        if attempt.identity not in self._numbers:
            taken = set(self._numbers.values())
            choices = itertools.chain([self._usual.get(attempt.identity, 0)], itertools.count(1))
            self._numbers[attempt.identity] = next(number for number in choices if number and number not in taken)
        attempt.asks_turn = self._numbers[attempt.identity]
        self._run.model_attempts.append(attempt)
        self._conversations.setdefault(attempt.conversation, []).append(attempt)

    def repeated_reply(self, attempt: Attempt) -> Reply | None:
        """The model's last reply once more, if it has made one failed call and then repeated it five times."""
        conversation = self._conversations.get(attempt.conversation, [])
        replied = [each for each in conversation if each.succeeded][-REPEATS_PAID_FOR - 1 :]
        if len(replied) <= REPEATS_PAID_FOR:
            return None
        choices = {self._failed_choice(*pair) for pair in itertools.pairwise([*replied, attempt])}
        if len(choices) > 1 or not (choice := choices.pop()):
            return None
        assert replied[-1].reply
        return with_new_ids(replied[-1].reply, len(conversation), choice)

    def _failed_choice(self, reply: Attempt, next_question: Attempt) -> str:
        """The calls that a reply led to, as text, if one of them was to a tool that is failing."""
        calls = [call for call in self._run.calls if reply.start < call.start <= next_question.start]
        so_far = [attempt for attempt in self._run.attempts if attempt.start < next_question.start]
        last_failures = {attempt.tool: attempt.failure for attempt in so_far}
        if not any(last_failures.get(call.tools[-1]) for call in calls):
            return ""
        return " ".join(sorted(json.dumps([call.tools, call.arguments]) for call in calls))
