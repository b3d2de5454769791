"""Masks keys, passwords, tokens, resident registration numbers and card numbers. Dates and prices stay.

Korean attaches particles straight to a word ("1234567입니다"), so `\\b` is no use here: every pattern says
itself which neighbours it rules out.
"""

import dataclasses
import re
from functools import lru_cache
from typing import Any, TypeVar, cast

from ..locales import Message

T = TypeVar("T")

MASK = "[masked]"

_LABEL = r"""(?:
    pass(?:word|wd|phrase|code) | (?<![a-z])(?:pwd?|pin) | secret | token | credentials? | authorization | cookie
    | (?:api|access|secret|private|auth|license)[ _-]?(?:key|키) | (?<=[?&])key
    | 비밀\s?번호 | 비번 | 암호 | 패스워드 | 토큰 | 시크릿 | (?:인증|비밀|액세스|접근|시크릿)\s?키
)"""
_QUOTED = r""" "[^"\n]{1,200}" | '[^'\n]{1,200}' | “[^”\n]{1,200}” | ‘[^’\n]{1,200}’ """
_UP_TO_SPACE = r"""[^\s"']*[^\s"',;.?)}]"""
_STATE = "wrong|incorrect|invalid|expired|required|missing|empty|not|too|still|the|an?|in|being|valid|correct"
_DATE_OR_PRICE = r"\d{4}[-./]\d\d?[-./]\d\d?|\d{1,3}(?:,\d{3})+|[\d.]+\s?(?:원|won|개|자|회|번|일|분|초|시간|년|월)"
_DASH = r"\-‐‑‒–—−－"

# Each pattern keeps its `keep` group and masks the rest of its match.
_SECRETS = [
    re.compile(pattern, re.VERBOSE | re.IGNORECASE)
    for pattern in (
        r"(?P<keep>)-----BEGIN[A-Z ]*PRIVATE\ KEY-----[\s\S]*?(?:-----END[A-Z ]*-----|\Z)",
        r"(?P<keep>://[^\s/:@]{0,100}:) [^\s/]{1,200}(?=@)",
        r"(?P<keep>(?<![a-z])bearer\s) (?=[a-z]{0,40}[\d._-][a-z\d]|[a-z]{16})[a-z\d._~+/=-]{6,}",
        r"""(?P<keep>)(?<![a-z\d])(?-i:
            (?:sk|pk|rk)[-_](?=[A-Za-z_-]{0,40}[\dA-Z]|[a-z-]{20})[A-Za-z\d_-]{8,}
            | (?:gh[pousr]|hf|gsk|npm)_[A-Za-z\d]{16,}
            | (?:github_pat_|glpat-|xox[a-z]-|xai-|tvly-|AIza|ya29\.)[A-Za-z\d_-]{10,} | A[KS]IA[A-Z\d]{16}
            | eyJ[A-Za-z\d_-]{5,2000}\.[A-Za-z\d_-]+\.[A-Za-z\d_-]*
        )""",
        # After "password:" or "password is", anything is taken for the secret.
        rf"""(?P<keep>{_LABEL}\\?["']?(?:[은는]?\s{{0,9}}[:=：]\s{{0,9}}|\ (?:is|was):?\ (?!(?:{_STATE})\b)))
            (?:(?:bearer|basic)\ )? (?:{_QUOTED}|\\?["']?{_UP_TO_SPACE})""",
        # After a bare label or a particle, only what does not look like an ordinary word.
        rf"""(?P<keep>{_LABEL}(?:[은는이가을를]\s?|\s)) (?!{_DATE_OR_PRICE})
            (?:{_QUOTED}|(?=\S{{0,40}}?(?:\d|[!@\#$%^&*_]\S))(?=\S{{4}})[가-힣]{{0,10}}[!-~]*[a-z\d!@\#$%^&*=])""",
        rf"(?P<keep>{_LABEL}[은는이가]\s?) (?=[a-z])[!-~]{{3,}}[a-z\d!@\#$%^&*=]",
        rf"""(?P<keep>)(?<!\d)(?<!\d\.) \d\d(?:[0０][^\D0０]|[1１][0-2０-２])[0-3０-３]\d
            (?:\s?[{_DASH}]\s?|\s?) [1-8１-８]\d{{6}}(?!\d)""",
        rf"""(?P<keep>(?:card|카드|주민(?:등록)?)\s?(?:number|no\.?|번호)?(?:\ is|[은는:=])?\s?)
            (?!{_DATE_OR_PRICE})\d(?:[ {_DASH}]?\d){{12,15}}(?!\d)(?![{_DASH}]\d)""",
    )
]
_CARD = re.compile(
    rf"""(?<!\d)(?<!\d\.)(?=(?P<number>
        \d{{4}}(?P<gap>\s?[{_DASH}.]\s?|\s{{1,2}})(?:\d{{4}}(?P=gap)\d{{4}}(?P=gap)\d{{3,4}}|\d{{6}}(?P=gap)\d{{4,5}})
        | \d{{13,19}}
    )(?!\d))""",
    re.VERBOSE,
)
_SECRET_NAME = re.compile(rf"{_LABEL}\s*$", re.VERBOSE | re.IGNORECASE)
_MAY_HOLD_SECRET = re.compile(
    rf"{_LABEL}|\d{{4}}|://|bearer|-----BEGIN|[a-z][-_.][a-z\d]|AIza|A[KS]IA|eyJ|ya29|card|카드|주민",
    re.VERBOSE | re.IGNORECASE,
)
_LONGEST_CACHED = 400


def redact(value: T) -> T:
    """A masked copy of a text, a message, or any nesting of dataclasses, dicts, lists and tuples."""
    return cast("T", _redact(value))


def _redact(value: Any) -> Any:
    kind = type(value)
    if kind is str:
        return _redact_short_text(value) if len(value) <= _LONGEST_CACHED else _redact_text(value)
    if kind is Message:
        if not value.values:
            return value
        return Message(value.key, {gap: _redact(entry) for gap, entry in value.values.items()})
    if value is None or kind is float or kind is bool:
        return value
    if kind is int:
        # JSON lets a card number travel without its quotes.
        return value if abs(value) < 10**12 or MASK not in _redact_text(str(value)) else MASK
    if isinstance(value, dict):
        return {_redact(name): MASK if _names_secret(name) else _redact(entry) for name, entry in value.items()}
    if kind is list or kind is tuple:
        return kind([_redact(entry) for entry in value])
    if dataclasses.is_dataclass(kind):
        return kind(*[_redact(getattr(value, name)) for name in value.__match_args__])
    return _redact_text(value) if isinstance(value, str) else value


@lru_cache(maxsize=1024)
def _names_secret(name: object) -> bool:
    return isinstance(name, str) and _SECRET_NAME.search(name) is not None


def _redact_text(text: str) -> str:
    if not _MAY_HOLD_SECRET.search(text):
        return text
    text = _mask_cards(text)
    for pattern in _SECRETS:
        text = pattern.sub(rf"\g<keep>{MASK}", text)
    return text


_redact_short_text = lru_cache(maxsize=4096)(_redact_text)


def _mask_cards(text: str) -> str:
    # Candidates may overlap: a year just before a card number makes a false one that starts too early.
    kept, position = [], 0
    for match in _CARD.finditer(text):
        start, end = match.span("number")
        if _is_card(match["number"], match["gap"]):
            if start >= position:
                kept += [text[position:start], MASK]
            position = end
    return "".join([*kept, text[position:]])


def _is_card(number: str, gap: str | None) -> bool:
    digits = [int(digit) for digit in re.findall(r"\d", number)]
    if gap:
        # Grouped like a card, it is one even with a typing error, unless it is a list of years or round prices.
        return not all(re.fullmatch(r"(19|20)\d\d|\d+00", group) for group in re.findall(r"\d+", number))
    checksum = sum(digits[-1::-2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])
    # No card starts with 0 or 1, and timestamps do.
    return digits[0] > 1 and checksum % 10 == 0
