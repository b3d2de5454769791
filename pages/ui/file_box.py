"""An upload box that says why it turned a file away."""

from collections.abc import Callable, Sequence

import streamlit as st

from engine.inputs import MAX_FILE_BYTES

from .markup import notice
from .session import t


def file_box(
    label: str, key: str, take: Callable[[], None], *, megabytes: int, rule: str, endings: Sequence[str] | None = None
) -> None:
    """`rule` words the limits. The browser enforces them without telling the server, so page.css reveals it."""
    with st.container(key=f"file-box-{key}", gap="xsmall"):
        st.file_uploader(label, type=endings, max_upload_size=megabytes, key=key, on_change=take)
        notice(t("shell.not_taken", rule=rule), "not-taken")


def toml_box(label: str, key: str, take: Callable[[], None]) -> None:
    # Streamlit counts in whole megabytes; the reader refuses what lies between.
    rule = t("shell.toml_rule", kib=MAX_FILE_BYTES // 1024)
    file_box(label, key, take, megabytes=1, rule=rule, endings=("toml", "txt"))
