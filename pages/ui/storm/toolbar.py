"""Above the results: the model, a starting point, the visitor's own policy, and sharing."""

import streamlit as st

from engine.stories import story_of
from engine.storm import OVERLOADS, Overload, dump_storm

from .. import session
from ..downloads import download
from ..file_box import toml_box
from ..markup import caption, notice
from ..session import t, words
from ..widgets import mirror_choice, preset_box
from . import state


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
