"""The `leave` story: read a balance, then write a request.

A request is a write, so neither its first day nor its length is guessed.
"""

import re
from datetime import date
from typing import NamedTuple

from pydantic import Field

from ..resilience import ToolError
from ..scenario import TEAMS
from ..text import Language, say
from .bundle import normal_form, sheet
from .story import Arguments, Lookup, Reading, ToolResult, built_in_story, built_in_tool
from .vocabulary import clauses, language_of, matches, table

# Who is signed in. No tool takes an employee as an argument, so no model can ask for another's record.
ASKER = "E-1041"


class LeaveRequest(Arguments):
    start: date = Field(description="The first day off, as YYYY-MM-DD.")
    days: float = Field(gt=0, le=366, multiple_of=0.5)


def get_my_leave(_: Arguments) -> ToolResult | None:
    """Get the asker's own leave balance."""
    days_left = _days_left()
    if days_left is None:
        return None
    before_write = say("story.found.balance_before", count=days_left)
    return ToolResult(say("story.found.balance", count=days_left), before_write=before_write)


def request_leave(request: LeaveRequest) -> ToolResult | None:
    """Submit a leave request for the asker. This creates a job, so call it once."""
    days_left = _days_left() or 0
    if request.days > days_left:
        raise ToolError(say("story.refused.too_few_days", days=request.days, left=days_left))
    text = say("story.found.request", count=request.days, start=request.start.isoformat())
    return ToolResult(text, about=_period(request.start, request.days))


def _period(start: date, days: float) -> frozenset[str]:
    """What a request is about, so that a live model's request for other days does not pass for the one asked for."""
    return frozenset({f"{days:g} days from {start}"})


def _days_left() -> float | None:
    for record in sheet("leave").rows:
        if record["employee"].upper() == ASKER:
            return float(record["days_granted"] - record["days_used"])
    return None


def _read(question: str, _: Language) -> Reading:
    asked = _read_leave_question(normal_form(question))
    request = Lookup(asked=False)
    if not asked.understood:
        parts = tuple(say(f"story.notice.{key}") for key in ("unplaced", "offer.leave", "own_record_only"))
        nearest = tuple(say("text.quoted", text=say(f"story.question.{key}")) for key in ("balance", "two_days"))
        parts += (say("story.notice.nearest", questions=say("text.sentences", parts=nearest)),)
        return Reading(lookups={"request_leave": request}, notice=say("text.sentences", parts=parts))

    if asked.leave:
        start, days = asked.leave
        arguments = {"start": start.isoformat(), "days": days}
        request = Lookup((arguments,), say("story.guess.request"), _period(start, days))
    elif asked.requests:
        request = Lookup(skipped=say("story.skipped.unclear_dates"))
    task = say("story.task.book_leave" if request.calls else "story.task.check_leave")
    return Reading(
        {"assistant": task}, {"get_my_leave": Lookup(({},), say("story.guess.balance")), "request_leave": request}
    )


_TOOLS = (
    built_in_tool(get_my_leave, "balance", Arguments),
    built_in_tool(request_leave, "request", LeaveRequest),
)
LEAVE = built_in_story(
    "leave", TEAMS["leave"], {tool.name: tool for tool in _TOOLS}, _read, ("balance", "two_days", "too_many_days")
)


_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)\.?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_DATES = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"(?<!\d)(?P<year>\d{4}) ?[-./년] ?(?P<month>\d\d?) ?[-./월] ?(?P<day>\d\d?)(?!\d)(?: ?일)?",
        rf"\b{_MONTH} {_DAY},? (?P<year>\d{{4}})\b",
        rf"\b{_DAY} (?:of )?{_MONTH},? (?P<year>\d{{4}})\b",
    )
]
_WEEKDAYS = [
    re.compile(rf"\b{english}day\b|\b{english[:3]}\b|{korean}요일|\({korean}\)", re.ASCII)
    for english, korean in zip(("mon", "tues", "wednes", "thurs", "fri", "satur", "sun"), "월화수목금토일", strict=True)
]

_ENGLISH_COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_KOREAN_COUNTS = ("하루", "이틀", "사흘", "나흘", "닷새", "엿새", "이레", "여드레", "아흐레", "열흘")
_COUNTS = {
    **{word: count for words in (_ENGLISH_COUNTS, _KOREAN_COUNTS) for count, word in enumerate(words, 1)},
    **{"a": 1, "the": 1, "half": 0.5, "a half": 0.5, "half a": 0.5, "반차": 0.5},
}
_LENGTH = re.compile(
    rf"""(?<![\w.,/-]) (\d{{1,3}}(?:\.5)?|half\ a|a\ half|half|a|the(?=\ day\b)|{"|".join(_ENGLISH_COUNTS)}) [ -]?
        (?:(?:working|business|vacation|leave|pto|full)\ )? (?:days?\b|일)
    | (?<![열무]) ({"|".join(_KOREAN_COUNTS)}|반차) (?!\ ?반)""",
    re.VERBOSE | re.ASCII,
)
_PART_OF_A_DAY = re.compile(r"morning|afternoon|오전|오후")
_A_START = re.compile(r"\b(?:from|starting|beginning)\b|부터", re.ASCII)
# Takes a date's place, so that the dots and commas in the date end no clause. Questions are in lower case.
_A_DATE = "\N{GREEK CAPITAL LETTER DELTA}"
# Beside one date, its weekday and one length, these leave the days in doubt.
_OTHER_TIME = re.compile(
    rf"""\d | [년일개달날열] | 월(?!차) | 반(?!차) | 주(?![세십라시실]) | 까지|다음|이번|오늘|모레|시간|며칠
    | {"|".join(_KOREAN_COUNTS)}
    | \b(?:days?|weeks?|months?|years?|hours?|fortnight|weekend|half|few|couple|{"|".join(_ENGLISH_COUNTS)}
        |eleven|twelve|\w+teen|twenty|thirty|until|till|through|before|after|by|around|onwards?|end|every|each
        |this|next|today|tomorrow|to(?!\ (?:book|request|apply|submit|file|schedule|take|use|reserve|put)))\b""",
    re.VERBOSE | re.ASCII,
)


class LeaveQuestion(NamedTuple):
    """`leave` is the first day and the length, if a request gives them beyond doubt."""

    understood: bool = False
    requests: bool = False
    leave: tuple[date, float] | None = None


def _read_leave_question(words: str) -> LeaveQuestion:
    """Every clause must ask for the balance or be part of one request. Otherwise nothing counts as asked."""
    dates = [match for pattern in _DATES for match in pattern.finditer(words)]
    for written in dates:
        words = words.replace(written[0], _A_DATE)
    parts = clauses(words)
    request = " ".join(part for part in parts if not _is("balance", part))
    if not request:
        return LeaveQuestion(understood=bool(parts))
    if not _is("request", request) or _is_only_wondering(request):
        return LeaveQuestion()
    is_clear = len(dates) == request.count(_A_DATE) == 1 and not _has_other_time(request)
    return LeaveQuestion(understood=True, requests=True, leave=_leave(dates[0], request) if is_clear else None)


def _is(kind: str, clause: str) -> bool:
    forms = [form for form in table("leave")[kind] if language_of(form) == language_of(clause)]
    return any(matches(forms, clause))


def _is_only_wondering(request: str) -> bool:
    return "?" in request and not re.search(table("leave")["asks_us"], request)


def _has_other_time(request: str) -> bool:
    for pattern in (_LENGTH, *_WEEKDAYS):
        request = pattern.sub(" ", request)
    return bool(_OTHER_TIME.search(request))


def _leave(written: re.Match[str], request: str) -> tuple[date, float] | None:
    """None unless the date is real, a weekday beside it agrees, and there is one length. A bare date is one day."""
    start, days = _real_date(written), _length(request)
    if not start or not days or (days != 0.5 and _PART_OF_A_DAY.search(request)):
        return None
    other_weekdays = (weekday for number, weekday in enumerate(_WEEKDAYS) if number != start.weekday())
    return None if any(weekday.search(request) for weekday in other_weekdays) else (start, days)


def _real_date(match: re.Match[str]) -> date | None:
    month = int(match["month"]) if match["month"].isdigit() else _MONTHS.index(match["month"][:3]) + 1
    try:
        return date(int(match["year"]), month, int(match["day"]))
    except ValueError:
        return None


def _length(words: str) -> float | None:
    lengths = list(_LENGTH.finditer(words))
    if not lengths:
        return None if _A_START.search(words) else 1
    if len(lengths) > 1:
        return None
    count = lengths[0][1] or lengths[0][2]
    days = _COUNTS.get(count) or float(count)
    # "11일" is eleven days, but also the eleventh: only "from" or "for" tells which.
    could_be_a_date = days > 1 and lengths[0][0].endswith("일") and not re.search("부터|일 ?(간|동안)", words)
    return None if could_be_a_date else days
