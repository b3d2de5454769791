"""`purge`: the operator deletes stored runs."""

from typing import Annotated

import typer

from ...inputs import InputError
from ...store import shared_store, trace_id_in
from ...text import render, say
from ..output import print_text


def command(
    trace_id: Annotated[str | None, typer.Argument(metavar="[ID]", help="One run's id, or a link to it.")] = None,
    older_than: Annotated[float | None, typer.Option(min=0, metavar="DAYS", help="Every run older than this.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every run of every visitor.")] = False,
) -> None:
    """Delete stored runs for good: one, the old ones, or all."""
    if (trace_id is not None) + (older_than is not None) + everything != 1:
        raise InputError(say("traces.cli.purge_what"))
    store = shared_store()
    if trace_id is None:
        count = store.purge(older_than_days=older_than)
    elif not (count := store.purge_run(wanted := trace_id_in(trace_id))):
        raise InputError(say("traces.unknown", id=wanted, policy=None))
    print_text(render(say("traces.deleted", count=count), "en"))
