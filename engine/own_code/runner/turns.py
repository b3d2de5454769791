"""A model's turns in one run: which turn a request asks, and whether the model only repeats itself."""

import itertools
import json

from .model_replies import with_new_ids
from .models import conversation_of
from .runs import Attempt, Run
from .worker.messages import Reply

REPEATS_PAID_FOR = 5


class Turns:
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
        self._conversations.setdefault(conversation_of(attempt.request), []).append(attempt)

    def repeated_reply(self, attempt: Attempt) -> Reply | None:
        """The model's last reply once more, if it has made one failed call and then repeated it five times."""
        conversation = self._conversations.get(conversation_of(attempt.request), [])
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
        calls = [call for call in self._run.calls if reply.turn < call.turn <= next_question.turn]
        so_far = [attempt for attempt in self._run.attempts if attempt.turn <= next_question.turn]
        last_failures = {attempt.tool: attempt.failure for attempt in so_far}
        if not any(last_failures.get(call.tools[-1]) for call in calls):
            return ""
        return " ".join(sorted(json.dumps([call.tools, call.arguments]) for call in calls))
