"""What a teacher can project in place of the lesson: the way to join, and the class's results."""

from functools import lru_cache, partial

import segno
import streamlit as st
from streamlit.net_util import get_internal_ip

from engine.classroom import LIFETIME_HOURS, Member, Overview, grouped, most_wrong, reachable_url, results_as_csv
from engine.lessons import Course

from ...downloads import download
from ...links import page_url
from ...session import language, t
from ..challenges import Host
from ..navigation import place_titles
from ..text import show
from .membership import CODE_PARAMETER


def show_code(teacher: Member, overview: Overview) -> None:
    here = page_url("lessons", **{CODE_PARAMETER: teacher.code})
    url = reachable_url(here, st.get_option("server.address"), get_internal_ip)
    show(
        "classroom/invitation",
        code=grouped(teacher.code),
        address=(url or here).partition("?")[0],
        qr_code=url and _qr_code(url),
        students=overview.students,
        hours=LIFETIME_HOURS,
    )


def show_summary(course: Course, overview: Overview, host: Host) -> None:
    results = most_wrong(overview.polls, course)
    passes = {
        name: host.count(each)
        for name, each in course.challenges.items()
        if name in {*overview.passes, *overview.polls}
    }
    show("classroom/summary", results=results, passes=passes, titles=place_titles(course))
    if results:
        download(
            t("classroom.summary.download"), partial(results_as_csv, results, language()), "class.csv", "class-csv"
        )


@lru_cache(maxsize=64)
def _qr_code(url: str) -> str:
    return segno.make_qr(url).svg_data_uri(light="white", omitsize=True)
