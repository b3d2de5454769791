"""The Storm's settings in the sidebar, and above the results its model, starting points and sharing."""

from collections.abc import Callable
from typing import Any, get_args

import streamlit as st

from engine.resilience import Jitter, Policy
from engine.scenario import RetrySettings
from engine.stories import story_of
from engine.storm import OVERLOADS, Contention, Overload, Waits, dump_storm

from .. import session
from ..downloads import download
from ..file_box import toml_box
from ..markup import caption, notice
from ..playground import Fields
from ..session import t, words
from ..widgets import expander, mirror, mirror_choice, preset_box, show_refusal
from . import state

MOST_RETRIES = 9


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

    def retries(self, attempts: int) -> None:
        """A file counts attempts, which is one more."""
        most = max(MOST_RETRIES, attempts - 1)
        bound = mirror(f"{self.key}-retries-{most}", attempts - 1, lambda retries: self.set("attempts", retries + 1))
        st.slider(min_value=0, max_value=most, **self._described("retries"), **bound)

    def _described(self, name: str, section: str = "field") -> dict[str, Any]:
        if name in RetrySettings.model_fields or name == "seed":
            return super()._described(name, section)
        return {"label": t(f"storm.field.{name}"), "help": t(f"storm.help.{name}")}


FIELDS = StormFields("storm")


def storm_sidebar() -> None:
    storm = state.current()
    with st.sidebar, st.container(gap="xsmall"):
        if isinstance(storm, Contention):
            _contention(storm)
        else:
            _overload(storm)


def _contention(storm: Contention) -> None:
    st.subheader(t("storm.section.crowd"), anchor=False)
    FIELDS.slider("clients", storm.clients, (1, 200), 1)
    FIELDS.slider("trials", storm.trials, (1, 15), 1)
    st.subheader(t("storm.section.waits"), anchor=False)
    _waits(FIELDS.under("retry"), storm.retry)
    FIELDS.count("seed", storm.seed)
    show_refusal(FIELDS.key)


def _overload(storm: Overload) -> None:
    st.subheader(t("storm.section.service"), anchor=False)
    FIELDS.slider("rate", storm.rate, (10, 600), 10)
    FIELDS.slider("capacity", storm.capacity, (10, 600), 10)
    FIELDS.slider(
        "outage", storm.outage or (0, 0), (0, storm.seconds), 1, lambda span: span if span[0] < span[1] else None
    )

    st.subheader(t("storm.section.callers"), anchor=False)
    retry, policy = FIELDS.under("retry"), storm.with_only().policy
    retry.retries(policy.attempts)
    left, right = st.columns(2)
    with left:
        retry.number("timeout", policy.timeout)
    with right:
        retry.number("deadline", policy.deadline)
    show_refusal(retry.key)

    sections = {"waits": _own_waits, "run": _run} | ({"cures": _cures} if storm.cures else {})
    for name, draw in sections.items():
        section = expander(t(f"storm.section.{name}"), f"storm-section-{name}")
        if section.open:
            with section:
                draw(storm)
    show_refusal(FIELDS.key)


def _own_waits(storm: Overload) -> None:
    if storm.backoff:
        caption(t("storm.page.waits_replaced"))
    _waits(FIELDS.under("retry"), storm.with_only().policy)


def _run(storm: Overload) -> None:
    FIELDS.count("seconds", storm.seconds, step=30)
    FIELDS.number("failure_probability", storm.failure_probability)
    FIELDS.count("seed", storm.seed)


def _cures(storm: Overload) -> None:
    if storm.backoff:
        st.markdown(f"**{t('storm.cure.backoff')}**")
        _waits(FIELDS.under("backoff"), storm.backoff)
    for cure, settings in (("budget", storm.budget), ("breaker", storm.breaker)):
        if settings:
            st.markdown(f"**{t(f'storm.cure.{cure}')}**")
            for name, value in settings:
                fields = FIELDS.under(cure)
                (fields.count if name == "min_attempts" else fields.number)(name, value)
    if storm.queue_limit is not None:
        FIELDS.count("queue_limit", storm.queue_limit, step=10)


def _waits(fields: StormFields, waits: Waits | Policy) -> None:
    fields.number("base_delay", waits.base_delay)
    fields.number("multiplier", waits.multiplier)
    fields.number("max_delay", waits.max_delay)
    fields.choice("jitter", waits.jitter, get_args(Jitter), "names.jitter")


def toolbar() -> None:
    storm = state.current()
    models = {model: t(f"storm.model.{model}") for model in ("overload", "contention")}
    preset = next(
        (name for name, each in OVERLOADS.items() if isinstance(storm, Overload) and each == storm.with_only()), None
    )
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.segmented_control(
            t("storm.page.model"),
            list(models),
            format_func=models.__getitem__,
            required=True,
            label_visibility="collapsed",
            **mirror_choice("storm-model", storm.model, state.show),
        )
        if isinstance(storm, Overload):
            titles = {name: t(f"storm.preset.{name}") for name in OVERLOADS}
            preset_box("storm-preset", titles, preset, lambda name: state.adopt(OVERLOADS[name]))
        _my_settings()
        _share()
    # Always one container, so that the charts below keep their place when news comes and goes.
    with st.container(gap="xsmall"):
        caption(t(f"storm.preset_story.{preset}" if preset else f"storm.intro.{storm.model}"))
        if news := state.visit().news:
            state.visit().news = None
            notice(words(news[0]), news[1])


def _my_settings() -> None:
    popover = st.popover(t("storm.page.use_mine"), icon=":material/tune:", key="storm-mine", on_change="rerun")
    if not popover.open:
        return

    def take(tool: str) -> None:
        state.take_policy(tool)
        st.session_state["storm-mine"] = False

    tools = story_of(session.scenario()).tools
    labels = {name: f"{place}. {words(tool.label)}" for place, (name, tool) in enumerate(tools.items(), 1)}
    with popover:
        tool = st.selectbox(
            t("storm.page.which_tool"),
            list(labels),
            format_func=labels.__getitem__,
            width=300,
            key=f"storm-tool-{session.language()}",
        )
        st.button(t("storm.page.take"), key="storm-take", type="primary", on_click=take, args=(tool,))


def _share() -> None:
    popover = st.popover(t("share.title"), icon=":material/link:", key="storm-share", on_change="rerun")
    if popover.open:
        storm = state.current()
        with popover:
            st.code(state.storm_url(), language=None, wrap_lines=True, width=420)
            caption(t("storm.page.share_help"))
            download(t("share.save"), lambda: dump_storm(storm), "storm.toml", "storm-save")
            toml_box(t("storm.page.load"), "storm-upload", _load)


def _load() -> None:
    if upload := st.session_state["storm-upload"]:
        state.load_file(upload.getvalue())
        # Left open, the popover would cover the message about the file.
        st.session_state["storm-share"] = False
