"""The parts of every tab: tiles, sentences, and work that runs in the background with progress and Stop.

Tiles and sentences are our own HTML, because any of them may hold a tool's name.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import wait
from typing import Any, NamedTuple, TypeVar

import streamlit as st

from engine.inputs import InputError
from engine.lab import Job, percent_range
from engine.simulation import Estimate, Progress, Stopped

from ..markup import fill, notice
from ..session import language, t, words


class Tile(NamedTuple):
    label: str
    value: str
    note: str = ""
    tone: str = ""


def tiles(entries: Iterable[Tile]) -> None:
    st.html(fill("lab/parts.html#tiles", language(), tiles=entries))


def conclusion(headline: str, details: Iterable[str] = ()) -> None:
    st.html(fill("lab/parts.html#conclusion", language(), headline=headline, details=list(details)))


def intro(section: str) -> None:
    st.html(fill("lab/parts.html#intro", language(), section=section))


def interval(share: Estimate) -> str:
    return words(percent_range(share.low, share.high))


def seconds(value: float | None) -> str:
    return "–" if value is None else t("text.seconds", seconds=value)


T = TypeVar("T")

# Most work is done within this, and then the results change in place with no progress bar in between.
PATIENCE = 1.2

Jobs = dict[str, tuple[object, Job[Any]]]


def _stop_all(jobs: Jobs) -> None:
    for _, job in jobs.values():
        job.stop()


@st.cache_resource(scope="session", on_release=_stop_all, show_spinner=False)
def _jobs() -> Jobs:
    """Released when the tab closes, so nothing goes on computing for nobody."""
    return {}


def result_of(name: str, inputs: object, work: Callable[[Progress], T], *, only_waits: bool = False) -> T | None:
    """What `work` gives for these inputs. While there is nothing to show yet, this draws the reason."""
    jobs = _jobs()
    if not is_started(name, inputs):
        forget(name)
        jobs[name] = inputs, Job(work, only_waits=only_waits)
        wait([jobs[name][1].future], PATIENCE)
    job: Job[T] = jobs[name][1]
    if not job.future.done():
        _watch(job)
        return None
    if job.stopped:
        with st.container(horizontal=True, vertical_alignment="center"):
            notice(t("lab.work.stopped" if job.future.exception() else "lab.work.stopped_early"), "warning")
            st.button(t("lab.work.again"), key="lab-again", on_click=forget, args=(name,), icon=":material/replay:")
    try:
        return job.future.result()
    except InputError as error:
        notice(words(error.message), "warning")
    except Stopped:
        pass
    return None


def is_started(name: str, inputs: object) -> bool:
    return name in _jobs() and _jobs()[name][0] == inputs


def forget(name: str) -> None:
    if entry := _jobs().pop(name, None):
        entry[1].stop()


@st.fragment(run_every=0.5)
def _watch(job: Job[Any]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(job.share_done, t("lab.work.running", percent=round(100 * job.share_done)))
        if st.button(t("lab.work.stop"), key="lab-stop", icon=":material/stop:"):
            job.stop()
            wait([job.future], PATIENCE)
    if job.future.done():
        st.rerun()
