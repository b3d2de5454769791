"""Reads the first day and the length of a leave from a question. It is a write, so nothing is guessed."""

import re
from datetime import date

from .vocabulary import vocabulary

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
        (?:(?:working|business|vacation|leave|full)\ )? (?:days?\b|일)
    | (?<![열무]) ({"|".join(_KOREAN_COUNTS)}|반차) (?!\ ?반)""",
    re.VERBOSE | re.ASCII,
)
_ABOUT_THE_BALANCE = re.compile(r"how many (?:\w+ ){0,2}days|days (?:left|remaining)|(?:my|remaining) (?:\w+ )?days")
# Once the date and the length are taken out, any of these means that they were not the whole story.
_MORE_ABOUT_TIME = re.compile(
    rf"""(?<![\w.])\d\d?(?![\d:]) | \.\d | ~
    | \b(?:days?|weeks?|months?|hours?|fortnight|weekend|half|quarter|minus|dozen|twenty|thirty|hundred)\b
    | \b(?:{"|".join(_ENGLISH_COUNTS)}|until|till|through|before|after|by|around|ending|every|each|next|tomorrow)\b
    | 까지|이전|이후|전날|전에|[후뒤]에|다음|내일|모레|매[주월일]|마다
    | 주일|주간|[한두세]\ ?[달주]|개월|시간|보름|쯤|빼고|제외
    | [이삼사오육칠팔구십]일 | {"|".join(_KOREAN_COUNTS)}""",
    re.VERBOSE | re.ASCII,
)
_PART_OF_A_DAY = re.compile(r"morning|afternoon|오전|오후")
_THE_DATE = "\N{CALENDAR}"
_A_START = re.compile(r"\b(?:from|starting|beginning|as of)\b|부터", re.ASCII)


def requested_leave(words: str) -> tuple[date, float] | None:
    """None unless there is exactly one real date, with its year, and one length. A bare date is one day."""
    dates = [match for pattern in _DATES for match in pattern.finditer(words)]
    if len(dates) != 1 or not (start := _real_date(dates[0])):
        return None
    rest = _ABOUT_THE_BALANCE.sub("", f"{words[: dates[0].start()]} {words[dates[0].end() :]}")
    if any(weekday.search(rest) for number, weekday in enumerate(_WEEKDAYS) if number != start.weekday()):
        return None
    days = _length(rest)
    if not days or _MORE_ABOUT_TIME.search(_LENGTH.sub(" ", rest)) or (days != 0.5 and _PART_OF_A_DAY.search(rest)):
        return None
    return (start, days) if _says_nothing_else(words.replace(dates[0][0], _THE_DATE)) else None


def _says_nothing_else(words: str) -> bool:
    """Whether every word is understood, from the date or the verb to the end of the sentence."""
    known, date_at = vocabulary("leave"), words.index(_THE_DATE)
    verbs = [verb.start() for verb in known["book"].finditer(words)]
    verb_at = min(verbs, key=lambda at: abs(at - date_at), default=date_at)
    first, last = sorted((verb_at, date_at))
    request = known["aside"].sub("", words[first:last] + re.split(r"[.!?](?: |$)", words[last:])[0])
    for understood in (_LENGTH, *_WEEKDAYS, known["plain"]):
        request = understood.sub(" ", request)
    return not any(map(str.isalnum, request))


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
