"""A tool's summary in words, for the tables on the page and in the terminal."""

from ..locales import Message, figure, say
from .summary import ToolSummary

COLUMNS = ("tool", "calls", "failures", "rate", "interval", "kinds", "p50", "p95")


def percent(share: float) -> str:
    """A rare failure never reads as 0%, nor a rare success as 100%."""
    points = 100 * share
    nearest_end = min(points, 100 - points)
    return f"{figure(round(points, 1 if nearest_end >= 0.1 else 4))}%" if points < 99.9 else f"{points:.6g}%"


def interval_text(tool: ToolSummary) -> str:
    return "–".join(percent(bound) for bound in tool.interval)


def kinds_text(tool: ToolSummary) -> Message:
    counts = tuple(say("importing.kind.count", kind=kind_name(kind), count=count) for kind, count in tool.kinds.items())
    return say("text.list", parts=counts)


def kind_name(kind: str) -> Message:
    return say("importing.kind.other" if kind == "other" else f"names.failure.{kind}")
