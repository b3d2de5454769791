"""What an attempt meets, turned into an instruction for the worker."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from email.utils import formatdate
from typing import Any

from ...resilience import HANGING_FAILURES
from .runs import Attempt, Injected
from .worker.messages import Instruction, Reply, Request

# Seconds. Short enough for any timeout, and no multiple of it is a wait that anyone would choose.
USUAL_LATENCY = 0.023

_JSON = ("Content-Type", "application/json")
_HTML = ("Content-Type", "text/html")
_BAD_GATEWAY = Reply(502, "<html><body><h1>502 Bad Gateway</h1></body></html>", [_HTML])
# What a proxy or a guest network gives in place of the service. It has no figure, and no word of failure.
_SIGN_IN_PAGE = Reply(200, "<!doctype html><html><body><h1>Sign in to continue</h1></body></html>", [_HTML])
_SPENT_QUOTA = {"error": {"code": "insufficient_quota", "message": "The quota is used up. Check the plan or billing."}}


@dataclass(frozen=True, slots=True)
class Injection:
    """With no `failure`, the attempt works after `latency`, unless the agent's own timeout is shorter.

    It begins with the fields of a scenario's `Fault`. A failure with no reply lasts `hang` seconds, or for ever.
    A `bad_reply` is an HTML page, unless another `reply` is given.
    """

    failure: Injected | None = None
    latency: float = USUAL_LATENCY
    hang: float | None = None
    retry_after: float | None = None
    as_date: bool = False
    reply: Reply | None = None


# Asked once for each attempt, as it starts. Its `tool`, `number`, `start` and `writes` are known by then.
Injector = Callable[[Attempt], Injection]


def no_faults(_: Attempt) -> Injection:
    return Injection()


def failure_instruction(injection: Injection, attempt: Attempt) -> Instruction | None:
    """None if the attempt gets as far as its reply."""
    request = attempt.request
    if injection.failure in HANGING_FAILURES:
        limits = [seconds for seconds in (request.timeout, injection.hang) if seconds is not None]
        return Instruction(min(limits, default=None), "timeout", is_fault=True)
    if request.timeout is not None and injection.latency > request.timeout:
        return Instruction(request.timeout, "timeout", is_fault=True)
    match injection.failure:
        case "connection" | "bug" as kind:
            return Instruction(injection.latency, kind, is_fault=True)
        case "rate_limit":
            reply = Reply(429, "{}", [_JSON, *_retry_after(injection, attempt)])
        case "server_error":
            reply = _BAD_GATEWAY
        case "bad_reply":
            reply = injection.reply or _SIGN_IN_PAGE
        case "quota":
            reply = Reply(429, json.dumps(_SPENT_QUOTA), [_JSON])
        case "refusal":
            reply = Reply(403, "{}", [_JSON])
        case _:
            return None
    return Instruction(injection.latency, reply=reply, is_fault=True)


def _retry_after(injection: Injection, attempt: Attempt) -> list[tuple[str, str]]:
    if injection.retry_after is None:
        return []
    # A date has whole seconds, so it is rounded up.
    date = formatdate(math.ceil(attempt.caller.date + injection.latency + injection.retry_after), usegmt=True)
    return [("Retry-After", date if injection.as_date else f"{injection.retry_after:g}")]


def emptied(reply: Reply | None, request: Request) -> Reply:
    """The reply of a service that found nothing: the usual one with its lists emptied or, if it has none, `{}`."""
    if request.client != "http":
        return Reply(204, reply.body if reply else "", text="")
    try:
        usual = json.loads(reply.content) if reply else {}
    except ValueError:
        return Reply()
    return Reply(200, json.dumps(_without_entries(usual)) if has_lists(usual) else "{}", [_JSON])


def has_lists(data: Any) -> bool:
    return isinstance(data, list) or (isinstance(data, dict) and any(map(has_lists, data.values())))


def _without_entries(data: Any) -> Any:
    if isinstance(data, dict):
        return {name: _without_entries(value) for name, value in data.items()}
    return [] if isinstance(data, list) else data
