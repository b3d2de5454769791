"""`trace`: a stored run, printed again."""

from typing import Annotated

import typer

from ...inputs import InputError
from ...store import shared_store, trace_id_in
from ...text import render, say
from ...trace import Trace
from ...views import trace_as_otlp
from ..options import JsonFlag
from ..output import print_json, print_text
from ..trace_output import print_rows, print_trace


def command(
    trace_id: Annotated[str, typer.Argument(metavar="ID", help="The run's id, or a link to it.")],
    as_json: JsonFlag = False,
    otlp: Annotated[bool, typer.Option("--otlp", help="Print OTLP JSON, a span for each attempt.")] = False,
) -> None:
    """Print a stored run again."""
    if as_json and otlp:
        raise InputError(say("traces.cli.one_format"))
    entry, trace = shared_store().find(trace_id_in(trace_id))
    if otlp:
        print_json(trace_as_otlp(trace))
    elif entry.source == "recorder" and not as_json:
        _print_recording(trace)
    else:
        print_trace(trace, as_json=as_json)


def _print_recording(trace: Trace) -> None:
    """People's own functions have no question, seed or answer to print."""
    print_text(render(trace.question, "en") + "\n")
    print_rows(trace.rows, "en")
    notes = [
        say("traces.cli.failed_call", step=item.step, tool=item.tool, why=item.why) for item in trace.items if item.why
    ]
    if trace.error:
        notes.append(say("traces.recorded.crashed", error=trace.error))
    if trace.answer and trace.answer.notice:
        notes.append(trace.answer.notice)
    for note in (*notes, say("traces.cli.recorded", seconds=trace.duration, id=trace.trace_id)):
        print_text("\n" + render(note, "en"))
