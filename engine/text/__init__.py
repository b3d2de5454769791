"""Sentences as keys and values, turned into English or Korean only when they are shown."""

from .ages import ago
from .catalogue import LANGUAGES, Language, catalogue
from .control_characters import printable, printable_json
from .message import Message, Value, bilingual, literal, say
from .rendering import figure, render, shortened
from .spreadsheet import original_text, to_csv

__all__ = [
    "LANGUAGES",
    "Language",
    "Message",
    "Value",
    "ago",
    "bilingual",
    "catalogue",
    "figure",
    "literal",
    "original_text",
    "printable",
    "printable_json",
    "render",
    "say",
    "shortened",
    "to_csv",
]
