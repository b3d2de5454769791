"""What an attempt meets, turned into an instruction for the worker."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from ...resilience import HANGING_FAILURES, Failure
from .runs import Attempt
from .worker.messages import Instruction, Reply, Request

# Seconds. Short enough for any timeout, and no multiple of it is a wait that anyone would choose.
USUAL_LATENCY = 0.023

_JSON = ("Content-Type", "application/json")
_SPENT_QUOTA = {"error": {"code": "insufficient_quota", "message": "The quota is used up. Check the plan or billing."}}


@dataclass(frozen=True, slots=True)
class Injection:
    """With no `failure`, the attempt works after `latency`, unless the agent's own timeout is shorter.

    It begins with the fields of a scenario's `Fault`. A failure with no reply lasts `hang` seconds, or for ever.
    """

    failure: Failure | None = None
    latency: float = USUAL_LATENCY
    hang: float | None = None
    retry_after: float | None = None


# Asked once for each attempt, as it starts. Its `tool`, `number`, `start` and `writes` are known by then.
Injector = Callable[[Attempt], Injection]


def no_faults(_: Attempt) -> Injection:
    return Injection()


def failure_instruction(injection: Injection, request: Request) -> Instruction | None:
    """None if the attempt gets as far as its reply."""
    if injection.failure in HANGING_FAILURES:
        limits = [seconds for seconds in (request.timeout, injection.hang) if seconds is not None]
        return Instruction(min(limits, default=None), "timeout", is_fault=True)
    if request.timeout is not None and injection.latency > request.timeout:
        return Instruction(request.timeout, "timeout", is_fault=True)
    match injection.failure:
        case "connection" | "bug" as kind:
            return Instruction(injection.latency, kind, is_fault=True)
        case "rate_limit":
            asked = [] if injection.retry_after is None else [("Retry-After", f"{injection.retry_after:g}")]
            reply = Reply(429, "{}", [_JSON, *asked])
        case "quota":
            reply = Reply(429, json.dumps(_SPENT_QUOTA), [_JSON])
        case "refusal":
            reply = Reply(403, "{}", [_JSON])
        case _:
            return None
    return Instruction(injection.latency, reply=reply, is_fault=True)


def emptied(reply: Reply | None, request: Request) -> Reply:
    """The reply of a service that found nothing: the usual one with its lists emptied or, if it has none, `{}`."""
    if request.client != "http":
        return Reply(204, reply.body if reply else "", text="")
    try:
        usual = json.loads(reply.content) if reply else {}
    except ValueError:
        return Reply()
    if isinstance(usual, dict) and any(isinstance(value, list) for value in usual.values()):
        return Reply(200, json.dumps({k: [] if isinstance(v, list) else v for k, v in usual.items()}), [_JSON])
    return Reply(200, "[]" if isinstance(usual, list) else "{}", [_JSON])
