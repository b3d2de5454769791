"""What the services replied, kept so that later runs need not ask them."""

from collections import Counter
from typing import Literal, NamedTuple

from .models import MODEL
from .runs import Attempt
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
