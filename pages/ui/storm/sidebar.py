"""The Storm's settings."""

from typing import get_args

import streamlit as st

from engine.resilience import Jitter, Policy
from engine.storm import Contention, Overload, Waits

from ..markup import caption
from ..session import t
from ..widgets import expander, show_refusal
from . import state
from .fields import StormFields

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
    retry.slider("attempts", policy.attempts, (1, 10), 1)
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
