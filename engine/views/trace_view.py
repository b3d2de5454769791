"""A trace in words: what the table, the narration, the timeline and the picture say of each row.

The detailed view names errors and milliseconds. The plain view, for people who don't program, has neither.
"""

import math
import re
from collections.abc import Collection, Iterable
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple, get_args

from ..resilience import Faults, Luck, Policy, kind_of
from ..scenario import ROLE_POLICY, scenario_of
from ..stories import friendly_name, story_of_trace
from ..text import Language, Message, figure, literal, printable, printable_json, render, say, shortened
from ..trace import Layer, Moment, Row, Source, Trace, wait_ends

SIGNS = {"running": "…", "ok": "✓", "empty": "∅", "failed": "✕"}
STALE_SIGN = "◷"


@lru_cache(maxsize=2048, typed=True)
def _phrase(language: Language, key: str, /, **values: float | None) -> str:
    """Run after run is drawn with the same few words and figures."""
    return render(say(key, **values), language)


def row_sign(row: Row) -> str:
    """A saved copy is no success."""
    return STALE_SIGN if row.source == "saved_copy" else SIGNS[row.outcome]


def arguments_text(args: dict[str, Any]) -> str:
    return ", ".join(f"{name}={printable_json(value, indent=None)}" for name, value in args.items())


def outcome_text(row: Row) -> Message:
    if row.source == "saved_copy":
        return say("answer.stale_mark")
    return literal(row.error) if row.error else say(f"names.row.{row.outcome}")


def result_text(row: Row, language: Language, *, live: bool = False) -> str:
    """The sign, the outcome and any note. In a `live` run, injected faults are told apart from real ones."""
    text = f"{row_sign(row)} {render(outcome_text(row), language)}"
    if row.note:
        text += f" · {render(row.note, language)}"
    failed_by_itself = row.outcome == "failed" and row.layer in ("tool", "model") and row.error != "CancelledError"
    if live and (row.injected or failed_by_itself):
        text += f" · {_phrase(language, 'player.injected' if row.injected else 'player.not_injected')}"
    return text


def what_follows(row: Row) -> Message | None:
    if row.error and trouble_of(row) == "out_of_steps":
        return say("player.not_asked")
    if row.gave_up:
        return say(f"names.gave_up.{row.gave_up}")
    return None if row.wait is None else say("text.seconds", seconds=row.wait)


_TROUBLES = {
    "connection": "no_answer",
    "timeout": "too_slow",
    "rate_limit": "busy",
    "quota": "used_up",
    "refusal": "declined",
}
# No fault of the system that was asked.
_OWN_TROUBLES = {"CancelledError": "interrupted", "StepLimitError": "out_of_steps"}
# The joints of get_order, crm.order, get-order and getOrder.
_JOINTS = re.compile(r"[_./:-]+|(?<=[a-z]{2})(?=[A-Z][a-z])")


def trouble_of(row: Row) -> str:
    """How a failed attempt looks from outside. An injected fault tells, where a client's name for it does not."""
    return _trouble_in(row.error or "") or _TROUBLES.get(row.fault or "", "broken")


@lru_cache(maxsize=256)
def _trouble_in(error: str) -> str | None:
    return _OWN_TROUBLES.get(error) or _TROUBLES.get(kind_of(error))


def narrate(moment: Moment, who: Message | str) -> Message | None:
    """One line of the story. A worker's own start and success add nothing to its tools' lines."""
    row = moment.row
    if row.layer == "model":
        return None
    if row.source == "saved_copy":
        return say("answer.copy_narration", who=who) if moment.is_end else None
    if not moment.is_end:
        if row.attempt > 1:
            return say("plain.narration.again", who=who, count=row.attempt)
        return None if row.layer == "worker" else say(f"plain.narration.start.{row.layer}", who=who)
    if row.outcome != "failed":
        return say(f"plain.narration.{row.outcome}", who=who) if row.layer == "tool" else None
    trouble = say(f"plain.trouble.{trouble_of(row)}", who=who)
    if trouble_of(row) == "out_of_steps":
        return trouble
    if row.wait is not None:
        sequel = say("plain.sequel.wait", count=row.wait) if row.wait else say("plain.sequel.at_once")
    else:
        sequel = say(f"plain.sequel.{row.gave_up}") if row.gave_up else say("text.nothing")
    return say("text.sentences", parts=(trouble, sequel))


def spelled_out(message: Message, names: Collection[str]) -> Message:
    """The `names` that have no label read as words in it: get_order becomes "Get order"."""

    def within(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(within, value))
        return spelled_out(value, names) if isinstance(value, Message) else value

    name = message.values.get("text")
    if isinstance(name, str) and name in names and " " not in name and message == literal(name):
        words = " ".join(word.lower() if word.istitle() else word for word in _JOINTS.split(name)).strip() or name
        return literal(words[0].upper() + words[1:])
    return Message(message.key, {gap: within(value) for gap, value in message.values.items()})


COLUMNS = ("step", "who", "tool", "arguments", "try", "result", "ms", "wait")
LONGEST_CELL = 300
# A row's result is what its model was handed, unless it is one of these remarks, by key.
_SAID_BY_OTHER_COLUMNS = {"run.result.will_retry", "run.result.failed", "run.result.cancelled"}
_NOT_HANDED = {"run.result.raised", "story.backup.follows", "story.copy.follows"}


class Callee(NamedTuple):
    """What an attempt was made at. It has a lane on the timeline and, if it is a tool, a place in the picture."""

    layer: Layer
    target: str
    source: Source = "tool"


def callee_of(row: Row) -> Callee:
    return Callee(row.layer, row.target, row.source)


def with_standbys_after_their_tools(callees: Iterable[Callee]) -> list[Callee]:
    """Each once, in the order given, but for a tool's backup and saved copy, which follow it."""
    families: dict[tuple[Layer, str], set[Source]] = {}
    for layer, target, source in callees:
        families.setdefault((layer, target), set()).add(source)
    return [
        Callee(*key, source) for key, sources in families.items() for source in get_args(Source) if source in sources
    ]


class Reply(NamedTuple):
    """What came of a tool call: the very text that a model was `handed`, or else a result or a remark."""

    text: str
    handed: bool


def look_of(row: Row) -> str:
    """Its outcome, except that a saved copy must not look like a success."""
    return "stale" if row.source == "saved_copy" else row.outcome


class TraceView:
    """`plain` is for people who don't program. A `growing` trace is of a run that has not ended yet."""

    def __init__(self, trace: Trace, language: Language, *, plain: bool = False, growing: bool = False) -> None:
        self.trace, self.rows, self.story = trace, trace.rows, story_of_trace(trace)
        self.language, self.plain, self.growing = language, plain, growing
        self.say = partial(_phrase, language)
        self._names: dict[tuple[Layer, str, Source], str] = {}

    def words(self, message: Message | None) -> str:
        return printable(render(message, self.language)) if message else ""

    def name(self, layer: Layer, target: str, source: Source = "tool") -> str:
        if (callee := (layer, target, source)) not in self._names:
            self._names[callee] = self.words(self._who(Callee(*callee)))
        return self._names[callee]

    def name_of(self, row: Row) -> str:
        return self.name(row.layer, row.target, row.source)

    def short_name(self, callee: Callee) -> str:
        """For a place right under its tool, where a backup or saved copy need not repeat the tool's name."""
        labelled = callee.source == "backup" and self.story and callee.target in self.story.backup_labels
        if callee.source == "tool" or labelled:
            return self.name(*callee)
        return self.say(f"player.source.{callee.source}")

    def _who(self, callee: Callee) -> Message:
        name = friendly_name(self.story, *callee)
        if not self.plain:
            return name
        if callee.layer in ("planner", "synthesizer"):
            return say(f"plain.who.{callee.layer}")
        return spelled_out(name, {callee.target, *(self.story.tools if self.story else ())})

    @cached_property
    def by_id(self) -> dict[int, Row]:
        return {row.id: row for row in self.rows}

    @cached_property
    def wait_ends(self) -> dict[int, float]:
        return wait_ends(self.rows, None if self.growing else self.trace.duration)

    def end(self, row: Row) -> float:
        return self.trace.duration if row.outcome == "running" else row.end

    @cached_property
    def headings(self) -> list[str]:
        return [self.say(f"names.column.{column}") for column in COLUMNS]

    def result(self, row: Row) -> str:
        if row.layer == "worker" and row.outcome == "ok":
            # No tick: its report may well be that its tool gave up.
            return self.say("player.reported")
        if self.plain and row.source != "saved_copy":
            return f"{SIGNS[row.outcome]} {self.say(f'plain.row.{row.outcome}')}"
        return printable(result_text(row, self.language, live=self.trace.live))

    def cells(self, row: Row) -> list[str]:
        is_call = row.layer in ("tool", "model")
        return [
            str(row.step),
            self._caller(row),
            self.name_of(row) if is_call else "",
            printable(arguments_text(row.args)[:LONGEST_CELL]) if row.args else "",
            str(row.attempt),
            self.result(row),
            figure(round(row.duration_ms)),
            self.words(what_follows(row)),
        ]

    def reply(self, row: Row) -> Reply | None:
        """For the attempt that ends a tool call."""
        if row.layer != "tool" or row.wait is not None or not row.result or row.result.key in _SAID_BY_OTHER_COLUMNS:
            return None
        handed = self.story is not None and row.result.key not in _NOT_HANDED
        text = shortened(self.words(row.result), LONGEST_CELL)
        return Reply(text, handed) if text or handed else None

    def owner(self, row: Row) -> Row:
        """For a request to a model, the attempt that made it. Any other row is its own."""
        return self.by_id.get(row.parent or 0, row) if row.layer == "model" else row

    def _caller(self, row: Row) -> str:
        if row.worker:
            return self.name("worker", row.worker)
        owner = self.owner(row)
        return "" if owner.layer == "tool" else self.name_of(owner)

    def narration(self, moment: Moment) -> str:
        return self.words(narrate(moment, self.name_of(moment.row)))


class Causes(NamedTuple):
    faults: Faults
    policy: Policy
    luck: Luck

    def outages(self, until: float) -> list[tuple[float, float]]:
        """Those that start before `until`. A system that can never be reached is down throughout."""
        faults = self.faults
        unreachable = faults.failure_probability == 1 and faults.kinds.keys() <= {"connection", "timeout"}
        return [(0, math.inf)] if unreachable and not faults.script else faults.outage_intervals(until, self.luck)

    @property
    def outages_are_partial(self) -> bool:
        """Some attempts get through even then."""
        return bool(self.faults.outages and self.faults.outages.during.failure_probability < 1)


def causes_of(trace: Trace, callee: Callee) -> Causes | None:
    """None where the trace has no scenario, or the scenario does not know the callee."""
    scenario = scenario_of(trace)
    if scenario is None or callee.layer == "model" or callee.source == "saved_copy":
        return None
    if callee.source == "backup" and (backup := scenario.tool(callee.target).backup):
        return Causes(
            backup.faults, scenario.backup_policy(callee.target), Luck(scenario.seed, f"backup:{callee.target}")
        )
    luck = Luck(scenario.seed, f"{callee.layer}:{callee.target}")
    if callee.layer == "tool":
        return Causes(scenario.tool(callee.target).faults, scenario.tool_policy(callee.target), luck)
    role = scenario.worker(callee.target) if callee.layer == "worker" else getattr(scenario, callee.layer)
    return Causes(role.faults, role.retry.over(ROLE_POLICY), luck)
