"""Sentences as keys and values, turned into English or Korean only when they are shown."""

from .escaping import original_text, printable, printable_json, to_csv
from .masking import LOOK_AHEAD, excerpt, one_line, redact, redact_wording
from .messages import (
    LANGUAGES,
    Language,
    Message,
    Value,
    ago,
    bilingual,
    catalogue,
    figure,
    literal,
    render,
    say,
    shortened,
)
from .named_secrets import MASK

__all__ = [
    "LANGUAGES",
    "LOOK_AHEAD",
    "MASK",
    "Language",
    "Message",
    "Value",
    "ago",
    "bilingual",
    "catalogue",
    "excerpt",
    "figure",
    "literal",
    "one_line",
    "original_text",
    "printable",
    "printable_json",
    "redact",
    "redact_wording",
    "render",
    "say",
    "shortened",
    "to_csv",
]
