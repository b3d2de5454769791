"""The list of challenges and exercises, and one challenge with its verdict."""

import streamlit as st

from engine.agent import Agent
from engine.exercises import EXERCISES
from engine.inputs import InputError
from engine.lessons import CHALLENGE_LIST, Course
from engine.lessons.challenges import Challenge, Picks
from engine.scenario import ScenarioTrace

from ...markup import caption, notice
from ...player import play_trace
from ...session import language, t, words
from ...stored_runs import store_run, trace_link
from ...storm import storm_lesson_side
from ..text import run_script, show
from .controls import JUST_TRIED, show_controls
from .host import Host
from .tries import forget_tries, tries_at, verdict_on


def is_about_challenges(course: Course, name: str) -> bool:
    return name not in course.lessons and (name == CHALLENGE_LIST or name in course.challenges)


def show_challenges(course: Course, name: str, host: Host) -> None:
    """`name` is a challenge's id, or that of the list."""
    run_script("to_top.js", again_for=name)
    if name == CHALLENGE_LIST:
        with st.container(key="challenge-list"):
            _list(course, host)
    else:
        with st.container(key="challenge-open"):
            _challenge(course, course.challenges[name], host)
    for challenge in course.challenges.values():
        if tries_at(challenge).has_passed:
            host.note_pass(challenge.id)


def _list(course: Course, host: Host) -> None:
    show("challenges/list")
    with st.container(key="challenge-cards"):
        for number, challenge in enumerate(course.challenges.values(), 1):
            with st.container(key=f"challenge-card-{number}", gap="xxsmall"):
                label, key = t("challenges.number", number=number), f"challenge-begin-{number}"
                st.button(label, key=key, type="tertiary", on_click=host.open, args=(challenge.id,))
                has_passed = tries_at(challenge).has_passed
                show("challenges/card", file=challenge.file, has_passed=has_passed, count=host.count(challenge))
    show("challenges/exercises", exercises=EXERCISES.values())
    first, flag = next(iter(EXERCISES)), " --lang ko" * (language() == "ko")
    commands = (f"exercise {first}", f"exercise {first} {EXERCISES[first].file_name}")
    st.code("\n".join(f"resilience-playground {each}{flag}" for each in commands), language=None, wrap_lines=True)
    caption(t("exercises.page.install"))


def _challenge(course: Course, challenge: Challenge, host: Host) -> None:
    tries, names = tries_at(challenge), list(course.challenges)
    number = names.index(challenge.id) + 1
    brief, controls = st.columns(2, gap="large")
    with brief:
        show(
            "challenges/brief",
            challenge=challenge,
            number=number,
            has_passed=tries.has_passed,
            count=host.count(challenge),
        )
    with controls:
        show_controls(challenge)
    with st.container(key="challenge-result"):
        try:
            if tries.tried:
                _result(challenge, tries.tried)
        except InputError as error:
            notice(words(error.message), "error")
        if tried_at := st.session_state.pop(JUST_TRIED, None):
            run_script("challenges/to_verdict.js", again_for=str(tried_at))
    with st.container(horizontal=True, vertical_alignment="center"):
        if host.open and tries.has_passed and number < len(names):
            label = t("challenges.next")
            st.button(label, key="challenge-next", type="primary", on_click=host.open, args=(names[number],))
        if host.open:
            st.button(t("challenges.all"), key="challenge-all", on_click=host.open, args=(CHALLENGE_LIST,))
        if tries.tried or tries.hints:
            label = t("challenges.again")
            st.button(label, key="challenge-again", type="tertiary", on_click=forget_tries, args=(challenge.id,))


def _result(challenge: Challenge, picks: Picks) -> None:
    verdict = verdict_on(challenge, picks)
    show("challenges/verdict", challenge=challenge, verdict=verdict, picks=challenge.describe(picks))
    if verdict.shown_seed is None:
        return
    if challenge.is_storm:
        storm_lesson_side(challenge.settings(picks, verdict.shown_seed), "challenge")
    else:
        trace = _run_of(challenge, picks, verdict.shown_seed)
        play_trace("challenge", trace, link=trace_link(trace))


def _run_of(challenge: Challenge, picks: Picks, seed: int) -> ScenarioTrace:
    """The same one at each rerun, so that it does not start playing again."""
    wanted = (challenge, picks, language())
    made_for, trace = st.session_state.get("challenge-run", (None, None))
    if made_for != wanted:
        trace = Agent(challenge.scenario(picks, language())).run(seed)
        store_run(trace)
        st.session_state["challenge-run"] = wanted, trace
    assert isinstance(trace, ScenarioTrace)
    return trace
