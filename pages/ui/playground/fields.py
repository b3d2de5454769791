"""Inputs for single settings of the scenario. Limits are the engine's, and so are the messages about them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from engine.inputs import as_typed
from engine.scenario import MAX_ATTEMPTS, Path

from .. import session
from ..session import t
from ..widgets import mirror, mirror_choice


@dataclass(frozen=True)
class Fields:
    """The inputs for one table. `key` starts each widget's key, since a tool's name may be any text."""

    key: str
    path: Path = ()

    def under(self, table: str) -> "Fields":
        return Fields(f"{self.key}-{table}", (*self.path, table))

    def set(self, name: str, value: object, inherited: object = None) -> None:
        """A value equal to the `inherited` one is left unsaid, so it goes on following that."""
        session.change({(*self.path, name): None if value == inherited else value})

    def number(self, name: str, value: float | None, *, inherited: float | None = None) -> None:
        """Left empty, it goes back to its default. It is a text box, because a number box turns "0,5" into 5."""
        bound = mirror(f"{self.key}-{name}", as_typed(value), partial(self._set_typed, name, inherited))
        st.text_input(placeholder=t("settings.none"), autocomplete="off", **self._described(name), **bound)

    def count(self, name: str, value: int, *, step: int = 1) -> None:
        bound = mirror(f"{self.key}-{name}", value, partial(self.set, name))
        st.number_input(value=None, step=step, format="%d", **self._described(name), **bound)

    def retries(self, attempts: int, inherited: int) -> None:
        """The scenario counts attempts, and the page the retries among them."""

        def set_retries(retries: int | None) -> None:
            self.set("attempts", None if retries is None else retries + 1, inherited)

        bound = mirror(f"{self.key}-retries", attempts - 1, set_retries)
        st.number_input(min_value=0, max_value=MAX_ATTEMPTS - 1, value=None, **self._described("retries"), **bound)

    def choice(self, name: str, value: str, options: Sequence[str], names: str, inherited: str | None = None) -> None:
        labels = {option: t(f"{names}.{option}") for option in options}
        st.selectbox(
            options=options,
            format_func=labels.__getitem__,
            **self._described(name),
            **mirror_choice(f"{self.key}-{name}", value, lambda new: self.set(name, new, inherited)),
        )

    def text(
        self, name: str, value: str, parse: Callable[[str], object], placeholder: str = "", section: str = "field"
    ) -> None:
        bound = mirror(f"{self.key}-{name}", value, lambda new: self.set(name, parse(new)), keep_refused=True)
        st.text_input(placeholder=placeholder, **self._described(name, section), **bound)

    def switch(self, name: str, value: bool, section: str = "field") -> None:
        bound = mirror(f"{self.key}-{name}", value, lambda new: self.set(name, new))
        st.toggle(**self._described(name, section), **bound)

    def _set_typed(self, name: str, inherited: float | None, typed: str) -> None:
        self.set(name, typed.strip() or None, None if inherited is None else as_typed(inherited))

    def _described(self, name: str, section: str = "field") -> dict[str, Any]:
        return {"label": t(f"settings.{section}.{name}"), "help": t(f"settings.{section}_help.{name}")}
