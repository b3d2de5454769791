"""Keeps a visitor's work in their address and their browser's storage, so that the server may forget it.

The session is the truth. `save` hands its values to persistence.js, which writes the address and the storage.
`restore` reads the address when a session starts and after Back or Forward, and the storage once the browser has sent
it. A first visit has nothing stored, so it costs no second run of the script.
"""

import contextlib
import hashlib
import json
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar
from urllib.parse import parse_qsl
from weakref import WeakValueDictionary

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from engine.inputs import MAX_TOKEN_LENGTH, InputError
from engine.text import Message, say

Page = Literal["playground", "lessons", "lab", "storm", "traces"]
Storage = Literal["tab", "browser"]


@dataclass(frozen=True)
class Persisted:
    dump: Callable[[], str]
    load: Callable[[str], object]
    address: tuple[Page, ...]
    storage: Storage | None


PERSISTED: dict[str, Persisted] = {}


def _listed() -> dict[str, Persisted]:
    """A copy to loop over: another visitor's thread may be importing a module that adds to the list."""
    return PERSISTED.copy()


def persist(
    name: str,
    dump: Callable[[], str],
    load: Callable[[str], object],
    *,
    address: tuple[Page, ...] = (),
    storage: Storage | None = "tab",
) -> None:
    """Have a piece of the visitor's state saved after every click, and restored in a new session.

    `dump` gives the state as masked text, with "" for the default. `load` takes such text, "" too, and raises
    InputError or ValueError if it cannot. Values are loaded in the order in which they were listed.

    On the pages in `address` the text is the parameter `name`, and Back and Forward step through its changes.
    The "tab" storage ends with the tab, and "browser" is shared by all tabs and lasts. With no storage, the value
    goes back to its default when the visitor comes to the page anew.
    """
    PERSISTED[name] = Persisted(dump, load, address, storage)


T = TypeVar("T")


def persist_in_memory(name: str, new: Callable[[], T], take_over: Callable[[T], None]) -> Callable[[], T]:
    """For what cannot go to the browser, such as an upload or a running thread. Returns the getter of the value.

    After a reload, `take_over` is given the earlier session's value, for the two minutes that Streamlit keeps a
    disconnected session. This keeps no value alive itself.
    """
    by_token: WeakValueDictionary[str, T] = WeakValueDictionary()

    def entry() -> tuple[str, T]:
        found: tuple[str, T] | None = st.session_state.get(name)
        if found is None:
            token, value = found = st.session_state[name] = secrets.token_hex(16), new()
            by_token[token] = value
        return found

    def load(token: str) -> None:
        if earlier := by_token.get(token):
            take_over(earlier)

    persist(name, lambda: entry()[0], load)
    return lambda: entry()[1]


# Text that is too long for an address stays in the tab's storage, and the address holds this and its digest.
REFERENCE = "tab."
LONG_TEXTS_KEPT = 10
FIRST_KEY = "persistence"


@dataclass
class _Exchange:
    """This session's dealings with the browser."""

    session: str = field(default_factory=lambda: secrets.token_hex(8))
    page: Page | None = None
    has_heard: bool = False
    # Counts the times that the page followed the address. Those make no new entry in the history.
    followed: int = 0
    serial: int = 0
    sent: dict[str, str] = field(default_factory=dict)
    # Stored text waits here until the module that persists it has been imported.
    unloaded: dict[str, str] = field(default_factory=dict)
    long_texts: dict[str, str] = field(default_factory=dict)
    awaits_long_text: bool = False


def restore(page: Page) -> Message | None:
    """Call it before anything is drawn. Returns what is wrong with the address, if anything."""
    exchange, context = _exchange(), get_script_run_ctx()
    report = None if exchange.has_heard else (st.session_state.get(FIRST_KEY) or {}).get("stored")
    address: dict[str, str] | None = None
    if report:
        exchange.unloaded, exchange.long_texts = report["values"], report["long"] | exchange.long_texts
        # After a restart, Streamlit still gives the address that the tab was opened with.
        address = _absent(page, stored_too=False) | dict(parse_qsl(report["query"]))
    elif context and context.is_history_navigation:
        address = _absent(page, stored_too=True) | st.query_params.to_dict()
    elif exchange.page != page:
        address = _absent(page, stored_too=False) | st.query_params.to_dict()
    # A copy, since a script that a second click has cut short may still be doing the same.
    unloaded = exchange.unloaded.copy()
    for name in [name for name in _listed() if name in unloaded]:
        # What an earlier release stored may no longer be valid, and nobody asked for it.
        with contextlib.suppress(InputError, ValueError):
            _load(name, unloaded[name])
        exchange.unloaded.pop(name, None)
    problem = None if address is None else _follow(address)
    # Last, so that a script that a click cuts short begins again.
    exchange.page, exchange.has_heard = page, exchange.has_heard or bool(report)
    if exchange.awaits_long_text and exchange.has_heard:
        exchange.awaits_long_text, problem = False, say("share.link_in_other_tab")
    return problem


def save(key: str = FIRST_KEY) -> None:
    """Hand the browser every value. A later call in the same script needs a key, and sends them only if one changed."""
    exchange = _exchange()
    values = {name: _shortened(name, value.dump()) for name, value in _listed().items()}
    if key != FIRST_KEY and values == exchange.sent:
        return
    exchange.sent = values
    exchange.serial += 1
    data = {
        "session": exchange.session,
        "serial": exchange.serial,
        "followed": exchange.followed,
        "heard": exchange.has_heard,
        "asking": exchange.awaits_long_text,
        "listening": key == FIRST_KEY,
        "long": {text: exchange.long_texts[text] for text in values.values() if text in exchange.long_texts},
        "address": {
            name: text if exchange.page in PERSISTED[name].address else ""
            for name, text in values.items()
            if PERSISTED[name].address
        },
    }
    for storage in ("tab", "browser"):
        data[storage] = {name: text for name, text in values.items() if PERSISTED[name].storage == storage}
    # As text, because Streamlit would search a dict for data frames.
    _component()(key=key, data=json.dumps(data), on_stored_change=lambda: None)


def _absent(page: Page, *, stored_too: bool) -> dict[str, str]:
    """What a parameter that is missing stands for. In the history every address is whole, so there it is a default."""
    return {
        name: "" for name, value in _listed().items() if page in value.address and (stored_too or not value.storage)
    }


def _follow(address: Mapping[str, str]) -> Message | None:
    problem = None
    for name in [name for name, value in _listed().items() if value.address and name in address]:
        try:
            _load(name, address[name].strip())
        except InputError as error:
            problem = error.message
        except (ValueError, RecursionError):
            problem = say("share.link_damaged")
    _exchange().followed += 1
    return problem


def _load(name: str, text: str) -> None:
    exchange, value = _exchange(), PERSISTED[name]
    if value.address and text.startswith(REFERENCE):
        exchange.awaits_long_text = text not in exchange.long_texts
        if exchange.awaits_long_text:
            return
        text = exchange.long_texts[text]
    elif value.address and len(text) > MAX_TOKEN_LENGTH:
        raise InputError(say("share.link_too_long"))
    if text != value.dump():
        value.load(text)


def _shortened(name: str, text: str) -> str:
    if len(text) <= MAX_TOKEN_LENGTH or not PERSISTED[name].address:
        return text
    exchange, reference = _exchange(), REFERENCE + hashlib.sha256(text.encode()).hexdigest()[:16]
    exchange.long_texts.pop(reference, None)
    exchange.long_texts = dict([*exchange.long_texts.items(), (reference, text)][-LONG_TEXTS_KEPT:])
    return reference


def _exchange() -> _Exchange:
    if "browser-exchange" not in st.session_state:
        st.session_state["browser-exchange"] = _Exchange()
    exchange: _Exchange = st.session_state["browser-exchange"]
    return exchange


@cache
def _component() -> Any:
    return st.components.v2.component("persistence", js=Path(__file__).with_suffix(".js").read_text("utf-8"))
