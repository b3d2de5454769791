"""Work that follows the settings by itself: in the background, with progress and Stop if it takes a while."""

from collections.abc import Callable
from concurrent.futures import wait
from typing import Any, TypeVar

import streamlit as st

from engine.inputs import InputError
from engine.lab import Job
from engine.simulation import Progress, Stopped

from ..markup import notice
from ..session import t, words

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
