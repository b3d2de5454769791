"""This visitor's class. The visit's id, which the browser keeps, is a student's seat and a teacher's secret."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

import streamlit as st

from engine.classroom import Member, shared_classes
from engine.inputs import InputError
from engine.store import StoreError
from engine.text import Message, say

from ...markup import asset, notice
from ...persistence import persist
from ...session import t, words
from ...stored_runs import visit_id
from .waking import wake_when_changed

CODE_PARAMETER = "class"

Panel = Literal["", "invitation", "summary"]


@dataclass
class ClassVisit:
    """`member` is as last read. `invitation` is the code in a link. `panel` is what a teacher shows over the lesson."""

    member: Member | None = None
    invitation: str = ""
    panel: Panel = ""
    news: Message | None = None
    # The lessons and rounds in which a student chose not to vote.
    skipped: set[tuple[str, int]] = field(default_factory=set)
    # The classes and challenges for which this seat's pass is on record.
    passes: set[tuple[str, str]] = field(default_factory=set)


def class_visit() -> ClassVisit:
    mine: ClassVisit = st.session_state.setdefault("class-visit", ClassVisit())
    return mine


def current_member() -> Member | None:
    """Reads where the visitor's class is, and draws any news of it. The page reruns when the class changes."""
    mine = class_visit()
    before = mine.member
    try:
        mine.member = shared_classes().member(visit_id())
    except StoreError as error:
        # One who is in no class has no use for this.
        mine.news = error.problem if before else mine.news
    if before and not mine.member:
        mine.news = say("classroom.ended")
    wake_when_changed(mine.member)
    with st.container(key="class-news", gap="xxsmall"):
        if mine.member:
            _connection_notice()(key="class-connection", data=t("classroom.offline"), on_back_change=lambda: None)
        if mine.news:
            notice(words(mine.news), "warning")
    mine.news = None
    return mine.member


@contextmanager
def as_news() -> Iterator[None]:
    """For a callback: what goes wrong inside is told at the top of the page."""
    try:
        yield
    except InputError as error:
        class_visit().news = problem_of(error)


def act(action: Callable[..., object], *arguments: object) -> None:
    with as_news():
        action(*arguments)


def problem_of(error: InputError) -> Message:
    return error.problem if isinstance(error, StoreError) else error.message


def quit_class(action: Callable[[Member], None], member: Member) -> None:
    """Leave or delete, without being told that the class has ended."""
    with as_news():
        action(member)
        st.session_state["class-visit"] = ClassVisit()


def record_pass(challenge: str) -> None:
    """Called whenever a pass is drawn, so it also counts one from before joining, or that could not be stored."""
    mine = class_visit()
    if mine.member and (mine.member.code, challenge) not in mine.passes:
        try:
            shared_classes().record_pass(mine.member, challenge)
            mine.passes.add((mine.member.code, challenge))
        except InputError as error:
            notice(words(problem_of(error)), "warning")


@st.cache_resource(show_spinner=False)
def _connection_notice() -> Any:
    return st.components.v2.component("connection", js=asset("lessons/classroom/connection.js"), isolate_styles=False)


persist(
    CODE_PARAMETER,
    lambda: class_visit().invitation,
    lambda code: setattr(class_visit(), "invitation", code),
    address=("lessons",),
    storage=None,
)
persist("class-panel", lambda: class_visit().panel, lambda panel: setattr(class_visit(), "panel", panel))
