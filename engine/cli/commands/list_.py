"""`list`: the operator's view of every stored run."""

from typing import Annotated

import typer

from ...store import Entry, shared_store
from ...text import render, say, shortened
from ..options import JsonFlag
from ..output import print_json, print_text

COLUMNS = ("id", "time", "source", "outcome", "failures", "question")
# Plain lines: rich's table would wrap the ids in a narrow terminal, and take half a minute for a full store.
LINE = "{:<32}  {:<16}  {:<15}  {:<17}  {:>15}  {}"
LONGEST_QUESTION = 50


def command(
    limit: Annotated[int | None, typer.Option(min=1, max=10**9, metavar="N", help="Only the newest N.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """List every visitor's stored runs, newest first."""
    store = shared_store()
    entries, settings = store.all_runs(limit=limit), store.settings()
    if as_json:
        runs = [_as_json(entry) for entry in entries]
        print_json({"path": str(store.path), "settings": settings.model_dump(exclude={"version"}), "runs": runs})
        return
    if entries:
        print_text(LINE.format(*(render(say(f"traces.column.{name}"), "en") for name in COLUMNS)))
        for entry in entries:
            print_text(LINE.format(*_cells(entry)))
        print_text()
    print_text(render(say("traces.cli.listed", count=len(entries), path=str(store.path)), "en"))
    print_text(render(settings.promise, "en"))


def _as_json(entry: Entry) -> dict[str, object]:
    return {
        "trace_id": entry.trace_id,
        "visit": entry.visit,
        "source": entry.source,
        "stored_at": entry.stored_at.isoformat(timespec="milliseconds"),
        "outcome": entry.outcome,
        "failures": entry.failures,
        "question": render(entry.question, "en"),
    }


def _cells(entry: Entry) -> list[object]:
    question = " ".join(render(entry.question, "en").split())
    return [
        entry.trace_id,
        f"{entry.stored_at.astimezone():%Y-%m-%d %H:%M}",
        render(say(f"traces.source.{entry.source}"), "en"),
        render(say(f"names.outcome.{entry.outcome}"), "en"),
        entry.failures,
        shortened(question, LONGEST_QUESTION),
    ]
