"""Takes a file's spans one by one, and gives the tool calls among them."""

from collections import Counter
from collections.abc import Callable
from typing import TypeVar

from ...inputs import InputError, quote
from ...text import say
from ..calls import Calls, Imported, ImportedCall
from .calls import agent_name, describe, role_of, tool_name
from .doubles import ToolSpan, mark_nested, mark_resumed, mark_simultaneous
from .facts import Span, facts_of
from .times import Times, times_of

# What Python raises when a value has another type or form than the convention gives it.
MISSHAPEN = (TypeError, ValueError, KeyError, AttributeError, ArithmeticError)

# A trace's id and a span's. They are only compared, so hex and base64 serve alike.
SpanKey = tuple[str, str | None]
Found = TypeVar("Found")


class Collector:
    """`marked` tells whether any span follows a known convention. `broken` is about the first unreadable one."""

    def __init__(self) -> None:
        self.spans = 0
        self.marked = False
        self.broken: InputError | None = None
        self.tools: list[ToolSpan] = []
        self.remarks: Counter[str] = Counter()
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
        if any(span.parent for span in self.tools):
            # A tool that starts an agent is not the same call as that agent's tools.
            tools: dict[SpanKey, ToolSpan | None] = {(span.call.run, span.id): span for span in self.tools if span.id}
            mark_nested(self.tools, self._nearest(tools | dict.fromkeys(self._agents)))
        mark_simultaneous(self.tools)
        single = [span for span in self.tools if not span.is_double]
        mark_resumed(single)
        calls = [span.call for span in single if span.remark != "paused"]
        if not calls:
            raise InputError(say("importing.file.no_calls", count=self.spans))
        self.remarks.update(span.remark for span in single if span.remark)
        self.remarks["doubles"] = len(self.tools) - len(single)
        self.remarks["untimed"] = sum(call.duration_ms is None and not call.failure for call in calls)
        notes = [say(f"importing.note.{key}", count=count) for key, count in sorted(self.remarks.items()) if count]
        return Imported(Calls.of(calls), notes)

    def _read(self, span: Span, times: Times | None) -> None:
        facts = facts_of(span)
        role, convention = role_of(facts)
        run, own, parent = str(facts.get("trace", "")), facts.get("span") or facts.get("id"), facts.get("parent")
        if "references" in facts:
            parent = facts["references"][0].get("spanID")
        own, parent = own and str(own), parent and str(parent)
        self.marked |= role != "unmarked"
        if role == "agent":
            self._agents[run, own] = agent_name(facts)
        elif role == "tool" and (name := tool_name(facts)) is not None:
            start, duration_ms = times or times_of(span)
            call = ImportedCall(name, start, duration_ms)
            call.run = run
            self.tools.append(ToolSpan(call, convention, own, parent, describe(call, facts)))
            if own and (run, own) in self._parents:
                self.remarks["repeats"] += 1
        if own:
            self._parents[run, own] = parent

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
