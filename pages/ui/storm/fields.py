"""The Playground's inputs, tied to the storm's settings."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from engine.scenario import RetrySettings

from ..playground.fields import Fields
from ..session import t
from ..widgets import mirror
from . import state


class StormFields(Fields):
    def under(self, table: str) -> "StormFields":
        return StormFields(f"{self.key}-{table}", (*self.path, table))

    def set(self, name: str, value: object, inherited: object = None) -> None:
        state.change((*self.path, name), value)

    def slider(
        self,
        name: str,
        value: float | tuple[float, float],
        span: tuple[float, float],
        step: float,
        stored: Callable[[Any], object] = lambda shown: shown,
    ) -> None:
        """The `span` stretches to hold a value from a link. `stored` turns the slider's value into the setting."""
        ends = value if isinstance(value, tuple) else (value,)
        low, high = float(min(span[0], *ends)), float(max(span[1], *ends))
        shown = tuple(map(float, value)) if isinstance(value, tuple) else float(value)
        st.slider(
            min_value=low,
            max_value=high,
            step=float(step),
            format="%g",
            **self._described(name),
            # With other ends it is a new widget to Streamlit, which must be handed its value anew.
            **mirror(f"{self.key}-{name}-{low:g}-{high:g}", shown, lambda new: self.set(name, stored(new))),
        )

    def _described(self, name: str, section: str = "field") -> dict[str, Any]:
        if name in RetrySettings.model_fields or name == "seed":
            return super()._described(name, section)
        return {"label": t(f"storm.field.{name}"), "help": t(f"storm.help.{name}")}
