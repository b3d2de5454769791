"""What both pages have: whose agent it is, the failure controls, and what to keep in mind."""

import streamlit as st

from engine.live import runs_per_hour
from engine.own_code import MODEL, ServedAgent, caveats, tables_for
from engine.text import redact

from .. import session
from ..markup import caption, notice, tool_heading
from ..playground import Fields, fault_fields, places_in_sight, probability_slider, scenario_file_form
from ..session import t, words
from ..widgets import expander, show_refusal


def agent_to_play() -> ServedAgent | None:
    served = ServedAgent.current
    return served if served and served.plays(session.scenario()) else None


def way_back() -> None:
    """Above the built-in agent, so that nobody takes it for the operator's."""
    if served := ServedAgent.current:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            notice(t("own_agent.page.built_in", agent=served.agent.spec.name), "warning")
            st.button(t("own_agent.page.back"), key="own-back", on_click=session.start_from, args=(served.opening,))


def failure_sidebar(served: ServedAgent) -> None:
    scenario = session.scenario()
    with st.sidebar, st.container(gap="xsmall"):
        st.subheader(t("settings.tools"), anchor=False)
        for place in places_in_sight(len(served.tools)):
            _tool_card(served, served.tools[place], place)
        caption(t("own_agent.page.no_retries"))
        fields = Fields("run")
        fields.count("seed", scenario.seed)
        show_refusal("run")
        if (section := expander(t("settings.section.file"), "section-file", icon=":material/description:")).open:
            with section:
                scenario_file_form(scenario)


def show_caveats(served: ServedAgent) -> None:
    if served.calls_a_model:
        caption(t("own_agent.page.model", most=runs_per_hour()))
    for caveat in caveats(served.agent, session.scenario()):
        notice(words(caveat), "warning")


def _tool_card(served: ServedAgent, tool: str, place: int) -> None:
    agent, scenario = served.agent, session.scenario()
    table = tables_for(agent, scenario).get(tool, tool)
    fields, faults = Fields(f"tool{place}", ("tools", table)), scenario.tool(table)
    with st.container(border=True, gap="xxsmall", key=f"tool-card-{place}"):
        tool_heading(redact(tool))
        probability_slider(fields, faults)
        if tool == MODEL and tool not in agent.tools:
            caption(t("own_agent.page.the_model"))
        if tool in agent.spec.writes:
            caption(t("own_agent.page.writes"))
        if not agent.first_run().attempts_of(tool):
            caption(t("own_agent.page.not_reached"))
        if (more := expander(t("settings.more"), f"more-{place}", type="compact")).open:
            with more:
                fault_fields(fields, faults)
        show_refusal(f"{fields.key}-")
