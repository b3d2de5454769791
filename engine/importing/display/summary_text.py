"""A tool's summary in words, for the tables on the page and in the terminal."""

from ...scenario import ENOUGH_CALLS
from ...text import Message, say
from ..names import some_of
from ..summary import ToolSummary

COLUMNS = ("tool", "calls", "failures", "rate", "interval", "kinds", "p50", "p95")


def percent(share: float) -> str:
    """A rare failure never reads as 0%, nor a rare success as 100%."""
    points = 100 * share
    nearest_end = min(points, 100 - points)
    decimals = next((places for places in (1, 2, 3) if round(nearest_end, 6) >= 10**-places), 4)
    return f"{round(points, decimals):g}%"


def interval_text(tool: ToolSummary) -> str:
    return "–".join(percent(bound) for bound in tool.interval)


def sample_text(name: str, tool: ToolSummary) -> Message:
    counts = {"failures": tool.failures, "count": tool.count}
    return say("fitting.sample", tool=name, rate=percent(tool.failure_rate), interval=interval_text(tool), **counts)


def kinds_text(tool: ToolSummary) -> Message:
    counts = tuple(say("importing.kind.count", kind=kind_name(kind), count=count) for kind, count in tool.kinds.items())
    return say("text.list", parts=counts)


def too_few_warning(tools: list[ToolSummary]) -> Message | None:
    scarce = [tool.name for tool in tools if tool.too_few]
    return say("fitting.too_few", names=some_of(scarce), enough=ENOUGH_CALLS) if scarce else None


def kind_name(kind: str) -> Message:
    return say("importing.kind.other" if kind == "other" else f"names.failure.{kind}")
