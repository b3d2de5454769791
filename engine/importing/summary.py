"""Per tool: its calls, its failures by kind and its latency, as figures and in words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..resilience import Kind
from ..scenario import ENOUGH_CALLS
from ..simulation import share as estimated_share
from ..text import Message, render, say
from .calls import KINDS, Calls, ImportedCall, some_of

JSON_VERSION = 1

COLUMNS = ("tool", "calls", "failures", "rate", "interval", "kinds", "p50", "p95")


@dataclass(slots=True)
class ToolSummary:
    """The latencies include failed calls, and are None if no call has a duration. `kinds` has the commonest first."""

    name: str
    calls: Calls
    count: int
    kinds: dict[Kind, int]
    p50_ms: float | None
    p95_ms: float | None

    def without_calls(self) -> "ToolSummary":
        """The figures alone, which are small enough to keep."""
        return replace(self, calls=Calls.of(()))

    @property
    def failures(self) -> int:
        return sum(self.kinds.values())

    @property
    def failure_rate(self) -> float:
        return self.failures / self.count

    @property
    def too_few(self) -> bool:
        return self.count < ENOUGH_CALLS

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the failure rate."""
        return estimated_share(self.failures, self.count)[1:]


def summarise(calls: Iterable[ImportedCall]) -> list[ToolSummary]:
    """The tools with the most failures first, then those with the most calls."""
    tools = [_summary(name, its_calls) for name, its_calls in Calls.of(calls).by_tool()]
    return sorted(tools, key=lambda tool: (-tool.failures, -tool.count, tool.name))


def summary_as_json(tools: list[ToolSummary], notes: Sequence[Message] = ()) -> dict[str, Any]:
    """`notes` is left out where the file was read with nothing assumed, skipped or merged."""
    return {
        "version": JSON_VERSION,
        **({"notes": [render(note, "en") for note in notes]} if notes else {}),
        "tools": {
            tool.name: {
                "calls": tool.count,
                "failures": tool.failures,
                "kinds": tool.kinds,
                "failure_rate": round(tool.failure_rate, 6),
                "interval": [round(bound, 6) for bound in tool.interval],
                "too_few": tool.too_few,
                "p50_ms": tool.p50_ms,
                "p95_ms": tool.p95_ms,
            }
            for tool in tools
        },
    }


def _quantile(ordered: Sequence[float] | NDArray[np.float64], share: float) -> float:
    """Interpolated between neighbours, as spreadsheets do. `np.quantile` would add a second for 10,000 tools."""
    below, part = divmod(share * (len(ordered) - 1), 1)
    low = ordered[int(below)]
    return round(float(low + part * (ordered[int(below) + 1] - low) if part else low), 6)


def _summary(name: str, calls: Calls) -> ToolSummary:
    durations = np.sort(calls.duration_ms[~np.isnan(calls.duration_ms)])
    counts = zip(KINDS, np.bincount(calls.kind[calls.failed]).tolist(), strict=False)
    kinds = {kind: count for kind, count in sorted(counts, key=lambda entry: (-entry[1], entry[0])) if count}
    p50, p95 = (_quantile(durations, share) if len(durations) else None for share in (0.5, 0.95))
    return ToolSummary(name, calls, len(calls), kinds, p50, p95)


def kinds_text(tool: ToolSummary) -> Message:
    counts = tuple(
        say("importing.kind.count", kind=_kind_name(kind), count=count) for kind, count in tool.kinds.items()
    )
    return say("text.list", parts=counts)


def too_few_warning(tools: list[ToolSummary]) -> Message | None:
    scarce = [tool.name for tool in tools if tool.too_few]
    return say("fitting.too_few", names=some_of(scarce), enough=ENOUGH_CALLS) if scarce else None


def _kind_name(kind: str) -> Message:
    return say("importing.kind.other" if kind == "other" else f"names.failure.{kind}")
