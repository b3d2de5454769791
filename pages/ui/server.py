"""What the pages need from the server's process, and Streamlit has no public way to give."""

import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import streamlit as st
from streamlit import runtime
from streamlit.delta_generator import DeltaGenerator
from streamlit.elements.lib.layout_utils import LayoutConfig
from streamlit.errors import StreamlitAPIException
from streamlit.proto.BidiComponent_pb2 import BidiComponent
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.scriptrunner import RerunData, get_script_run_ctx
from streamlit.runtime.scriptrunner_utils.script_requests import ScriptRequestType
from streamlit.runtime.scriptrunner_utils.script_run_context import ThreadState

POLL_SECONDS = 0.05


def wait_until(is_done: Callable[[], bool], longest: float) -> None:
    """It also ends when this visitor clicks again."""
    until = time.monotonic() + longest
    while not is_done() and time.monotonic() < until and not _has_clicked_again():
        time.sleep(POLL_SECONDS)


def _has_clicked_again() -> bool:
    """A click in a fragment does not interrupt the script, and would wait for it to end."""
    context = get_script_run_ctx(suppress_warning=True)
    return bool(context and context.script_requests and context.script_requests._state != ScriptRequestType.CONTINUE)


def app_session() -> AppSession | None:
    """This visitor's. There is none where a page is run without a server, as in tests."""
    context = get_script_run_ctx()
    session = runtime.get_instance().get_app_session(context.session_id) if context and runtime.exists() else None
    return session if isinstance(session, AppSession) else None


def expect_to_rerun(key: str) -> None:
    """For a fragment whose widgets' callbacks call `rerun_fragment(key)`. A click in it then starts with that one.

    Streamlit would start with this fragment, break off, and start anew, which adds a sixth to what the click costs.
    """
    if (session := app_session()) and (fragment := ThreadState.get().fragment_id):
        starter = vars(session).setdefault("_create_scriptrunner", _Starter(weakref.proxy(session), {}))
        starter.key_by_fragment[fragment] = key


class _Starter(NamedTuple):
    """Stands in for the method by which a session starts its script."""

    session: AppSession
    key_by_fragment: dict[str | None, str]

    def __call__(self, request: RerunData) -> None:
        if key := self.key_by_fragment.get(request.fragment_id):
            with suppress(StreamlitAPIException):  # It is not on the page.
                expected = self.session._fragment_storage.resolve_target(key)
                request = replace(request, fragment_id=None, fragment_id_queue=expected)
        AppSession._create_scriptrunner(self.session, request)


def rerun_fragment(key: str) -> None:
    """`st.rerun(key)` for a callback, unless that fragment is about to run anyway."""
    context = get_script_run_ctx()
    if context and not set(context.fragment_storage.resolve_target(key)) <= set(context.fragment_ids_this_run or ()):
        st.rerun(key)


class Place:
    """The next element's place, which a fragment elsewhere may draw again. It must be filled before its neighbour is.

    `st.empty()` would take what stood there off the screen for a moment, and a fragment of its own costs three times
    as much as the element.
    """

    def __init__(self) -> None:
        around = st._main._active_dg
        self._element = DeltaGenerator(around._root_container, around._cursor and around._cursor.lock_element(), around)

    def fill(self, draw: Callable[[], None]) -> None:
        # The element belongs to the page, or the browser would drop it when the fragment next runs without it.
        with ThreadState.scoped(fragment_id=None), self._element:
            draw()

    def html(self, body: str) -> None:
        """As `fill` with `st.html`, but only the message is made."""
        if (context := get_script_run_ctx()) and self._element._cursor:
            message = ForwardMsg()
            message.metadata.delta_path[:] = self._element._cursor.delta_path
            message.delta.new_element.html.body = body
            message.delta.new_element.width_config.use_stretch = True
            context.enqueue(message)


def one_way_component(key: str, js: str, data: bytes = b"") -> None:
    """A v2 component that never answers. Streamlit's keeps two widgets for answers, which every click pays for."""
    # The browser takes an element's `st-key-` class from the end of an id of this form.
    element = BidiComponent(id=f"$$ID-0-{key}", component_name=key, js_content=js, bytes=data, isolate_styles=True)
    st._main._enqueue("bidi_component", element, layout_config=LayoutConfig(width="stretch", height="content"))


def on_error(show: Callable[[], None]) -> None:
    """Draw this in place of a traceback, be it a page's, a fragment's or a callback's. Streamlit still logs the error.

    `st.App` takes such a handler, but app.py is a page, which `streamlit run` and other hosts start as it is.
    """

    def handle(error: Exception) -> bool:
        show()
        return True

    if (context := get_script_run_ctx()) and (session := app_session()):
        # Callbacks run before the page does, so the session must know it for the runs to come.
        context.on_script_error = session._on_script_error = handle


def browser_reported(key: str) -> bool:
    """Whether the click behind this run brought that widget's value, which proves that the browser has built it."""
    context = get_script_run_ctx()
    if context is None:
        return False
    state = context.session_state._state
    return state._get_widget_id(key) in state._new_widget_state


def nobody_clicked() -> bool:
    """Whether this run came with no widget's value at all, as when the server itself redraws a class's screens."""
    context = get_script_run_ctx()
    return context is not None and not context.session_state._state._new_widget_state
