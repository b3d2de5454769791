"""Which of a table's columns is which, and what a user may say about a file where its content does not."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..inputs import UNITS, InputError, quote
from ..text import Message, say

PICKABLE = ("tool", "status", "duration", "start", "end", "error", "call_id", "attempt")
DURATION_UNITS = ("ms", "s", "us", "ns")
DECIMAL_MARKS = {"point": ".", "comma": ","}
TIME_FORMS = (
    *("day-first", "month-first", "year-first"),
    *("hours-minutes", "minutes-seconds"),
    *("seconds", "excel-days", "hhmmss"),
)
# What may be said under each of the ReadOptions that answer a Question.
ANSWERS = {"unit": DURATION_UNITS, "times": TIME_FORMS, "decimal": tuple(DECIMAL_MARKS)}
MOST_HEADINGS_LISTED = 12

# A column's headings, the most certain first. Case, spaces and punctuation don't count.
HEADINGS = {
    "tool": "tool toolname target 도구 도구이름 도구명 function functionname spanname name spandataname 이름",
    "status": "status outcome statuscode httpstatus httpstatuscode httpcode responsecode success ok succeeded "
    "issuccess iserror failed 상태 상태코드 응답코드 성공여부 실패여부 result 결과",
    "duration": "duration latency elapsed responsetime elapsedtime executiontime took "
    "소요시간 응답시간 지연시간 걸린시간 실행시간",
    "start": "start starttime startedat starttimeunixnano timestamp ts time datetime date "
    "시작 시작시간 시작시각 시작일시 시각 일시 호출시각 호출일시 요청시각 요청일시 발생시각 발생일시 타임스탬프",
    "end": "end endtime endedat endtimeunixnano finishedat 종료 종료시간 종료시각 종료일시",
    "error": "error errortype exception errormessage 오류 에러 오류유형 오류내용 오류메시지 결과오류",
    "call_id": "callid toolcallid 호출id",
    "attempt": "attempt attemptnumber 시도",
    "trace_id": "traceid",
    # These are read together with the status, the error and the start.
    "verdict": "success ok succeeded issuccess iserror failed 성공여부 실패여부 outcome",
    "code": "statuscode httpstatus httpstatuscode httpcode responsecode 상태코드 응답코드",
    "message": "errormessage exception statusmessage 오류내용 오류메시지 message 메시지",
    "date": "date 날짜 일자",
    "output": "output",
    "args": "args arguments 인자",
    # Those of a table of spans.
    "sort": "spankind spantype runtype observationtype spandatatype type kind",
    "level": "level",
    # Those of this product's own export.
    **{name: name for name in ("layer", "worker", "result", "source", "step", "wait", "injected")},
    "gave_up": "gaveup",
}
_ALSO = {"message": ["responsemessage", "failuremessage"], "duration": ["ms", "timems", "시간ms"], "start": ["시간"]}
_TIMED = ("duration", "start", "end")
_SPELLINGS = {
    column: [
        *(heading + unit for heading in headings.split() for unit in ((*UNITS, "") if column in _TIMED else ("",))),
        *_ALSO.get(column, ()),
    ]
    for column, headings in HEADINGS.items()
}


@dataclass(frozen=True)
class ReadOptions:
    """`columns` gives the heading for any of PICKABLE. An empty one says that the file has no such column."""

    encoding: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    unit: str | None = None
    times: str | None = None
    decimal: str | None = None


class Question(NamedTuple):
    """What only the user can settle: which of the `answers` this `option` of ReadOptions should have."""

    option: str
    answers: tuple[str, ...]


@dataclass(slots=True)
class Layout:
    """A table's headings, and each known column's place. `units` are milliseconds per unit, where that is known.

    `absent` has the picked headings that the table lacks. `doubled` has all the places of a column whose heading is
    there more than once. With `one_tool`, no column names the tool. With `by_result`, what each tool returned stands
    in for a status.
    """

    header: list[str]
    columns: dict[str, int] = field(default_factory=dict)
    units: dict[str, float] = field(default_factory=dict)
    absent: list[str] = field(default_factory=list)
    doubled: dict[str, list[int]] = field(default_factory=dict)
    one_tool: bool = False
    by_result: bool = False
    question: Question | None = None

    @property
    def missing(self) -> tuple[str, ...]:
        has = self.columns.keys()
        needs = {
            "tool": "tool" in has or self.one_tool,
            "status": self.by_result or has & {"status", "error"} or ("sort" in has and has & {"level", "end"}),
            "duration": "duration" in has or has >= {"start", "end"},
        }
        return tuple(column for column, met in needs.items() if not met)

    @property
    def is_complete(self) -> bool:
        return not (self.missing or self.absent)

    @property
    def labels(self) -> list[str]:
        """The headings as they are picked. One that repeats is numbered, as in "status (2)"."""
        labels, seen = [], Counter[str]()
        for heading in map(str.strip, self.header):
            seen[heading] += 1
            labels.append(f"{heading} ({seen[heading]})" if heading and seen[heading] > 1 else heading)
        return labels

    def heading(self, column: str) -> str:
        return self.header[self.columns[column]].strip() if column in self.columns else ""

    def lack(self, columns: tuple[str, ...] = ()) -> Message:
        """Why the table is not complete."""
        named = [quote(label) for label in self.labels if label]
        headings = (*named[:MOST_HEADINGS_LISTED], *["…"] * (len(named) > MOST_HEADINGS_LISTED))
        if self.absent:
            return say("importing.csv.absent", column=quote(self.absent[0]), headings=headings)
        return say("importing.csv.missing", columns=columns or self.missing, headings=headings)


class UnreadTableError(InputError):
    """A refusal that picking other columns may cure."""

    def __init__(self, message: Message, layout: Layout) -> None:
        super().__init__(message)
        self.layout = layout


# Programs whose headings would mislead: JMeter's `Latency` is the time to the first byte. Each is known by having
# all of its columns.
PROGRAMS = {
    "JMeter": ReadOptions(columns={"tool": "label", "status": "success", "duration": "elapsed"}, unit="ms"),
}


def word(text: str) -> str:
    """What is left of a heading or keyword without its case, width, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def layout_of(header: list[str], options: ReadOptions) -> Layout:
    places: dict[str, list[int]] = {}
    for index, heading in enumerate(header):
        places.setdefault(word(heading) or heading.strip(), []).append(index)
    for program in PROGRAMS.values():
        if "tool" not in places and all(heading in places for heading in program.columns.values()):
            unit = options.unit or (None if "duration" in options.columns else program.unit)
            options = replace(options, columns={**program.columns, **options.columns}, unit=unit)
    layout = Layout(header, one_tool=options.columns.get("tool") == "")
    for column, heading in options.columns.items():
        exact = [place for place, label in enumerate(layout.labels) if label == heading]
        if heading and not _assign(layout, column, exact or places.get(word(heading) or heading.strip(), [])):
            layout.absent.append(heading)
    for column in (column for column in HEADINGS if column not in options.columns):
        known = (places[spelling] for spelling in _SPELLINGS[column] if spelling in places)
        _assign(layout, column, next((found for found in known if found[0] not in layout.columns.values()), []))
    if options.unit:
        layout.units["duration"] = UNITS[options.unit]
    return layout


def _assign(layout: Layout, column: str, places: list[int]) -> bool:
    if places:
        layout.columns[column] = places[0]
        # A second column of spans' details, such as `type`, changes no call.
        if len(places) > 1 and column not in ("sort", "level", "output"):
            layout.doubled[column] = places
        if column in _TIMED and (unit := _unit_in(layout.heading(column), column)):
            layout.units[column] = UNITS[unit]
    return bool(places)


def _unit_in(heading: str, column: str) -> str | None:
    """After a known heading, or as the last word of any: "status" ends in an s, and is no number of seconds."""
    known = ["time", "시간", "", *HEADINGS[column].split()]
    last = word("".join(letter if letter.isalpha() else " " for letter in heading).strip().rpartition(" ")[2])
    return next((unit for unit in UNITS if unit == last or word(heading) in [stem + unit for stem in known]), None)
