"""What a user may say about a file where its content does not: the encoding, and which column is which."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..inputs import InputError, quote
from ..text import Message, say

PICKABLE = ("tool", "status", "duration", "start", "end", "error", "call_id", "attempt")
DURATION_UNITS = ("ms", "s", "us", "ns")
MOST_HEADINGS_LISTED = 12


@dataclass(frozen=True)
class ReadOptions:
    """`columns` gives the heading for any of PICKABLE. An empty one says that the file has no such column."""

    encoding: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    unit: str | None = None


@dataclass(slots=True)
class Layout:
    """A table's headings, and each known column's place. `units` are milliseconds per unit, where that is known.

    `absent` has the picked headings that the table lacks. With `one_tool`, no column names the tool.
    """

    header: list[str]
    columns: dict[str, int] = field(default_factory=dict)
    units: dict[str, float] = field(default_factory=dict)
    absent: list[str] = field(default_factory=list)
    doubled: str | None = None
    one_tool: bool = False

    @property
    def missing(self) -> tuple[str, ...]:
        has = self.columns.keys()
        needs = {
            "tool": "tool" in has or self.one_tool,
            "status": has & {"status", "error"} or has >= {"sort", "level"} or has >= {"sort", "end"},
            "duration": "duration" in has or has >= {"start", "end"},
        }
        return tuple(column for column, met in needs.items() if not met)

    @property
    def is_complete(self) -> bool:
        return not (self.missing or self.absent)

    def heading(self, column: str) -> str:
        return self.header[self.columns[column]].strip() if column in self.columns else ""

    def lack(self, columns: tuple[str, ...] = ()) -> Message:
        """Why the table is not complete."""
        named = [quote(heading.strip()) for heading in self.header if heading.strip()]
        headings = (*named[:MOST_HEADINGS_LISTED], *["…"] * (len(named) > MOST_HEADINGS_LISTED))
        if self.absent:
            return say("importing.csv.absent", column=quote(self.absent[0]), headings=headings)
        return say("importing.csv.missing", columns=columns or self.missing, headings=headings)


class UnreadTableError(InputError):
    """A refusal that picking other columns may cure."""

    def __init__(self, message: Message, layout: Layout) -> None:
        super().__init__(message)
        self.layout = layout
