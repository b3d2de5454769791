"""This visitor's class, and how their screen follows it, whichever copy of the app changed it.

The visit's id, which the browser keeps, is a student's seat and a teacher's secret.

A polling fragment would run a script for every seat. Here one thread asks the file about all classes at once, and an
idle seat costs nothing. Streamlit has no public way to rerun a session, so this does what its "run on save" does.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, Literal

import streamlit as st
from streamlit import runtime
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.scriptrunner_utils.script_run_context import ThreadState

from engine.classroom import Member, shared_classes
from engine.inputs import InputError
from engine.store import StoreError
from engine.text import Message, say

from ..markup import asset, notice
from ..persistence import persist
from ..server import app_session
from ..session import t, words
from ..stored_runs import visit_id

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


@cache
def _connection_notice() -> Any:
    return st.components.v2.component("connection", js=asset("lessons/connection.js"), isolate_styles=False)


persist(
    CODE_PARAMETER,
    lambda: class_visit().invitation,
    lambda code: setattr(class_visit(), "invitation", code),
    address=("lessons",),
    storage=None,
)
persist("class-panel", lambda: class_visit().panel, lambda panel: setattr(class_visit(), "panel", panel))


LOOK_EVERY_SECONDS = 0.25
# A teacher's count is redrawn less often, which leaves the processor to the votes.
COUNT_EVERY_SECONDS = 1.0


@dataclass(frozen=True)
class _Screen:
    session: AppSession
    page: str
    fragment: str | None
    member: Member
    drawn_at: float = field(default_factory=time.monotonic)

    def is_behind(self, changes: dict[str, tuple[int, int]]) -> bool:
        if self.member.code not in changes:
            return True
        moves, activity = changes[self.member.code]
        counts = self.member.is_teacher and time.monotonic() - self.drawn_at >= COUNT_EVERY_SECONDS
        return moves != self.member.moves or (counts and activity != self.member.activity)


_screens: dict[str, _Screen] = {}
_starting = threading.Lock()
# Set when the screen that was woken last has begun to draw, or needs no drawing.
_next_may_wake = threading.Event()


def wake_when_changed(member: Member | None) -> None:
    """Rerun this session, or only the fragment that calls this, once its class is no longer as `member` has it."""
    _next_may_wake.set()
    context, session = get_script_run_ctx(), app_session()
    if context is None or session is None:
        return
    if member is None:
        _screens.pop(session.id, None)
        return
    _screens[session.id] = _Screen(session, context.page_script_hash, ThreadState.get().fragment_id, member)
    with _starting:
        if _watcher.ident is None:
            _watcher.start()


def _watch() -> None:
    while runtime.exists():
        next_look = time.monotonic() + LOOK_EVERY_SECONDS
        with suppress(StoreError):
            _wake(_screens_behind(), until=next_look)
        time.sleep(max(0, next_look - time.monotonic()))


def _screens_behind() -> list[_Screen]:
    """Projectors first, then those that have waited longest."""
    screens = sorted(_screens.copy().values(), key=lambda screen: (not screen.member.is_teacher, screen.drawn_at))
    changes = shared_classes().changes({screen.member.code for screen in screens}) if screens else {}
    return [screen for screen in screens if screen.is_behind(changes) or not _is_watching(screen)]


def _wake(screens: list[_Screen], *, until: float) -> None:
    """One after another. Woken all at once they would share the processor, and each would be as late as the last."""
    for screen in screens:
        _next_may_wake.clear()
        screen.session._call_soon_on_event_loop(partial(_rerun_or_forget, screen))
        _next_may_wake.wait(LOOK_EVERY_SECONDS)
        if time.monotonic() >= until:
            return


def _is_watching(screen: _Screen) -> bool:
    """One that reconnects or comes back to the page runs its script, and so asks to be woken again."""
    session = screen.session
    return runtime.get_instance().is_active_session(session.id) and session.page_script_hash == screen.page


def _rerun_or_forget(screen: _Screen) -> None:
    """On the server's event loop. A running script is left for the next look, since a rerun could drop its click."""
    session = screen.session
    is_due = session._scriptrunner is None and _screens.get(session.id) is screen
    if is_due:
        del _screens[session.id]
    if is_due and _is_watching(screen):
        last = session._client_state
        session.request_rerun(
            ClientState(
                query_string=last.query_string,
                page_script_hash=screen.page,
                fragment_id=screen.fragment if screen.fragment and session.has_fragment(screen.fragment) else "",
                context_info=last.context_info,
                is_auto_rerun=True,
            )
        )
    else:
        _next_may_wake.set()


_watcher = threading.Thread(target=_watch, name="classes", daemon=True)
