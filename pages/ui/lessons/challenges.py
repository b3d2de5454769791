"""Challenges: the list of them with the way to the exercises, and one to try.

Each visitor has their own tries, and all share the verdicts. The controls are a form, so the server does nothing until
a button is pressed.
"""

import contextlib
import json
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import streamlit as st

from engine.exercises import EXERCISES
from engine.inputs import InputError
from engine.lab import Job
from engine.lessons import CHALLENGE_LIST, OFF, Challenge, Control, Course, Judgement, Picks, course, judge

from ..markup import caption, notice
from ..persistence import persist
from ..player import example_run, play_trace
from ..session import language, t, words
from ..storm import storm_lesson_side
from ..widgets import key_at
from .steps import run_script, show


@dataclass(frozen=True)
class Host:
    """With no `open`, the visitor stays where the teacher is. Only a teacher has `passes`, by challenge."""

    open: Callable[[str], None] | None
    note_pass: Callable[[str], None] = lambda _: None
    passes: Mapping[str, int] | None = None
    students: int = 0

    def count(self, challenge: Challenge) -> str:
        if self.passes is None:
            return ""
        passed = self.passes.get(challenge.id, 0)
        # One who passed and left is still counted.
        return t("challenges.passes", passed=passed, students=max(self.students, passed))


KEPT_VERDICTS = 4_096
JUST_TRIED = "challenge-tried-at"


@dataclass
class Tries:
    """`picks` is where the controls stand, and `tried` where they stood at the last try."""

    digest: str
    picks: Picks
    tried: Picks | None = None
    hints: int = 0
    has_passed: bool = False


def _tries_at(challenge: Challenge) -> Tries:
    """A challenge whose rules were edited starts again."""
    kept = _kept()
    if challenge.id not in kept or kept[challenge.id].digest != challenge.digest:
        kept[challenge.id] = Tries(challenge.digest, challenge.start)
    return kept[challenge.id]


def forget_tries(*names: str) -> None:
    for name in names:
        _kept().pop(name, None)


def _verdict_on(challenge: Challenge, picks: Picks) -> Judgement:
    """Raises InputError."""
    return _shared_verdict(challenge.digest, picks, challenge)


@st.cache_resource(max_entries=KEPT_VERDICTS, show_spinner=False)
def _shared_verdict(digest: str, picks: Picks, _challenge: Challenge) -> Judgement:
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


def is_about_challenges(course: Course, name: str) -> bool:
    return name not in course.lessons and (name == CHALLENGE_LIST or name in course.challenges)


def show_challenges(course: Course, name: str, host: Host) -> None:
    """`name` is a challenge's id, or that of the list."""
    run_script("new_step.js", again_for=name)
    if name == CHALLENGE_LIST:
        with st.container(key="challenge-list"):
            _list(course, host)
    else:
        with st.container(key="challenge-open"):
            _challenge(course, course.challenges[name], host)
    for challenge in course.challenges.values():
        if _tries_at(challenge).has_passed:
            host.note_pass(challenge.id)


def _list(course: Course, host: Host) -> None:
    show("challenges.html#list")
    with st.container(key="challenge-cards"):
        for number, challenge in enumerate(course.challenges.values(), 1):
            with st.container(key=f"challenge-card-{number}", gap="xxsmall"):
                label, key = t("challenges.number", number=number), f"challenge-begin-{number}"
                st.button(label, key=key, type="tertiary", on_click=host.open, args=(challenge.id,))
                has_passed = _tries_at(challenge).has_passed
                show("challenges.html#card", file=challenge.file, has_passed=has_passed, count=host.count(challenge))
    show("challenges.html#exercises", exercises=EXERCISES.values())
    first, flag = next(iter(EXERCISES)), " --lang ko" * (language() == "ko")
    commands = (f"exercise {first}", f"exercise {first} {EXERCISES[first].file_name}")
    st.code("\n".join(f"resilience-playground {each}{flag}" for each in commands), language=None, wrap_lines=True)
    caption(t("exercises.page.install"))


def _challenge(course: Course, challenge: Challenge, host: Host) -> None:
    tries, names = _tries_at(challenge), list(course.challenges)
    number = names.index(challenge.id) + 1
    brief, controls = st.columns(2, gap="large")
    with brief:
        show(
            "challenges.html#brief",
            challenge=challenge,
            number=number,
            has_passed=tries.has_passed,
            count=host.count(challenge),
        )
    with controls:
        _show_controls(challenge)
    with st.container(key="challenge-result"):
        try:
            if tries.tried:
                _result(challenge, tries.tried)
        except InputError as error:
            notice(words(error.message), "error")
        if tried_at := st.session_state.pop(JUST_TRIED, None):
            run_script("to_verdict.js", again_for=str(tried_at))
    with st.container(horizontal=True, vertical_alignment="center"):
        if host.open and tries.has_passed and number < len(names):
            label = t("challenges.next")
            st.button(
                label, key=key_at("challenge-next", number), type="primary", on_click=host.open, args=(names[number],)
            )
        if host.open:
            st.button(t("challenges.all"), key="challenge-all", on_click=host.open, args=(CHALLENGE_LIST,))
        if tries.tried or tries.hints:
            label = t("challenges.again")
            st.button(label, key="challenge-again", type="tertiary", on_click=forget_tries, args=(challenge.id,))


def _result(challenge: Challenge, picks: Picks) -> None:
    verdict = _verdict_on(challenge, picks)
    show("challenges.html#verdict", challenge=challenge, verdict=verdict, picks=challenge.describe(picks))
    if verdict.shown_seed is None:
        return
    if challenge.is_storm:
        storm_lesson_side(challenge.settings(picks, verdict.shown_seed), "challenge")
    else:
        scenario = challenge.scenario(picks, language()).changed({("seed",): verdict.shown_seed})
        with st.container():
            play_trace("challenge", example_run(scenario), is_example=True)


def _show_controls(challenge: Challenge) -> None:
    tries, file = _tries_at(challenge), challenge.file
    # New keys for new picks, or the widgets would ignore those that a reload brings back.
    keys = [
        f"challenge-control-{index}-{challenge.digest}-{language()}-{''.join(map(str, tries.picks))}"
        for index in range(len(file.controls))
    ]
    with st.form("challenge-form"), st.container(gap="xsmall"):
        for control, position, key in zip(file.controls, tries.picks, keys, strict=True):
            with st.container(gap="xxsmall"):
                _control(control, position, key)
        with st.container(horizontal=True, key="challenge-buttons"):
            arguments = (challenge, keys)
            st.form_submit_button(
                t("challenges.try"), key="challenge-try", type="primary", on_click=_try, args=arguments
            )
            if file.hints:
                left = len(file.hints) - tries.hints
                label = t("challenges.hint", left=left) if left > 0 else t("challenges.no_hints")
                st.form_submit_button(
                    label, key=key_at("challenge-hint", tries.hints), disabled=left <= 0, on_click=_hint, args=arguments
                )
    if tries.hints:
        show("challenges.html#hints", hints=file.hints[: tries.hints])


def _control(control: Control, position: int, key: str) -> None:
    label, names = words(control.label.message), [words(control.name(each)) for each in range(len(control.values))]
    show("challenges.html#label", label=control.label)
    options, name = range(len(names)), names.__getitem__
    # A button's label is Markdown, so a teacher's own words go in a select box.
    if control.names or any(isinstance(value, str) and value != OFF for value in control.values):
        st.selectbox(label, options, position, name, key, label_visibility="collapsed", filter_mode=None)
    else:
        st.segmented_control(
            label, options, default=position, format_func=name, key=key, required=True, label_visibility="collapsed"
        )


def _picks(challenge: Challenge, keys: list[str]) -> Picks:
    # A quick second press comes with the keys of controls that are no longer drawn.
    return tuple(st.session_state.get(key, old) for key, old in zip(keys, _tries_at(challenge).picks, strict=True))


def _try(challenge: Challenge, keys: list[str]) -> None:
    tries, picks = _tries_at(challenge), _picks(challenge, keys)
    passed = False
    with contextlib.suppress(InputError):  # It is told where the verdict would be.
        passed = _verdict_on(challenge, picks).passed
    tries.picks, tries.tried, tries.has_passed = picks, picks, tries.has_passed or passed
    st.session_state[JUST_TRIED] = time.time()


def _hint(challenge: Challenge, keys: list[str]) -> None:
    tries = _tries_at(challenge)
    tries.picks, tries.hints = _picks(challenge, keys), tries.hints + 1
