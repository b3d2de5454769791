"""Bring your own: a visitor's trace file or CSV, its tools' failures, and the way from there to the Lab."""

import math
import secrets
import threading
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from engine.fitting import Reading, Upload, read_isolated
from engine.importing import (
    ANSWERS,
    COLUMNS,
    ENCODINGS,
    MAX_DEPTH,
    MAX_MEGABYTES,
    PICKABLE,
    ImportedCall,
    Question,
    ReadOptions,
    as_rows,
    have_starts,
    kinds_text,
    shown,
    without_idle_time,
)
from engine.lab import percent, percent_range
from engine.text import figure
from pages.ui.persistence import persist_in_memory

from ..downloads import download
from ..file_box import file_box
from ..markup import asset, caption, fill, notice
from ..player import play
from ..session import language, t, words
from ..widgets import expander, remembered
from .fit import show_fit

LONGEST_FILE_NAME = 80

EXAMPLE = """tool,status,duration_ms,start,error
search,ok,310,2026-05-31 09:00:00,
search,error,5000,2026-05-31 09:00:02,TimeoutError
stock,429,45,2026-05-31 09:00:03,"""

LONGEST_HEADING = 60

CALLS_A_PAGE = 100
EVERY_RUN = -1


@dataclass(slots=True)
class Request:
    """One reading of the file in the box. A click meanwhile starts a second run of the page, which waits for it."""

    options: ReadOptions = field(default_factory=ReadOptions)
    reading: Reading | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)
    id: str = field(default_factory=lambda: secrets.token_hex(4))


@dataclass
class Box:
    """The visitor's own, which outlasts a reload. A file that is refused leaves the last good `upload` in place."""

    upload: Upload | None = None
    request: Request = field(default_factory=Request)
    removals: int = 0

    @property
    def key(self) -> str:
        """Only a new key empties the box."""
        return f"upload-file-{self.removals}"

    def read_again(self, options: ReadOptions | None = None) -> None:
        self.request = Request(options or ReadOptions())

    def read(self, file: UploadedFile) -> Reading:
        request = self.request
        with request.lock:
            if request.reading is None:
                request.reading = read_isolated(shown(file.name, LONGEST_FILE_NAME), file.getvalue(), request.options)
        if request is self.request:
            self.upload = request.reading.upload or self.upload
        return request.reading


def _take_over(earlier: Box) -> None:
    _visitors_box().upload = earlier.upload


_visitors_box: Callable[[], Box] = persist_in_memory("upload-box", Box, _take_over)


def _forget() -> None:
    current = _visitors_box()
    current.upload, current.request = None, Request()
    current.removals += 1


def upload_section() -> None:
    st.html(f"<style>{asset('uploads/uploads.css')}</style>")
    box = _visitors_box()
    # No list of extensions: the content decides the form, and collectors name their files as they please.
    file_box(
        t("importing.page.choose"),
        box.key,
        box.read_again,
        megabytes=MAX_MEGABYTES,
        rule=t("importing.page.rule", megabytes=MAX_MEGABYTES),
    )
    # The spinner takes the last refusal's place, which would otherwise stay on screen while the next file is read.
    outcome = st.empty()
    if file := st.session_state.get(box.key):
        with outcome, nullcontext() if box.request.reading else st.spinner(t("importing.page.reading")):
            reading = box.read(file)
        with outcome.container(key="upload-outcome"):
            if reading.refusal:
                notice(words(reading.refusal), "error")
            if reading.question:
                _ask(box, reading.question)
            _show_reading_form(box, reading)
    caption(t("importing.page.privacy"))
    upload = box.upload
    if upload is None:
        _show_forms()
        return
    _show_upload(upload)
    _show_calls(upload)
    if (forms := expander(t("importing.page.forms"), "upload-forms")).open:
        with forms:
            _show_forms()


def _show_forms() -> None:
    traces, calls = st.columns(2, border=True)
    traces.markdown(t("importing.page.traces", megabytes=MAX_MEGABYTES, depth=MAX_DEPTH))
    calls.markdown(t("importing.page.csv"))
    calls.code(EXAMPLE, language=None)


def _ask(box: Box, question: Question) -> None:
    """An answer reads the file again at once."""
    key, options = f"upload-answer-{box.request.id}", box.request.options

    def answer() -> None:
        box.read_again(replace(options, **{question.option: st.session_state[key]}))

    labels = _answer_labels(question.option, question.answers)
    st.radio(t(f"importing.ask.{question.option}"), labels, None, labels.__getitem__, key=key, on_change=answer)


def _answer_labels(option: str, answers: tuple[str, ...]) -> dict[str, str]:
    return {answer: t(f"importing.answer.{option}.{answer}") for answer in answers}


def _show_reading_form(box: Box, reading: Reading) -> None:
    """Open beside a refusal that asks no question of its own, and collapsed otherwise."""
    if reading.refusal and not reading.question:
        _show_form(box, reading)
    elif (section := expander(t("importing.choose.title"), "upload-choose")).open:
        with section:
            _show_form(box, reading)


def _show_form(box: Box, reading: Reading) -> None:
    layout, options = reading.layout, box.request.options
    with st.form("upload-reading", border=bool(reading.refusal)):
        picks, answers = dict(options.columns), {option: getattr(options, option) for option in ANSWERS}
        with st.container(horizontal=True):
            if layout and any(layout.header):
                headings = {label: shown(label, LONGEST_HEADING) for label in layout.labels}
                for column in PICKABLE:
                    none = t("importing.choose.one_tool" if column == "tool" else "importing.choose.none")
                    current = layout.labels[layout.columns[column]] if column in layout.columns else ""
                    heading = _select(box, column, headings | {"": none}, current)
                    # What was recognised is left to the reader, which also knows such a column's unit.
                    if heading != current or column in layout.missing or column in layout.doubled:
                        picks[column] = heading
                # The others matter to few files, and are here so that an answer can be changed.
                for option in (option for option in ANSWERS if option == "unit" or answers[option]):
                    labels = {"": t("importing.choose.as_written")} | _answer_labels(option, ANSWERS[option])
                    answers[option] = _select(box, option, labels, answers[option] or "") or None
            automatic = {"": t("importing.choose.automatic")}
            encoding = _select(box, "encoding", automatic | ENCODINGS, options.encoding or "") or None
        if st.form_submit_button(t("importing.choose.read"), key="upload-read", icon=":material/refresh:"):
            if encoding != options.encoding:
                # Another encoding may spell the headings differently, and make them recognisable.
                picks = {column: heading for column, heading in picks.items() if heading and heading.isascii()}
            box.read_again(ReadOptions(encoding, picks, **answers))
            st.rerun()


def _select(box: Box, name: str, labels: Mapping[str, str], current: str) -> str:
    key, place = f"upload-pick-{name}-{box.request.id}-{language()}", list(labels).index(current)
    chosen: str = st.selectbox(t(f"importing.choose.{name}"), labels, place, labels.__getitem__, key=key, width=210)
    return chosen


def _show_upload(upload: Upload) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(t("importing.page.tools"), anchor=False, width="content")
        caption(t("importing.page.totals", file=upload.name, calls=upload.whole.count, failures=upload.whole.failures))
        st.button(t("importing.page.remove"), key="upload-remove", on_click=_forget, icon=":material/close:")
    for note in upload.notes:
        notice(words(note))
    _show_tools(upload)
    with st.container(horizontal=True, vertical_alignment="center"):
        caption(t("fitting.lower_bound"))
        download(t("importing.page.summary"), upload.summary_json, "tools.json", "upload-summary")
    show_fit(upload)


def _show_tools(upload: Upload) -> None:
    helpers = {"figure": figure, "percent": percent, "percent_range": percent_range, "kinds_text": kinds_text}
    st.html(fill("uploads/tools.html", language(), tools=upload.tools, columns=COLUMNS, **helpers))
    if upload.tool_count > len(upload.tools):
        caption(t("importing.page.first_tools", shown=len(upload.tools), count=upload.tool_count))


@st.fragment
def _show_calls(upload: Upload) -> None:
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
    with st.container():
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
