"""The tool calls among a trace's spans: which spans are calls, which of those failed, and which are one call twice.

Two spans of a tool are one call, which failed if either did, when one lies inside the other, when they overlap and
have the same call id, or when different tracers started and ended them at the same moment. A span that paused for
approval is no call: the tool runs again once it is approved, and that run counts.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeVar

from ..inputs import InputError, quote
from ..resilience import is_pause, kind_of
from ..text import say
from .calls import Calls, Imported, ImportedCall, add_retry, is_call
from .columns import word
from .conventions import CONVENTIONS, OTHER_SORTS, Facts, Span, add_events, facts_of
from .outcomes import Status, as_text, error_in, leading_name, names_error, read_status, without_traceback
from .times import Times, times_of

# What Python raises when a value has another type or form than the convention gives it.
MISSHAPEN = (TypeError, ValueError, KeyError, AttributeError, ArithmeticError)

# A trace's id and a span's. They are only compared, so hex and base64 serve alike.
SpanKey = tuple[str, str | None]
Found = TypeVar("Found")

Role = Literal["tool", "agent", "other", "unmarked"]
# What a reader should be told about a call.
Remark = Literal["paused", "no_output", "guessed", "unclear_status"]

_TOOL_PREFIX, _AGENT_PREFIX = "execute_tool ", "invoke_agent "
# Google's agent kit sums up parallel calls in one more span, beside their own.
_SUMMARIES = ("(merged tools)", "(merged)")
_OTLP_CODES = {"0": "unset", "1": "ok", "2": "error"}
_SILENT = ("", "unset", "statuscodeunset", "default", "debug", "warning")
# A log repeats the same few errors.
_kind_of = lru_cache(maxsize=256)(kind_of)
_SIGNS_OF_FAILURE = frozenset({"failure", "error", "raised", "message"})
_BEARING_ON_OUTCOME = _SIGNS_OF_FAILURE | {"verdict", "output", "provider", "OpenAI Agents"}

# Two tracers that watch one call start their spans within this many seconds of each other, and end them so too.
SAME_MOMENT = 0.05
MOST_COMPARED = 16


@dataclass(slots=True, eq=False)
class ToolSpan:
    call: ImportedCall
    convention: str
    id: str | None
    parent: str | None
    remark: Remark | None = None
    is_double: bool = False


class Collector:
    """`marked` tells whether any span follows a known convention. `broken` is about the first unreadable one."""

    def __init__(self) -> None:
        self.spans = 0
        self.marked = False
        self.broken: InputError | None = None
        self.tools: list[ToolSpan] = []
        self.remarks: Counter[str] = Counter()
        self._ids_repeat = False
        self._parents: dict[SpanKey, str | None] = {}
        self._agents: dict[SpanKey, str | None] = {}

    def add(self, span: Span, times: Times | None = None) -> None:
        self.spans += 1
        try:
            self._read(span, times)
        except MISSHAPEN:
            name = quote(span.get("name") or span.get("operationName") or "")
            self.broken = self.broken or InputError(say("importing.file.bad_span", number=self.spans, name=name))

    def add_call(self, call: ImportedCall) -> None:
        self.tools.append(ToolSpan(call, "", None, None))

    def finish(self) -> Imported:
        """Raises InputError."""
        if self.broken:
            raise self.broken
        if self._agents:
            agent_above = self._nearest(dict(self._agents))
            for span in self.tools:
                span.call.worker = span.call.worker or agent_above(span)
        single = self._without_doubles()
        _mark_resumed(single)
        calls = [span.call for span in single if span.remark != "paused"]
        if not calls:
            raise InputError(say("importing.file.no_calls", count=self.spans))
        self.remarks.update(span.remark for span in single if span.remark)
        self.remarks["untimed"] = sum(call.duration_ms is None and not call.failure for call in calls)
        notes = [say(f"importing.note.{key}", count=count) for key, count in sorted(self.remarks.items()) if count]
        return Imported(Calls.of(calls), notes)

    def _read(self, span: Span, times: Times | None) -> None:
        facts = facts_of(span)
        role, convention = _role_of(facts)
        run, own, parent = str(facts.get("trace", "")), facts.get("span") or facts.get("id"), facts.get("parent")
        if "references" in facts:
            parent = facts["references"][0].get("spanID")
        own, parent = own and str(own), parent and str(parent)
        self.marked |= role != "unmarked"
        if role == "agent":
            self._agents[run, own] = _agent_name(facts)
        elif role == "tool" and (name := _tool_name(facts)) is not None:
            start, duration_ms = times or times_of(span)
            call = ImportedCall(name, start, duration_ms)
            call.run = run
            self.tools.append(ToolSpan(call, convention, own, parent, _describe(call, facts)))
            if own and (run, own) in self._parents:
                self._ids_repeat = True
        if own:
            self._parents[run, own] = parent

    def _without_doubles(self) -> list[ToolSpan]:
        spans = _without_copies(self.tools) if self._ids_repeat else self.tools
        if any(span.parent for span in spans):
            # A tool that starts an agent is not the same call as that agent's tools.
            tools: dict[SpanKey, ToolSpan | None] = {(span.call.run, span.id): span for span in spans if span.id}
            _mark_nested(spans, self._nearest(tools | dict.fromkeys(self._agents)))
        _mark_simultaneous(spans)
        single = [span for span in spans if not span.is_double]
        self.remarks.update(copies=len(self.tools) - len(spans), doubles=len(spans) - len(single))
        if self._ids_repeat:
            ids = [(span.call.run, span.id) for span in single if span.id]
            self.remarks["repeats"] = len(ids) - len(set(ids))
        return single

    def _nearest(self, known: dict[SpanKey, Found | None]) -> Callable[[ToolSpan], Found | None]:
        """Finds the entry of a span's nearest ancestor in `known`."""

        def above(span: ToolSpan) -> Found | None:
            # Each span on the way up remembers the answer, so long chains stay linear and a loop ends.
            key, passed = (span.call.run, span.parent), []
            while key not in known:
                known[key] = None
                passed.append(key)
                key = (key[0], self._parents.get(key))
            known.update(dict.fromkeys(passed, known[key]))
            return known[key]

        return lambda span: above(span) if span.parent else None


def _role_of(facts: Facts) -> tuple[Role, str]:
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


def _agent_name(facts: Facts) -> str:
    return str(facts.get("agent") or facts.get("subject") or facts.get("name", "")).removeprefix(_AGENT_PREFIX)


def _tool_name(facts: Facts) -> str | None:
    """None for a span that only sums up others, or stands for a saved copy."""
    name = str(facts.get("tool") or facts.get("subject") or facts.get("name", "")).removeprefix(_TOOL_PREFIX)
    return None if name in _SUMMARIES or ("source" in facts and not is_call("tool", facts["source"])) else name


def _describe(call: ImportedCall, facts: Facts) -> Remark | None:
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
    status = _status(facts.get("status"))
    # Most spans say that they worked, and nothing else.
    if status and not status.failure and _BEARING_ON_OUTCOME.isdisjoint(facts):
        return None
    verdict = _status(facts["verdict"]) if "verdict" in facts else None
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
    kinds = (_kind_of(call.error, text, int(code) if code.isdecimal() else None) for text in clues)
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


def _without_copies(spans: list[ToolSpan]) -> list[ToolSpan]:
    """Exports that overlap hold the same span twice. An id alone proves nothing: people make them up."""
    first: dict[object, ToolSpan] = {}
    for span in spans:
        call = span.call
        identity = (call.run, span.id, call.tool, call.start, call.duration_ms, call.failure)
        first.setdefault(identity if span.id and call.start is not None else span, span)
    return list(first.values())


def _mark_nested(spans: list[ToolSpan], enclosing: Callable[[ToolSpan], ToolSpan | None]) -> None:
    """A span around one of the same tool is that call again. Around several, it is the loop that retried them."""
    inside: defaultdict[ToolSpan, list[ToolSpan]] = defaultdict(list)
    for span in spans:
        outer = enclosing(span)
        if outer and outer is not span and _may_be_one(outer.call, span.call):
            inside[outer].append(span)
    for outer, attempts in inside.items():
        attempts.sort(key=lambda span: span.call.start or 0)
        # Only a failure is retried. Calls that follow a success are the tool calling itself.
        if all(span.call.failure for span in attempts[:-1]):
            outer.is_double = True
            _take_outcome(attempts[-1], outer)
            for span in attempts:
                span.call.call_id = outer.call.call_id or span.call.call_id or str(outer.id)


def _mark_simultaneous(spans: list[ToolSpan]) -> None:
    """Tracers that know nothing of each other write their spans side by side, often in traces of their own."""
    ids = [span.call.call_id for span in spans if span.call.call_id]
    if len({span.convention for span in spans}) == 1 and len(set(ids)) == len(ids):
        return
    timed = [span for span in spans if not span.is_double and None not in (span.call.start, span.call.duration_ms)]
    recent: defaultdict[str, list[tuple[ToolSpan, set[str]]]] = defaultdict(list)
    for span in sorted(timed, key=lambda span: span.call.start or 0):
        earlier = recent[span.call.tool]
        for first, conventions in earlier[-MOST_COMPARED:]:
            if _same_call(first.call, span.call, other_tracer=span.convention not in conventions):
                span.is_double = True
                conventions.add(span.convention)
                _take_outcome(first, span)
                break
        else:
            earlier.append((span, {span.convention}))


def _mark_resumed(spans: list[ToolSpan]) -> None:
    """A span with no output was a pause, if the tool's next span with the same arguments has one or failed."""
    if all(span.remark != "no_output" for span in spans):
        return
    waiting: dict[tuple[str, str], ToolSpan] = {}
    for span in sorted(spans, key=lambda span: span.call.start or 0):
        request = (span.call.tool, as_text(span.call.args))
        if span.remark == "no_output":
            waiting[request] = span
        elif request in waiting:
            waiting.pop(request).remark = "paused"


def _may_be_one(one: ImportedCall, other: ImportedCall) -> bool:
    ids_differ = one.call_id and other.call_id and one.call_id != other.call_id
    # This product's own files have a span for each attempt, and no more.
    return one.tool.casefold() == other.tool.casefold() and not (ids_differ or one.retry or other.retry)


def _same_call(first: ImportedCall, second: ImportedCall, *, other_tracer: bool) -> bool:
    gap = (second.start or 0) - (first.start or 0)
    took, second_took = (first.duration_ms or 0) / 1000, (second.duration_ms or 0) / 1000
    if gap >= took or not _may_be_one(first, second):
        return False
    if first.call_id and (first.run, first.call_id) == (second.run, second.call_id):
        return True
    return other_tracer and max(gap, abs(gap + second_took - took)) <= SAME_MOMENT


def _take_outcome(kept: ToolSpan, double: ToolSpan) -> None:
    """One layer may have seen an error that the other handled, or know more about its cause."""
    call, other = kept.call, double.call
    if double.remark == "paused":
        kept.remark = "paused"
    elif other.failure and call.failure in (None, "other") and kept.remark != "paused":
        kept.remark = kept.remark if call.failure else double.remark
        call.failure, call.error, call.result = other.failure, other.error, other.result
