"""The settings that make a target behave like a real service. A fit fills them in; most visitors never need them."""

from functools import partial

import streamlit as st

from engine.resilience import Faults
from engine.scenario import (
    ANY_KIND,
    OutageSettings,
    Shapes,
    TargetSettings,
    durations_text,
    kind_name,
    mix_text,
    typed_durations,
    typed_mix,
)

from ..markup import caption
from ..session import language, t
from ..widgets import mirror, remembered
from .fields import Fields


def service_fields(fields: Fields, settings: TargetSettings) -> None:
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
