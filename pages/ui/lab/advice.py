"""A target in, a setting out, and one click to apply it."""

from functools import partial
from typing import NamedTuple

import streamlit as st

from engine.inputs import number_between, typed_percent
from engine.lab import (
    Advice,
    Goal,
    Impossible,
    Survival,
    advice_csv,
    advise,
    applied,
    evidence_sentences,
    limits_on,
    outage_survival,
    percent,
    setting_sentence,
    target_sentence,
)
from engine.resilience import Policy
from engine.scenario import MAX_SECONDS, Scenario
from engine.simulation import CallSummary, Progress, retried_p95, run_seeds, simulate_calls, summarize_calls, tool_call
from engine.text import Message, figure, say

from .. import session
from ..downloads import download
from ..markup import caption, notice
from ..session import language, t, words
from ..tables import text_table
from ..widgets import show_refusal
from . import charts
from .compare import keep_as_a
from .parts import finding, intro, seconds
from .sample_note import ask_about_writes, show_sample
from .state import choices, choose_tool, go_to, lab_scenario, typed
from .waiting import result_of

CALLS_AS_THEY_ARE = 100_000


class Now(NamedTuple):
    """How the visitor's own setting fares, to set beside the advice."""

    policy: Policy
    figures: CallSummary
    retried_p95: float | None
    worst_case: float
    outages: list[Survival]
    limits: list[Message]


def advice_section() -> None:
    intro("advice")
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        tool = choose_tool()
        box = partial(st.text_input, width=170, autocomplete="off")
        success, p95 = say("lab.advice.success"), say("lab.advice.p95")
        box(words(success), **typed("success_percent", success, partial(typed_percent, least=1)))
        box(words(p95), help=t("lab.advice.p95_help"), **typed("p95", p95, _time_limit))
    if show_refusal("lab-target-") or ask_about_writes(tool):
        return
    show_sample(tool)
    scenario, target = lab_scenario(), Goal(round(choices().success_percent / 100, 11), choices().p95)
    if not (result := result_of("advice", (scenario, tool, target), partial(_work, scenario, tool, target))):
        return
    answer, now = result
    if isinstance(answer, Advice):
        _show(answer, now, tool, "advice")
        return
    notice(f"{t('lab.advice.impossible')} {words(answer.why)}", "warning")
    if answer.backup:
        notice(words(answer.backup))
    for place, advice in enumerate(answer.nearest):
        st.subheader(t("lab.advice.nearest", target=target_sentence(advice)), anchor=False)
        _show(advice, now, tool, f"nearest{place}")


def _time_limit(text: str) -> float:
    return number_between(text, 0.01, MAX_SECONDS, unit="seconds")


def _work(scenario: Scenario, tool: str, target: Goal, progress: Progress) -> tuple[Advice | Impossible, Now]:
    call, seeds = tool_call(scenario, tool), run_seeds(scenario.seed, CALLS_AS_THEY_ARE)
    calls = simulate_calls(call, seeds, lambda _: progress(0))
    now = Now(
        call.policy,
        summarize_calls(calls),
        retried_p95(calls),
        call.worst_case(),
        outage_survival(call, seeds),
        limits_on(call),
    )
    return advise(scenario, tool, target, progress), now


def _show(advice: Advice, now: Now, tool: str, key: str) -> None:
    finding(words(setting_sentence(advice)), map(words, evidence_sentences(advice)))
    if advice.warning:
        notice(words(advice.warning), "warning")
    in_use = advice.policy == now.policy
    _actions(advice, tool, key, in_use=in_use)
    sides: dict[str, Advice | Now] = {} if in_use else {t("lab.advice.column_now"): now}
    sides[t("lab.advice.column_advised")] = advice
    left, right = st.columns(2, gap="medium")
    with left:
        columns = [_column(side) for side in sides.values()]
        lines = [(name, *(column[name] for column in columns)) for name in columns[0]]
        text_table(("", *sides), lines, t("lab.advice.in_figures"))
        if now.limits and not in_use:
            caption(t("lab.advice.limits_now", parts=tuple(now.limits)))
    with right:
        rows = [
            {"setting": name, "outage": outage, "success": success}
            for name, side in sides.items()
            for outage, success in side.outages
        ]
        charts.show(charts.outage_chart(language()), rows, t("lab.chart.outage_title"))
        caption(t("lab.advice.why_wait"))
    download(t("lab.download.csv"), partial(advice_csv, advice), "lab-advice.csv", f"lab-{key}-csv")


def _actions(advice: Advice, tool: str, key: str, *, in_use: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.button(
            t("lab.advice.in_use" if in_use else "lab.advice.apply"),
            key=f"lab-apply-{key}",
            type="primary",
            icon=":material/check:",
            disabled=in_use,
            on_click=_apply,
            args=(tool, advice.policy),
        )
        if in_use:
            st.button(t("lab.advice.to_code"), key=f"lab-to-code-{key}", on_click=go_to, args=("code",))
            if choices().kept:
                st.button(t("lab.advice.to_compare"), key=f"lab-to-compare-{key}", on_click=go_to, args=("compare",))
            storm = t("lab.advice.to_storm")
            st.page_link("pages/storm.py", label=storm, icon=":material/thunderstorm:", query_params={"tool": tool})


def _apply(tool: str, policy: Policy) -> None:
    keep_as_a()
    session.set_scenario(applied(session.scenario(), tool, policy), preset=session.visit().preset)


def _column(side: Advice | Now) -> dict[str, str]:
    policy, figures = side.policy, side.figures
    numbers = ("attempts", "base_delay", "multiplier", "max_delay", "timeout", "deadline")
    return {
        t("lab.map.success"): percent(figures.success.value),
        t("lab.map.p95"): seconds(figures.duration.p95),
        t("lab.advice.retried_p95"): seconds(side.retried_p95),
        t("lab.advice.worst_case"): seconds(side.worst_case),
        t("lab.map.load"): figure(figures.attempts_per_call),
        **{
            t(f"settings.field.{name}"): "–" if (value := getattr(policy, name)) is None else figure(value)
            for name in numbers
        },
        t("settings.field.jitter"): t(f"names.jitter.{policy.jitter}"),
    }
