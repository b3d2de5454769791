"""The table beside a lesson's answer: what each labelled claim really reads on the two sides."""

import contextlib
from typing import NamedTuple

from ..inputs import InputError
from ..storm import Contention, make_storm
from ..text import Language, Message, catalogue, figure, render, say
from .claims import reading
from .file_format import Claim
from .lesson import Lesson, Side

MOST_VALUES = 12

# Where the words for a key's values are.
_WORDED = {"outcome": "names.outcome", "attempts.outcome": "names.row", "items.status": "lessons.value"}


class Compared(NamedTuple):
    label: Message
    left: str
    right: str


def comparison(lesson: Lesson, language: Language) -> list[Compared]:
    """A claim that cannot be read has no row; `claim_failures` says why."""
    rows = []
    for claim in lesson.file.claims:
        if claim.label:
            with contextlib.suppress(InputError):
                rows.append(Compared(claim.label.message, *(_cell(claim, side, language) for side in lesson.sides)))
    return rows


def _cell(claim: Claim, side: Side, language: Language) -> str:
    values = reading(claim, side, language)
    texts = [_text(value, claim, language) for value in values[:MOST_VALUES]] + ["…"] * (len(values) > MOST_VALUES)
    cell = " · ".join(texts) or render(say("lessons.value.nothing"), language)
    storm = make_storm(side.settings) if side.is_storm else None
    if isinstance(storm, Contention) and storm.trials > 1 and claim.read in ("calls", "duration"):
        return render(say("lessons.value.mean", value=cell, trials=storm.trials), language)
    return cell


def _text(value: object, claim: Claim, language: Language) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return f"{value:.1%}" if claim.read == "success_rate" and not claim.take else figure(value)
    return catalogue(language).get(f"{_WORDED.get(claim.read)}.{value}", str(value) or '""')
