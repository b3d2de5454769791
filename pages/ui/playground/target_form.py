"""The settings of one target: three sliders in sight, and the rest for when it is unfolded."""

import re
from functools import partial
from typing import get_args

import streamlit as st

from engine.inputs import as_typed
from engine.resilience import Failure, Jitter, Policy, ScriptEntry
from engine.scenario import MAX_ATTEMPTS, WORDING_KEYS, RoleSettings, TargetSettings, ToolSettings, Translations

from ..session import language, t, words
from ..widgets import mirror
from .fields import Fields
from .service_form import service_fields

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
        retries = mirror(f"{fields.key}-retries-{most_retries}", policy.attempts - 1, set_retries)
        st.slider(t("settings.retries"), 0, most_retries, **retries)
        delay = mirror(f"{fields.key}-delay-{longest_delay:.0f}", float(policy.base_delay), set_delay)
        st.slider(t("settings.base_delay"), 0.0, longest_delay, step=0.1, format=t("settings.slider_seconds"), **delay)


def probability_slider(fields: Fields, settings: TargetSettings) -> None:
    def set_probability(percent: float) -> None:
        fields.set("failure_probability", round(percent / 100, 9))

    bound = mirror(f"{fields.key}-probability", round(100.0 * settings.failure_probability, 7), set_probability)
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
    service_fields(fields, settings)


def retry_fields(fields: Fields, policy: Policy, inherited: Policy) -> None:
    """What the sliders leave out."""
    fields.choice("jitter", policy.jitter, get_args(Jitter), "names.jitter", inherited.jitter)
    columns = st.columns(2)
    for place, name in enumerate(("multiplier", "max_delay", "timeout", "deadline")):
        with columns[place % 2]:
            fields.number(name, getattr(policy, name), inherited=getattr(inherited, name))


def custom_tool_fields(fields: Fields, settings: ToolSettings) -> None:
    for name in WORDING_KEYS:
        wording_field(fields, name, getattr(settings, name))
    fields.text("worker", settings.worker or "", lambda name: name.strip() or None)
    fields.switch("writes", settings.writes)


def wording_field(fields: Fields, name: str, wording: Translations, section: str = "field") -> None:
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
