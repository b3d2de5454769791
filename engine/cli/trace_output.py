"""A run on the command line: stored, and printed for people or as JSON."""

from ..store import StoreError, new_visit, shared_store
from ..stories import friendly_name
from ..text import Language, Value, figure, render, say, shortened
from ..trace import Row, Trace
from ..views import COLUMNS, answer_text, arguments_text, result_text, revelations, trace_as_json, what_follows
from .output import print_aside, print_json, print_table, print_text

LONGEST_ARGUMENTS = 40


def print_trace(trace: Trace, *, as_json: bool) -> None:
    if as_json:
        print_json(trace_as_json(trace))
        return
    language = trace.language

    def tell(key: str, **values: Value) -> None:
        print_text(render(say(key, **values), language))

    tell("answer.question", question=trace.question)
    print_text()
    print_rows(trace.rows, language, live=trace.live)
    print_text()
    if trace.answer:
        print_text(answer_text(trace.answer, language))
    else:
        tell("answer.crashed", error=trace.error)
    for fallback in trace.fallbacks:
        print_text()
        tell(f"answer.fallback.{fallback}")
    if revealed := revelations(trace):
        print_text()
        tell("answer.heading.revealed" if trace.answer else "answer.heading.lost")
        for revelation in revealed:
            print_text(f"- {render(revelation, language)}")
    print_text()
    outcome = say(f"names.outcome.{trace.outcome}")
    footer = "answer.footer_without_seed" if trace.seed is None else "answer.footer"
    tell(footer, outcome=outcome, seconds=trace.duration, seed=str(trace.seed), id=trace.trace_id)


def print_rows(rows: list[Row], language: Language, *, live: bool = False) -> None:
    headings = [render(say(f"names.column.{column}"), language) for column in COLUMNS]
    print_table(headings, (_cells(row, language, live=live) for row in rows))


def _cells(row: Row, language: Language, *, live: bool) -> list[object]:
    return [
        row.step,
        row.worker or (None if row.layer in ("tool", "model") else row.target),
        render(friendly_name(None, row.layer, row.target, row.source), language)
        if row.layer in ("tool", "model")
        else None,
        shortened(arguments_text(row.args), LONGEST_ARGUMENTS),
        row.attempt,
        result_text(row, language, live=live),
        figure(round(row.duration_ms)),
        render(what_follows(row), language),
    ]


def store_run(trace: Trace) -> None:
    """Store the run as a visit of its own. Trouble with the store is a warning, and never stops the command."""
    try:
        shared_store().keep(trace, visit=new_visit(), source="command_line")
    except StoreError as error:
        warning = render(say("traces.not_stored", problem=error.message), "en")
        print_aside(f"Warning: {warning}")
