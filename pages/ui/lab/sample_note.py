"""For a tool that was fitted to a log: what its figures rest on, and the question that the log leaves open."""

import streamlit as st

from engine.inputs import InputError
from engine.lab import doubt_sentences, is_shaky, sample_sentence
from engine.scenario import may_write, with_writes

from .. import session
from ..markup import caption, notice
from ..session import t, words


def show_sample(tool: str) -> None:
    settings = session.scenario().tool(tool)
    if sample := sample_sentence(settings):
        told = " ".join(map(words, (sample, *doubt_sentences(settings))))
        if is_shaky(settings):
            notice(told, "warning")
        else:
            caption(told)


def ask_about_writes(tool: str) -> bool:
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
