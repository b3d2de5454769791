"""The Playground's settings, and saving and loading them as TOML."""

from dataclasses import replace
from typing import get_args

import streamlit as st

from engine.inputs import InputError
from engine.lab import forecast
from engine.scenario import ROLE_POLICY, TOOL_POLICY, Scenario, StoryName, dump_scenario, parse_scenario
from engine.stories import story_of, with_story
from engine.text import say

from .. import session
from ..downloads import download
from ..file_box import toml_box
from ..markup import caption, fill, notice, tool_heading
from ..server import expect_to_rerun
from ..session import t, words
from ..widgets import expander, mirror_choice, remembered, show_refusal
from .fields import Fields, custom_tool_fields, fault_fields, main_sliders, retry_fields, source_fields
from .redrawing import STAGE, follow, need_whole_drawings, redraw_stage

TOOLS_A_PAGE = 6


def settings_sidebar(*, beside_stage: bool = False) -> None:
    """Beside the stage, a tool's slider redraws only what it changes."""
    scenario = session.scenario()
    with st.sidebar.container(gap="xsmall"):
        st.subheader(t("settings.tools"), anchor=False)
        for number in places_in_sight(len(scenario.tool_names)):
            with st.container(border=True, gap="xxsmall", key=f"tool-card-{number}"):
                _tool_card(scenario, scenario.tool_names[number], number, beside_stage=beside_stage)
        sections = {
            "defences": (_defences, "shield"),
            "roles": (_roles, "groups"),
            "retry": (_default_retry, "replay"),
            "run": (_run_settings, "tune"),
            "file": (scenario_file_form, "description"),
        }
        switched_off = sum(not is_on for _, is_on in scenario.defences)
        if switched_off:
            caption(t("settings.defences_off", count=switched_off))
        for name, (draw, icon) in sections.items():
            section = expander(t(f"settings.section.{name}"), f"section-{name}", icon=f":material/{icon}:")
            if section.open:
                if beside_stage and name == "file":
                    need_whole_drawings()
                with section:
                    draw(scenario)
            show_refusal(name)


def places_in_sight(tools: int) -> range:
    if tools <= TOOLS_A_PAGE:
        return range(tools)
    pages = [range(first, min(first + TOOLS_A_PAGE, tools)) for first in range(0, tools, TOOLS_A_PAGE)]
    labels = [t("settings.tool_page", first=page.start + 1, last=page.stop, count=tools) for page in pages]
    chosen: int = st.selectbox(
        t("settings.tools"),
        range(len(pages)),
        format_func=labels.__getitem__,
        label_visibility="collapsed",
        **remembered(f"tool-page-{tools}", 0),
    )
    return pages[chosen]


def _tool_card(scenario: Scenario, name: str, number: int, *, beside_stage: bool) -> None:
    fields, settings = Fields(f"tool{number}", ("tools", name)), scenario.tool(name)
    tool_heading(words(story_of(scenario).tools[name].label))
    if beside_stage:
        # A click in a fragment waits for a drawing of the whole page to finish, where any other would cut it short.
        _sliders_of_the_stage(fields, name)
        follow(lambda: session.scenario().tool(name), lambda place: place.html(_forecast(name)))
    else:
        _sliders(fields, name)
        st.html(_forecast(name))
    more = expander(t("settings.more"), f"more-{number}", type="compact")
    if more.open:
        if beside_stage:
            need_whole_drawings()
        with more:
            fault_fields(fields, settings)
            retry_fields(fields.under("retry"), scenario.tool_policy(name), scenario.retry.over(TOOL_POLICY))
            if scenario.story == "custom":
                custom_tool_fields(fields, settings)
            source_fields(fields, scenario, name)
            caption(t("settings.code_name", name=name))
    show_refusal(f"{fields.key}-")


@st.fragment
def _sliders_of_the_stage(fields: Fields, tool: str) -> None:
    """A fragment reruns with its first arguments, so the settings must not be among them."""
    expect_to_rerun(STAGE)
    _sliders(replace(fields, redraw=redraw_stage), tool)


def _sliders(fields: Fields, tool: str) -> None:
    scenario = session.scenario()
    main_sliders(fields, scenario.tool(tool), scenario.retry.over(TOOL_POLICY))


def _forecast(tool: str) -> str:
    scenario = session.scenario()
    return fill("playground/forecast.html", scenario.language, forecast=forecast(scenario, tool))


def _defences(scenario: Scenario) -> None:
    caption(t("settings.defences_intro"))
    fields = Fields("defences", ("defences",))
    for name, is_on in scenario.defences:
        fields.switch(name, is_on, section="defence")


def _roles(scenario: Scenario) -> None:
    workers = story_of(scenario).worker_labels
    roles = [
        (("planner",), t("names.layer.planner"), scenario.planner),
        *((("workers", name), words(label), scenario.worker(name)) for name, label in workers.items()),
        (("synthesizer",), t("names.layer.synthesizer"), scenario.synthesizer),
    ]
    labels = [f"{place + 1}. {label}" for place, (_, label, _) in enumerate(roles)]
    chosen = st.selectbox(
        t("settings.role"),
        range(len(roles)),
        format_func=labels.__getitem__,
        **remembered(f"role-{scenario.story}-{len(roles)}", 0),
    )
    path, _, settings = roles[chosen]
    fields = Fields(f"roles{chosen}", path)
    main_sliders(fields, settings, ROLE_POLICY)
    fault_fields(fields, settings)
    retry_fields(fields.under("retry"), settings.retry.over(ROLE_POLICY), ROLE_POLICY)


def _default_retry(scenario: Scenario) -> None:
    caption(t("settings.retry_intro"))
    fields, policy = Fields("retry", ("retry",)), scenario.retry.over(TOOL_POLICY)
    left, right = st.columns(2)
    with left:
        fields.retry_count(policy.attempts, TOOL_POLICY.attempts)
    with right:
        fields.number("base_delay", policy.base_delay, inherited=TOOL_POLICY.base_delay)
    retry_fields(fields, policy, TOOL_POLICY)


def _run_settings(scenario: Scenario) -> None:
    names = {story: t(f"names.story.{story}") for story in get_args(StoryName)}
    story = mirror_choice(
        "run-story", scenario.story, lambda new: session.start_from(with_story(session.scenario(), new))
    )
    st.selectbox(t("settings.field.story"), list(names), format_func=names.__getitem__, **story)
    fields = Fields("run")
    fields.count("seed", scenario.seed)
    fields.count("max_steps", scenario.max_steps)
    fields.switch("parallel", scenario.parallel)


UPLOAD_KEY = "scenario-upload"


def scenario_file_form(scenario: Scenario) -> None:
    download(t("share.save"), lambda: dump_scenario(scenario), "scenario.toml", "save-scenario")
    toml_box(t("share.load"), UPLOAD_KEY, _load)
    if report := st.session_state.pop("scenario-upload-report", None):
        notice(words(report[0]), report[1])


def _load() -> None:
    if upload := st.session_state[UPLOAD_KEY]:
        try:
            session.start_from(parse_scenario(upload.getvalue()))
            report = say("share.loaded"), "info"
        except InputError as error:
            report = say("share.not_loaded", problem=error.message), "error"
        st.session_state["scenario-upload-report"] = report
