"""Inputs for the scenario's settings, one by one and for a whole target.

Limits are the engine's, and so are the messages about them.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, get_args

import streamlit as st

from engine.inputs import as_typed
from engine.resilience import Failure, Faults, Jitter, Policy, ScriptEntry
from engine.scenario import (
    ANY_KIND,
    MAX_ATTEMPTS,
    TOOL_POLICY,
    WORDING_KEYS,
    OutageSettings,
    Path,
    RoleSettings,
    Scenario,
    Shapes,
    TargetSettings,
    ToolSettings,
    Translations,
    durations_text,
    kind_name,
    mix_text,
    typed_durations,
    typed_mix,
)
from engine.stories import story_of

from .. import session
from ..markup import caption
from ..session import language, t, words
from ..widgets import mirror, mirror_choice, remembered


@dataclass(frozen=True)
class Fields:
    """The inputs for one table. `key` starts each widget's key, since a tool's name may be any text."""

    key: str
    path: Path = ()
    # For sliders, as in `mirror`.
    redraw: Callable[[], None] | None = None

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

    def retry_count(self, attempts: int, inherited: int) -> None:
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


USUAL_RETRIES = 8
USUAL_BASE_DELAY = 5.0


def main_sliders(fields: Fields, settings: TargetSettings, inherited: Policy) -> None:
    policy, retry = settings.retry.over(inherited), fields.under("retry")
    # A file may go past a slider's usual end. The slider then grows, and Streamlit needs a new key for that.
    most_retries = USUAL_RETRIES if policy.attempts - 1 <= USUAL_RETRIES else MAX_ATTEMPTS - 1
    longest_delay = next(end for end in (USUAL_BASE_DELAY, 60.0, 86_400.0) if policy.base_delay <= end)

    def set_retries(retries: int) -> None:
        retry.set("attempts", retries + 1, inherited.attempts)

    def set_delay(seconds: float) -> None:
        retry.set("base_delay", round(seconds, 9), inherited.base_delay)

    with st.container(horizontal=True, wrap=False, gap="small"):
        probability_slider(fields, settings)
        retries = mirror(f"{fields.key}-retries-{most_retries}", policy.attempts - 1, set_retries, redraw=fields.redraw)
        st.slider(t("settings.retries"), 0, most_retries, **retries)
        delay = mirror(
            f"{fields.key}-delay-{longest_delay:.0f}", float(policy.base_delay), set_delay, redraw=fields.redraw
        )
        st.slider(t("settings.base_delay"), 0.0, longest_delay, step=0.1, format=t("settings.slider_seconds"), **delay)


def probability_slider(fields: Fields, settings: TargetSettings) -> None:
    def set_probability(percent: float) -> None:
        fields.set("failure_probability", round(percent / 100, 9))

    shown = round(100.0 * settings.failure_probability, 7)
    bound = mirror(f"{fields.key}-probability", shown, set_probability, redraw=fields.redraw)
    st.slider(t("settings.probability"), 0.0, 100.0, step=1.0, format="%g%%", **bound)


def fault_fields(fields: Fields, settings: TargetSettings) -> None:
    is_tool = not isinstance(settings, RoleSettings)
    failures = [failure for failure in get_args(Failure) if is_tool or failure != "empty"]
    if not settings.failure_mix:
        fields.choice("failure", settings.failure, failures, "names.failure")
    fields.text("script", ", ".join(settings.script), _script, t("settings.example", example="connection, ok"))
    left, right = st.columns(2)
    with left:
        outage = ", ".join(map(as_typed, settings.outage or ()))
        fields.text("outage", outage, _outage, t("settings.example", example="0, 8"))
    with right:
        fields.number("retry_after", settings.retry_after)
    if not settings.latency_percentiles:
        with left:
            fields.number("latency", settings.latency)
        with right:
            fields.number("latency_spread", settings.latency_spread)
    _service_fields(fields, settings)


def retry_fields(fields: Fields, policy: Policy, inherited: Policy) -> None:
    """What the sliders leave out."""
    fields.choice("jitter", policy.jitter, get_args(Jitter), "names.jitter", inherited.jitter)
    columns = st.columns(2)
    for place, name in enumerate(("multiplier", "max_delay", "timeout", "deadline")):
        with columns[place % 2]:
            fields.number(name, getattr(policy, name), inherited=getattr(inherited, name))


def custom_tool_fields(fields: Fields, settings: ToolSettings) -> None:
    for name in WORDING_KEYS:
        _wording_field(fields, name, getattr(settings, name))
    fields.text("worker", settings.worker or "", lambda name: name.strip() or None)
    fields.switch("writes", settings.writes)


def _wording_field(fields: Fields, name: str, wording: Translations, section: str = "field") -> None:
    fields.text(name, words(wording.as_message()), partial(_reworded, wording), section=section)


def _script(typed: str) -> list[str] | None:
    """An entry may go by the name that the page shows for it."""
    for entry in get_args(ScriptEntry):
        shown = r"[\s-]*".join(map(re.escape, t(f"names.failure.{entry}").split()))
        typed = re.sub(shown, entry, typed, flags=re.IGNORECASE)
    return _entries(typed)


def _outage(typed: str) -> list[str] | None:
    return _entries(re.sub(r"(?<=\d)\s*(s|초)\b", "", typed))


def _entries(typed: str) -> list[str] | None:
    """A list as people type it: with commas, spaces or a range's dash, and perhaps a file's brackets and quotes."""
    return [entry for entry in re.split(r"""(?<=\d)\s*-\s*|[\s,;~–→\[\]"']+""", typed) if entry] or None


def _reworded(wording: Translations, typed: str) -> object:
    """A translation in the other language is kept."""
    return typed if wording.en == wording.ko else wording.model_dump() | {language(): typed}


def _service_fields(fields: Fields, settings: TargetSettings) -> None:
    in_use = any((settings.failure_mix, settings.failure_latency, settings.latency_percentiles, settings.outages))
    if not in_use and not st.toggle(t("faults.form.show"), **remembered(f"{fields.key}-like-real", False)):
        return
    faults = settings.faults
    _shape_fields(fields, settings, faults)
    switched = mirror(
        f"{fields.key}-has-outages", bool(settings.outages), lambda on: fields.set("outages", {} if on else None)
    )
    st.toggle(t("faults.form.outages"), help=t("faults.form.outages_help"), **switched)
    if settings.outages and faults.outages:
        _outage_fields(fields.under("outages"), settings.outages, faults.outages.during)


def _outage_fields(fields: Fields, outages: OutageSettings, during: Faults) -> None:
    for name in ("between", "lasting"):
        fields.text(name, durations_text(getattr(outages, name)), typed_durations)
    caption(t("faults.form.during"))
    fields.number("failure_probability", outages.failure_probability)
    _shape_fields(fields, outages, during)


def _shape_fields(fields: Fields, shapes: Shapes, faults: Faults) -> None:
    example = partial(t, "settings.example")
    mix = mix_text(shapes.failure_mix, language())
    fields.text("failure_mix", mix, typed_mix, example(example="connection 2, refusal 1"))
    percentiles = durations_text(shapes.latency_percentiles)
    fields.text("latency_percentiles", percentiles, typed_durations, example(example="p50 = 0.2, p99 = 3"))
    lengths = shapes.failure_latency or {}

    def set_length(kind: str, typed: str) -> None:
        others = {other: length for other, length in lengths.items() if other != kind}
        fields.set("failure_latency", (others | {kind: typed_durations(typed)} if typed.strip() else others) or None)

    for kind in dict.fromkeys([*lengths, *([] if ANY_KIND in lengths else faults.kinds)]):
        name = t("faults.form.any_kind") if kind == ANY_KIND else kind_name(kind, language())
        st.text_input(
            t("faults.form.failure_latency", kind=name),
            help=t("faults.form.failure_latency_help"),
            placeholder=example(example="0.04"),
            **mirror(
                f"{fields.key}-lasts-{kind}",
                durations_text(lengths.get(kind)),
                partial(set_length, kind),
                keep_refused=True,
            ),
        )


def source_fields(fields: Fields, scenario: Scenario, tool: str) -> None:
    settings, inherited = scenario.tool(tool), scenario.retry.over(TOOL_POLICY)
    _table_switch(fields, "backup", settings.backup is not None)
    if settings.backup:
        backup = fields.under("backup")
        _wording_field(backup, "label", settings.backup.label)
        main_sliders(backup, settings.backup, inherited)
        fault_fields(backup, settings.backup)
        retry_fields(backup.under("retry"), scenario.backup_policy(tool), inherited)
    if story_of(scenario).tools[tool].writes:
        return
    _table_switch(fields, "saved_copy", settings.saved_copy is not None)
    if settings.saved_copy:
        copy = fields.under("saved_copy")
        copy.number("age", settings.saved_copy.age)
        _wording_field(copy, "fact", settings.saved_copy.fact, "copy_field")


def _table_switch(fields: Fields, table: str, is_on: bool) -> None:
    """An empty table is a source with every default."""
    bound = mirror(f"{fields.key}-has-{table}", is_on, lambda on: fields.set(table, {} if on else None))
    st.toggle(t(f"settings.field.{table}"), help=t(f"settings.field_help.{table}"), **bound)
