"""Lessons: predict, watch two runs on the same luck, see the answer, and try a challenge. Alone, or as a class."""

import streamlit as st

from engine.lessons import course
from pages.ui.lessons import attend, current_member, study_alone, teach
from pages.ui.markup import asset, notice
from pages.ui.session import t
from pages.ui.shell import shell

with shell("lessons"):
    st.html(f"<style>{asset('lessons/lessons.css')}</style>")

    lessons, member = course(), current_member()
    if not lessons.lessons:
        notice(t("lessons.none"), "error")
    elif member is None:
        study_alone(lessons)
    elif member.is_teacher:
        teach(lessons, member)
    else:
        attend(lessons, member)
