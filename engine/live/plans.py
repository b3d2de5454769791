"""Reads a plan out of a model's words."""

import json
import re
from collections.abc import Collection, Iterator

from ..agent import UnusablePlanError
from ..inputs import name_key
from ..scenario import MAX_NAME_LENGTH
from .foreign_text import one_line
from .replies import parsed, without_key

LONGEST_TASK = 500
# Each one gets a row that says there is no such worker.
MOST_UNKNOWN_WORKERS = 3

# From the first bracket to the last, since models wrap JSON in code fences and pleasantries.
_JSON = re.compile(r"[\[{].*[\]}]", re.DOTALL)


def read_plan(text: str, workers: Collection[str], key: str) -> dict[str, str]:
    """Each worker's task, which is empty if the model gave none. Raises UnusablePlanError."""
    found = _JSON.search(text)
    plan = without_key(parsed(found[0]), key) if found else None
    spellings = {name_key(worker): worker for worker in workers}
    known: dict[str, str] = {}
    unknown: dict[str, str] = {}
    for name, task in _assignments(plan, spellings):
        if name_key(name) in spellings:
            known[spellings[name_key(name)]] = one_line(task, LONGEST_TASK)
        elif name.strip() and len(unknown) < MOST_UNKNOWN_WORKERS:
            unknown[one_line(name, MAX_NAME_LENGTH)] = ""
    if not known and not unknown and (plan is None or not _is_empty(plan)):
        raise UnusablePlanError
    return known | unknown


def _assignments(plan: object, workers: Collection[str]) -> Iterator[tuple[str, str]]:
    """We ask for {worker: task}. Models also like to send records, lists of them, and to wrap either in a key."""
    match plan:
        case {"worker": str(name), "task": str(task)} | {"name": str(name), "task": str(task)}:
            yield name, task
        case dict():
            for name, entry in plan.items():
                if isinstance(entry, str):
                    yield name, entry
                elif entry and name_key(name) in workers:
                    yield name, "" if entry is True else json.dumps(entry, ensure_ascii=False)
                else:
                    yield from _assignments(entry, workers)
        case list():
            for entry in plan:
                yield from [(entry, "")] if isinstance(entry, str) else _assignments(entry, workers)


def _is_empty(plan: object) -> bool:
    """`{}` and `{"tasks": []}` are plans too: no worker is needed."""
    return all(map(_is_empty, plan.values())) if isinstance(plan, dict) else not plan
