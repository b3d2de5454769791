"""A target in, a setting out, and one click to apply it. Below that, a map of the other settings."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import streamlit as st

from engine.inputs import InputError, as_typed, number_between, typed_percent
from engine.lab import (
    CALLS_PER_CELL,
    Advice,
    Answer,
    Cell,
    Goal,
    Impossible,
    Survival,
    Withheld,
    advice_csv,
    advise,
    applied,
    doubt_sentences,
    evidence_sentences,
    in_outage,
    is_shaky,
    limits_on,
    map_cells,
    map_csv,
    offers,
    outage_survival,
    paced,
    percent,
    sample_sentence,
    setting_sentence,
    why_rows_repeat,
)
from engine.resilience import Pace, Policy
from engine.scenario import MAX_SECONDS, Scenario, may_write, with_writes
from engine.simulation import (
    CallSummary,
    Minute,
    Progress,
    SimulatedCall,
    retried_p95,
    run_seeds,
    simulate_calls,
    summarize_calls,
    tool_call,
    why_no_figures,
)
from engine.text import figure, say
from pages.ui.lab.parts import result_of
from pages.ui.markup import text_table

from .. import session
from ..downloads import download
from ..markup import caption, notice
from ..session import language, t, words
from ..widgets import expander, mirror, show_refusal
from . import charts
from .parts import conclusion, intro, seconds
from .state import choices, choose_tool, chosen, go_to, lab_scenario, typed

CALLS_AS_THEY_ARE = 100_000
MINUTES_SHOWN = 90
TRIAL_OUTAGE = 5
MEASURES: dict[str, Callable[[float], str]] = {"success": percent, "p95": seconds, "load": figure}


class Now(NamedTuple):
    """How the visitor's own setting fares, to set beside the advice."""

    policy: Policy
    pace: Pace | None
    figures: CallSummary
    retried_p95: float | None
    worst_case: float
    outages: list[Survival]


class Result(NamedTuple):
    """`now` is None where it would be a guess. Under a rate limit, `minutes` has each column's attempts a minute."""

    answer: Answer
    call: SimulatedCall
    now: Now | None
    minutes: dict[str, list[Minute]]


def advice_tab() -> None:
    intro("advice")
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        tool = choose_tool()
        box = partial(st.text_input, width=170, autocomplete="off")
        success, p95 = say("lab.advice.success"), say("lab.advice.p95")
        box(words(success), **typed("success_percent", success, partial(typed_percent, least=1)))
        box(words(p95), help=t("lab.advice.p95_help"), **typed("p95", p95, _time_limit))
        if settings := session.scenario().tool(tool).rate_limit:
            sent = as_typed(settings.sent_per_minute)
            box(t("lab.advice.sent"), **mirror("lab-target-sent", sent, partial(_set_sent, tool), keep_refused=True))
    if show_refusal("lab-target-") or _ask_about_writes(tool):
        return
    scenario, target = lab_scenario(), Goal(round(choices().success_percent / 100, 11), choices().p95)
    if not (result := result_of("advice", (scenario, tool, target), partial(_work, scenario, tool, target))):
        return
    if isinstance(result.answer, Withheld):
        notice(f"{t('fitting.no_advice')} {words(result.answer.why)}", "warning")
        return
    _show_answer(result.answer, result.now, tool)
    _show_sample(tool)
    if limit := result.call.faults.rate_limit:
        lines = {
            t(f"lab.advice.column_{side}"): [each.sent for each in minutes] for side, minutes in result.minutes.items()
        }
        charts.show_minutes(lines, limit, language())
        if result.now:
            caption(t("lab.advice.success_now", share=percent(result.now.figures.success.value)))
    elif result.now:
        _show_map(result.call, scenario.seed)


def _time_limit(text: str) -> float:
    return number_between(text, 0.01, MAX_SECONDS, unit="seconds")


def _set_sent(tool: str, typed_calls: str) -> None:
    session.change({("tools", tool, "rate_limit", "sent_per_minute"): typed_calls})


def _work(scenario: Scenario, tool: str, target: Goal, progress: Progress) -> Result:
    answer, call = advise(scenario, tool, target, progress), tool_call(scenario, tool)
    if isinstance(answer, Withheld) or why_no_figures(scenario, tool, Policy(timeout=call.policy.timeout)):
        return Result(answer, call, None, {})
    limit, seeds = call.faults.rate_limit, run_seeds(scenario.seed, CALLS_AS_THEY_ARE)
    calls = simulate_calls(call, seeds)
    figures = summarize_calls(calls), retried_p95(calls), call.worst_case(), outage_survival(call, seeds)
    now = Now(call.policy, limit.pace if limit else None, *figures)
    if not limit:
        return Result(answer, call, now, {})
    sides = {"now": call}
    for advice in [answer] if isinstance(answer, Advice) else [advice for _, advice in offers(answer)[:1]]:
        sides["advised"] = paced(call.under(advice.policy), advice.pace)
    return Result(answer, call, now, {side: each.minutes(MINUTES_SHOWN) for side, each in sides.items()})


def _ask_about_writes(tool: str) -> bool:
    """Whether the question had to be asked."""
    if not may_write(session.scenario().tool(tool)):
        return False
    notice(t("fitting.page.ask"))
    with st.container(horizontal=True, gap="xsmall"):
        reads = st.button(t("fitting.page.only_reads"), key="lab-only-reads")
        writes = st.button(t("fitting.page.writes"), key="lab-writes")
    if reads or writes:
        try:
            session.set_scenario(with_writes(session.scenario(), {tool: writes}), preset=session.visit().preset)
        except InputError as error:
            notice(words(error.message), "error")
        else:
            st.rerun()
    return True


def _show_sample(tool: str) -> None:
    settings = session.scenario().tool(tool)
    if sample := sample_sentence(settings):
        told = " ".join(map(words, (sample, *doubt_sentences(settings))))
        if is_shaky(settings):
            notice(told, "warning")
        else:
            caption(told)


def _show_answer(answer: Advice | Impossible, now: Now | None, tool: str) -> None:
    if isinstance(answer, Advice):
        _show_advice(answer, now, tool, "advice")
        return
    notice(f"{t('lab.advice.impossible')} {words(answer.why)}", "warning")
    if answer.backup:
        notice(words(answer.backup))
    for place, (heading, advice) in enumerate(offers(answer)):
        st.subheader(words(heading), anchor=False)
        _show_advice(advice, now, tool, f"nearest{place}")


def _show_advice(advice: Advice, now: Now | None, tool: str, key: str) -> None:
    conclusion(words(setting_sentence(advice)), map(words, evidence_sentences(advice)))
    if advice.warning:
        notice(words(advice.warning), "warning")
    in_use = now is not None and (advice.policy, advice.pace) == (now.policy, now.pace)
    _actions(advice, tool, key, in_use=in_use)
    if (details := expander(t("lab.advice.in_figures"), f"lab-{key}-details")).open:
        with details:
            _show_details(advice, None if in_use else now, key)


def _show_details(advice: Advice, now: Now | None, key: str) -> None:
    sides: dict[str, Advice | Now] = {t("lab.advice.column_now"): now} if now else {}
    sides[t("lab.advice.column_advised")] = advice
    left, right = st.columns(2, gap="medium")
    with left:
        columns = [_column(side) for side in sides.values()]
        lines = [(name, *(column[name] for column in columns)) for name in columns[0]]
        text_table(("", *sides), lines, t("lab.advice.in_figures"))
        download(t("lab.download.csv"), partial(advice_csv, advice), "lab-advice.csv", f"lab-{key}-csv")
    rows = [
        {"setting": name, "outage": outage, "success": success}
        for name, side in sides.items()
        for outage, success in side.outages
    ]
    if rows:
        with right:
            charts.show(charts.outage_chart(language()), rows, t("lab.chart.outage_title"))
            caption(t("lab.advice.why_wait"))


def _actions(advice: Advice, tool: str, key: str, *, in_use: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.button(
            t("lab.advice.in_use" if in_use else "lab.advice.apply"),
            key=f"lab-apply-{key}",
            type="primary",
            icon=":material/check:",
            disabled=in_use,
            on_click=_apply,
            args=(tool, advice),
        )
        if in_use:
            st.button(t("lab.advice.to_code"), key=f"lab-to-code-{key}", on_click=go_to, args=("code",))
            if session.visit().before:
                st.button(t("lab.advice.to_compare"), key=f"lab-to-compare-{key}", on_click=go_to, args=("compare",))
            storm = t("lab.advice.to_storm")
            st.page_link("pages/storm.py", label=storm, icon=":material/thunderstorm:", query_params={"tool": tool})


def _apply(tool: str, advice: Advice) -> None:
    session.visit().kept = None
    session.set_scenario(applied(session.scenario(), tool, advice.policy, advice.pace), preset=session.visit().preset)


def _column(side: Advice | Now) -> dict[str, str]:
    policy, figures = side.policy, side.figures
    numbers = ("base_delay", "multiplier", "max_delay", "timeout", "deadline")
    return {
        t("lab.map.success"): percent(figures.success.value),
        t("lab.map.p95"): seconds(figures.duration.p95),
        t("lab.advice.retried_p95"): seconds(side.retried_p95),
        t("lab.advice.worst_case"): seconds(side.worst_case),
        t("lab.map.load"): figure(figures.attempts_per_call),
        t("settings.field.retries"): figure(policy.attempts - 1),
        **{
            t(f"settings.field.{name}"): "–" if (value := getattr(policy, name)) is None else figure(value)
            for name in numbers
        },
        t("settings.field.jitter"): t(f"names.jitter.{policy.jitter}"),
    }


def _show_map(call: SimulatedCall, seed: int) -> None:
    """Retries × base delay. It is quick enough to be drawn anew whenever a slider moves."""
    st.subheader(t("lab.title.map"), anchor=False)
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        names = {name: t(f"lab.map.by_{name}") for name in MEASURES}
        st.segmented_control(
            t("lab.map.colour_by"),
            list(names),
            format_func=names.__getitem__,
            required=True,
            label_visibility="collapsed",
            **chosen("colour_by"),
        )
        if not call.has_outages and st.toggle(t("lab.map.try_outage", seconds=TRIAL_OUTAGE), **chosen("try_outage")):
            call = in_outage(call, TRIAL_OUTAGE)
    cells, measure = map_cells(call, seed), choices().colour_by
    current = next(cell for cell in cells if cell.current)
    description = t(
        "lab.map.current",
        retries=say("settings.forecast.retries", count=current.attempts - 1),
        base=current.base_delay,
        success=f"{percent(current.success)} ({_exact(current, 'success')})",
    )
    title = t(f"lab.map.title_{measure}")
    charts.show(charts.map_chart(language(), measure), _rows(cells, measure), f"{title}. {description}")
    causes = map(words, (*limits_on(call), *why_rows_repeat(call)))
    caption(" ".join((description, t("lab.map.footnote", calls=CALLS_PER_CELL), *causes)))
    download(t("lab.download.csv"), partial(map_csv, cells), "lab-map.csv", "lab-map-csv")


def _exact(cell: Cell, measure: str) -> str:
    value = getattr(cell, f"exact_{measure}")
    return t("lab.map.no_exact") if value is None else t("lab.map.exact", value=MEASURES[measure](value))


def _rows(cells: list[Cell], measure: str) -> list[dict[str, object]]:
    # Times span orders of magnitude, and on an even scale the slowest cell would wash out the rest.
    levels = [math.log1p(cell.p95) if measure == "p95" else getattr(cell, measure) for cell in cells]
    low, high = (0, 1) if measure == "success" else (min(levels), max(levels))
    return [
        {
            "retries": cell.attempts - 1,
            "base_delay": cell.base_delay,
            "current": cell.current,
            "shade": (level - low) / (high - low or 1),
            "simulated": _short(getattr(cell, measure), measure),
            "exact": "" if (exact := getattr(cell, f"exact_{measure}")) is None else f"={_short(exact, measure)}",
            **{name: f"{show(getattr(cell, name))} ({_exact(cell, name)})" for name, show in MEASURES.items()},
        }
        for cell, level in zip(cells, levels, strict=True)
    ]


def _short(value: float, measure: str) -> str:
    """To fit a cell on a phone. A success rate short of 100% never reads as 100."""
    if measure == "success":
        return "100" if value == 1 else f"{min(99.9, 100 * value):.1f}"
    return f"{value:.3g}" if value < 1_000 else f"{value:.0f}"
