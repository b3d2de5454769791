"""How far this visitor has come with each challenge, and the verdicts, which all visitors share."""

import json
from dataclasses import dataclass
from functools import partial

import streamlit as st

from engine.lab import Job
from engine.lessons import course
from engine.lessons.challenges import Challenge, Picks, Verdict, judge

from ...persistence import persist

KEPT_VERDICTS = 4_096


@dataclass
class Tries:
    """`picks` is where the controls stand, and `tried` where they stood at the last try."""

    digest: str
    picks: Picks
    tried: Picks | None = None
    hints: int = 0
    has_passed: bool = False


def tries_at(challenge: Challenge) -> Tries:
    """A challenge whose rules were edited starts again."""
    kept = _kept()
    if challenge.id not in kept or kept[challenge.id].digest != challenge.digest:
        kept[challenge.id] = Tries(challenge.digest, challenge.start)
    return kept[challenge.id]


def forget_tries(*names: str) -> None:
    for name in names:
        _kept().pop(name, None)


def verdict_on(challenge: Challenge, picks: Picks) -> Verdict:
    """Raises InputError."""
    return _shared_verdict(challenge.digest, picks, challenge)


@st.cache_resource(max_entries=KEPT_VERDICTS, show_spinner=False)
def _shared_verdict(digest: str, picks: Picks, _challenge: Challenge) -> Verdict:
    """Of a class that tries the same picks at once, one works it out and the others wait."""
    return Job(partial(judge, _challenge, picks)).future.result()


def _kept() -> dict[str, Tries]:
    kept: dict[str, Tries] = st.session_state.setdefault("challenge-tries", {})
    return kept


def _dump() -> str:
    begun = {name: vars(tries) for name, tries in _kept().items() if tries.tried or tries.hints}
    return json.dumps(begun) if begun else ""


def _load(text: str) -> None:
    challenges = course().challenges
    for name, stored in json.loads(text or "{}").items():
        if name in challenges and stored["digest"] == challenges[name].digest:
            picks = {key: stored[key] and tuple(stored[key]) for key in ("picks", "tried")}
            _kept()[name] = Tries(**stored | picks)


persist("challenges", _dump, _load)
