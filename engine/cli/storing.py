"""The command line's use of the store."""

from ..store import StoreError, new_visit, shared_store
from ..text import render, say
from ..trace import Trace
from .output import print_aside


def store_run(trace: Trace) -> None:
    """Store the run as a visit of its own. Trouble with the store is a warning, and never stops the command."""
    try:
        shared_store().keep(trace, visit=new_visit(), source="command_line")
    except StoreError as error:
        warning = render(say("traces.not_stored", problem=error.message), "en")
        print_aside(f"Warning: {warning}")
