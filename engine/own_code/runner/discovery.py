"""Finds the tools that nobody named, and learns from the user which of them change something.

A framework's tool reports its own calls. A plain function is known only by the stacks of its requests.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Literal

from .runs import ObservedCall, Run
from .spec import AgentSpec
from .traffic import endpoint, without_ids_and_times
from .worker.messages import Place, Request

Declaration = Literal["writes", "reads"]
# Asks the user about a function, given what it is about to send and whether that looks like a search.
Asker = Callable[[str, str, bool], Declaration | None]

_HELPER_NAME = re.compile(
    r"^_|retr(?:y|ies)|^wrapper$|^(?:(?:send|get|post|fetch|call|do|make|http|api|json|url|request)_?)+$"
)
_SEARCH = re.compile(r"search|검색", re.IGNORECASE)
# As in `save_search` and `/saved-searches`.
_CHANGE = re.compile(r"save|create|add|update|delete|remove|index|send|subscribe|research", re.IGNORECASE)


class Functions:
    """Says which of the user's functions a request belongs to: the innermost that is no mere helper.

    One that the user has declared is the first choice, and the agent's own function the last.
    """

    def __init__(self, run: Run, spec: AgentSpec) -> None:
        self._entries, self._declared = {spec.function.rpartition(".")[2], "main"}, {*spec.writes, *spec.reads}
        served: dict[str, dict[tuple[str, ...], set[str]]] = defaultdict(lambda: defaultdict(set))
        for attempt in (*run.attempts, *run.outside):
            chain = _chain(attempt.stack)
            for depth, function in enumerate(chain):
                served[function][chain[:depth]].add(without_ids_and_times(endpoint(attempt.request)))
        self._seen = set(served)
        # A helper sends different things for different callers.
        self._shared = {name for name, callers in served.items() if len(set(map(frozenset, callers.values()))) > 1}

    def behind(self, stack: Sequence[Place], *, is_new: bool = False) -> str | None:
        """None for a request at the top of a file. A request that `is_new` is unlike those of the run so far."""
        chain = _chain(stack)
        inner = [name for name in chain if name not in self._entries]
        own = [name for name in inner if name not in self._shared and not _HELPER_NAME.search(name)]
        own = [name for name in own if not (is_new and name in self._seen)] or own
        declared = [name for name in chain if name in self._declared]
        return next(iter([*declared[-1:], *own[-1:], *inner[:1], *chain[-1:]]), None)


def _chain(stack: Sequence[Place]) -> tuple[str, ...]:
    return tuple(place.function for place in stack if place.function.isidentifier())


def is_a_search(name: str, request: Request) -> bool:
    """Search services take a POST, and change nothing."""
    words = f"{name} {endpoint(request)}"
    return request.method in ("POST", "CALL") and bool(_SEARCH.search(words)) and not _CHANGE.search(words)


def is_only_wrapped(tool: str, run: Run) -> bool:
    """Whether it is called only by another tool's own code, with no model's turn in between."""

    def turns_before(call: ObservedCall) -> int:
        return call.turn + sum(turn.start < call.start for turn in run.model_attempts)

    starts = {(call.tools, turns_before(call)) for call in run.calls}
    calls = [call for call in run.calls if call.tools[-1] == tool]
    return bool(calls) and all((call.tools[:-1], turns_before(call)) in starts for call in calls)
