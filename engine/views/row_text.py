"""A row in words, for the tables on the page and in the terminal."""

from typing import Any

from ..text import Language, Message, literal, printable_json, render, say
from ..trace import Row

SIGNS = {"running": "…", "ok": "✓", "empty": "∅", "failed": "✕"}
STALE_SIGN = "◷"


def row_sign(row: Row) -> str:
    """A saved copy is no success."""
    return STALE_SIGN if row.source == "saved_copy" else SIGNS[row.outcome]


def arguments_text(args: dict[str, Any]) -> str:
    return ", ".join(f"{name}={printable_json(value, indent=None)}" for name, value in args.items())


def outcome_text(row: Row) -> Message:
    if row.source == "saved_copy":
        return say("answer.stale_mark")
    return literal(row.error) if row.error else say(f"names.row.{row.outcome}")


def result_text(row: Row, language: Language, *, live: bool = False) -> str:
    """The sign, the outcome and any note. In a `live` run, injected faults are told apart from real ones."""
    notes = [outcome_text(row), row.note]
    failed_by_itself = row.outcome == "failed" and row.layer in ("tool", "model") and row.error != "CancelledError"
    if live and (row.injected or failed_by_itself):
        notes.append(say("player.injected" if row.injected else "player.not_injected"))
    return f"{row_sign(row)} " + " · ".join(render(note, language) for note in notes if note)


def what_follows(row: Row) -> Message | None:
    if row.gave_up:
        return say(f"names.gave_up.{row.gave_up}")
    return None if row.wait is None else say("text.seconds", seconds=row.wait)
