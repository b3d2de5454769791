"""An upload's calls in the shared player, a page at a time, so that 100,000 of them cost no more than 100."""

import math

import streamlit as st

from engine.fitting import Upload
from engine.importing import ImportedCall, as_rows, have_starts, without_idle_time

from ..markup import caption
from ..player import play
from ..session import t
from ..widgets import remembered

CALLS_A_PAGE = 100
EVERY_RUN = -1


@st.fragment
def show_calls(upload: Upload) -> None:
    st.subheader(t("importing.page.calls"), anchor=False)
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        run = _choose_run(upload)
        only_failed = st.toggle(t("importing.page.only_failed"), **remembered(f"upload-failed-{upload.id}", False))
        excerpt = upload.whole if run == EVERY_RUN else upload.runs[run]
        calls, total = (excerpt.failed, excerpt.failures) if only_failed else (excerpt.calls, excerpt.count)
        selection = f"{upload.id}-{run}-{only_failed}"
        first = _choose_page(calls, selection)
    if not calls:
        caption(t("importing.page.none_failed"))
        return
    calls_shown = calls[first : first + CALLS_A_PAGE]
    rows = as_rows(calls_shown, first + 1)
    told = [t("importing.page.range", first=first + 1, last=first + len(rows), total=total)]
    if total > len(calls):
        told.append(t("importing.page.excerpt", shown=len(calls)))
    if not have_starts(calls_shown):
        told.append(t("importing.page.unplaced"))
    compact = without_idle_time(rows)
    if compact and controls.toggle(t("importing.page.skip_idle"), **remembered("upload-skip-idle", True)):
        rows = compact
        told.append(t("importing.page.idle_skipped"))
    caption(" ".join(told))
    play("upload", rows, run_id=f"{selection}-{first}-{rows is compact}", autoplay=False)


def _choose_run(upload: Upload) -> int:
    if not upload.runs:
        return EVERY_RUN
    labels = {EVERY_RUN: t("importing.page.every_run")} | {
        index: t("importing.page.run", number=index + 1, id=run.id[:12], calls=run.count, failures=run.failures)
        for index, run in enumerate(upload.runs)
    }
    memory = remembered(f"upload-run-{upload.id}", EVERY_RUN)
    chosen: int = st.selectbox(t("importing.page.runs"), labels, format_func=labels.__getitem__, width=380, **memory)
    return chosen


def _choose_page(calls: list[ImportedCall], selection: str) -> int:
    """The index of the page's first call."""
    pages = math.ceil(len(calls) / CALLS_A_PAGE)
    if pages <= 1:
        return 0
    memory = remembered(f"upload-page-{selection}", 1)
    page: int = st.number_input(t("importing.page.page", pages=pages), 1, pages, width=180, **memory)
    return (page - 1) * CALLS_A_PAGE
