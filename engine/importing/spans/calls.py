"""What one span's facts amount to: is it a tool call, and did it fail?"""

from functools import lru_cache
from typing import Literal

from ...resilience import is_pause, kind_of
from ..calls import ImportedCall
from ..names import word
from ..outputs import as_text, error_in
from ..own_rows import add_retry, is_call
from ..statuses import Status, leading_name, names_error, read_status, without_traceback
from .conventions import CONVENTIONS, OTHER_SORTS
from .facts import Facts, add_events

Role = Literal["tool", "agent", "other", "unmarked"]
# What a reader should be told about a call.
Remark = Literal["paused", "no_output", "guessed", "unclear_status"]

_TOOL_PREFIX, _AGENT_PREFIX = "execute_tool ", "invoke_agent "
# Google's agent kit sums up parallel calls in one more span, beside their own.
_SUMMARIES = ("(merged tools)", "(merged)")
_OTLP_CODES = {"0": "unset", "1": "ok", "2": "error"}
_SILENT = ("", "unset", "statuscodeunset", "default", "debug", "warning")
_SIGNS_OF_FAILURE = frozenset({"failure", "error", "raised", "message"})


def role_of(facts: Facts) -> tuple[Role, str]:
    """The span's role, and the convention that gave it."""
    role: Role = "unmarked"
    for name in CONVENTIONS:
        if name in facts:
            mark = _keyword(str(facts[name]))
            if mark == CONVENTIONS[name].tool:
                return "tool", name
            if mark == CONVENTIONS[name].agent:
                role = "agent"
            elif role == "unmarked" and (mark in OTHER_SORTS or name == "GenAI"):
                role = "other"
    title = str(facts.get("name", ""))
    # A model's span may name the tool that it asked for, so a name counts only where no mark says otherwise.
    if role == "unmarked" and ("tool" in facts or title.startswith(_TOOL_PREFIX)):
        return "tool", "GenAI"
    return "agent" if title.startswith(_AGENT_PREFIX) else role, ""


def agent_name(facts: Facts) -> str:
    return str(facts.get("agent") or facts.get("subject") or facts.get("name", "")).removeprefix(_AGENT_PREFIX)


def tool_name(facts: Facts) -> str | None:
    """None for a span that only sums up others, or stands for a saved copy."""
    name = str(facts.get("tool") or facts.get("subject") or facts.get("name", "")).removeprefix(_TOOL_PREFIX)
    return None if name in _SUMMARIES or ("source" in facts and not is_call("tool", facts["source"])) else name


def describe(call: ImportedCall, facts: Facts) -> Remark | None:
    """Fills in all but the call's name and times."""
    if "events" in facts:
        add_events(facts)
    call.result, call.args = facts.get("output"), facts.get("args")
    if "call_id" in facts:
        call.call_id = str(facts["call_id"])
    if "attempt" in facts:
        add_retry(call, facts)
        call.empty = facts.get("outcome") == "empty"
    if "agent" in facts:
        call.worker = str(facts["agent"])
    return _judge(call, facts)


def _judge(call: ImportedCall, facts: Facts) -> Remark | None:
    status, verdict = _status(facts.get("status")), _status(facts["verdict"]) if "verdict" in facts else None
    failing = status if status and status.failure else verdict if verdict and verdict.failure else None
    reported = error_in(call.result) if call.result else None
    if not (failing or reported) and _SIGNS_OF_FAILURE.isdisjoint(facts):
        return _doubt(facts, status)
    flag = facts.get("failure") if names_error(facts.get("failure")) else None
    told = (facts.get("detail"), facts.get("message"), flag not in (True, "true") and flag, reported and reported.text)
    texts = [without_traceback(as_text(text)) for text in told if text]
    name = str(facts.get("error") or facts.get("exception") or (failing.error if failing else ""))
    if any(map(is_pause, (name, *texts))):
        return "paused"
    # An exception under the status Ok was caught, and the call went on to succeed.
    stated = failing or flag or facts.get("error") or ("raised" in facts and not (status or verdict))
    if not (stated or reported):
        return _doubt(facts, status)
    call.error = name or next(filter(None, map(leading_name, texts)), "")
    code = _keyword(str(facts.get("http_status")))
    clues = (*texts, as_text(call.result))
    kinds = (kind_of(call.error, text, int(code) if code.isdecimal() else None) for text in clues)
    call.failure = next((kind for kind in kinds if kind != "other"), "other")
    call.result = texts[0] if texts else call.result
    return "guessed" if not stated and reported and reported.guess else None


def _doubt(facts: Facts, status: Status | None) -> Remark | None:
    """About a span that reports no failure."""
    # These two mark no pause. Strands gives every finished call a verdict; OpenAI's tool may just have returned None.
    if "args" in facts and "output" not in facts:
        if facts.get("provider") == "strands-agents" and "verdict" not in facts:
            return "paused"
        if "OpenAI Agents" in facts:
            return "no_output"
    if status or type(facts.get("status", {})) is dict:
        return None
    said = _keyword(str(facts["status"]))
    return None if _OTLP_CODES.get(said, said) in _SILENT else "unclear_status"


def _status(value: object) -> Status | None:
    """None where the span does not say."""
    return None if value is None or type(value) is dict else _status_in(str(value))


@lru_cache(maxsize=256)
def _status_in(text: str) -> Status | None:
    text = text.removesuffix(".0")
    text = _OTLP_CODES.get(text, text)
    return None if word(text) in _SILENT else read_status(text, "")


@lru_cache(maxsize=256)
def _keyword(text: str) -> str:
    return word(text.removesuffix(".0"))
