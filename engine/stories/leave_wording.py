"""Reads the first day and the length of a leave from a question. It is a write, so nothing is guessed."""

import re
from datetime import date

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_DATES = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"(?<!\d)(?P<year>\d{4}) ?[-./년] ?(?P<month>\d\d?) ?[-./월] ?(?P<day>\d\d?)(?!\d)(?: ?일)?",
        rf"\b{_MONTH} {_DAY},? (?P<year>\d{{4}})\b",
        rf"\b{_DAY} (?:of )?{_MONTH},? (?P<year>\d{{4}})\b",
    )
]
_ENGLISH_COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_KOREAN_COUNTS = ("하루", "이틀", "사흘", "나흘", "닷새", "엿새", "이레", "여드레", "아흐레", "열흘")
_COUNTS = {
    **{word: count for words in (_ENGLISH_COUNTS, _KOREAN_COUNTS) for count, word in enumerate(words, 1)},
    **{"a": 1, "half": 0.5, "half a": 0.5, "반차": 0.5},
}
_LENGTH = re.compile(
    rf"\b(\d{{1,3}}(?:\.5)?|half a|half|a|{'|'.join(_ENGLISH_COUNTS)})[ -]?(?:(?:working |business )?days?\b|일)"
    rf"|({'|'.join(_KOREAN_COUNTS)}|반차)",
    re.ASCII,
)
# Signs of a range, a second date, or a length that the pattern above cannot count.
_UNCLEAR = re.compile(
    r"\buntil\b|\bthrough\b|\btill\b|\bweeks?\b|\bmonths?\b|\band a half|\bminus\b|\b(?:twenty|thirty|hundred)\b"
    r"|까지|주일|주간|개월|\d ?[주월]|[ ~]-\d|~|\d\.(?!5\b)\d",
    re.ASCII,
)


def requested_leave(words: str) -> tuple[date, float] | None:
    """None unless there is exactly one real date, with its year, and one length. A bare date is one day."""
    dates = [match for pattern in _DATES for match in pattern.finditer(words)]
    if len(dates) != 1:
        return None
    (match,) = dates
    before, after = words[: match.start()], words[match.end() :]
    rest = f"{before} {after}"
    spoken = {number or word for number, word in _LENGTH.findall(rest)}
    lengths = {_COUNTS.get(count) or float(count) for count in spoken}
    open_ended = not lengths and (before.endswith("from ") or after.startswith("부터") or "days off" in rest)
    continued = re.match(r"(?: ?[-,]| to| and) ?\d+(?!\d| ?(?:day|일))", after)
    if len(lengths) > 1 or 0 in lengths or open_ended or continued or _UNCLEAR.search(rest):
        return None
    month = int(match["month"]) if match["month"].isdigit() else _MONTHS.index(match["month"]) + 1
    try:
        return date(int(match["year"]), month, int(match["day"])), lengths.pop() if lengths else 1
    except ValueError:
        return None
