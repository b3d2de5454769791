"""Figures that an agent adds by itself, such as the time taken or the opening hours. They are no tool's result."""

import re
from datetime import date

from ...agent import unsupported_figures, values_in

_HOUR = r"\d\d?(?::\d\d)? ?(?:[ap]\.?m\b\.?|시(?!간))?"
# An agent's own, unless a service gave the fault-free answer one of the same kind.
_KINDS = (
    re.compile(r"\d[\d,.]* ?(?:(?:ms|s|secs?|seconds?)\b|초)"),
    re.compile(rf"(?<!\d)(?:{_HOUR} ?(?:[-–~]|to|부터) ?(?:오후 )?)?\d\d?(?::\d\d| ?[ap]\.?m\b|시(?!간))", re.I),
)
_TALLY = re.compile(r"(?<![\d.,])\d (?:out )?of \d(?![\d.,]\d|\d| stars?)|(?<![\d.,])\d[개건] 중 \d[개건]")
_ID = re.compile(r"(?:\b(?:ticket|ref|reference|id|number)|#|번호)\W{1,3}[\w-]*\d[\w-]*", re.IGNORECASE)


def without_own_figures(answer: str, usual: str, given: list[str]) -> str:
    """`usual` is the fault-free answer, and `given` what the asker and the services said."""

    def is_given(text: str) -> bool:
        return any(values_in(text)) and not unsupported_figures(text, given)

    own = [kind for kind in _KINDS if not any(map(is_given, kind.findall(usual)))]
    draws_ids = not all(map(is_given, _ID.findall(usual)))
    for pattern in (_today(), _TALLY, *own, *[_ID] * draws_ids):
        answer = pattern.sub("#", answer)
    return answer


def _today() -> re.Pattern[str]:
    today = date.today()
    return re.compile(rf"{today.year}[-./년] ?0?{today.month}[-./월] ?0?{today.day}(?!\d)")
