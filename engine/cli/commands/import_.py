"""`import`: another system's tool calls, summed up or fitted as a scenario."""

from pathlib import Path
from typing import Annotated

import typer

from ...fitting import HEADINGS, Fit, figure_row, fit_scenario
from ...importing import (
    ANSWERS,
    COLUMNS,
    PICKABLE,
    Calls,
    Imported,
    Question,
    ReadOptions,
    ToolSummary,
    UnreadTableError,
    as_rows,
    import_file,
    in_order,
    kinds_text,
    summarise,
    summary_as_json,
)
from ...inputs import InputError, name_key, naming, quote
from ...lab import percent, percent_range
from ...scenario import dump_scenario, may_write, with_writers
from ...text import Message, figure, printable, render, say
from ..options import JsonFlag, OutputFile
from ..output import print_aside, print_json, print_or_save, print_table, print_text
from ..trace_output import print_rows

MOST_CALLS_PRINTED = 20
MOST_TOOLS_PRINTED = 100

TraceFile = Annotated[Path, typer.Argument(metavar="FILE", help="A trace in JSON, JSON lines, or a CSV.")]
ScenarioFlag = Annotated[bool, typer.Option("--scenario", help="Print a scenario fitted to the calls.")]
WritesOption = Annotated[
    str | None, typer.Option(metavar="A,B", help="With --scenario: the tools that change something, or none.")
]
ColumnsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="NAME=HEADING",
        help="Which column is the tool, status, duration, start, end, error, call_id or attempt. Repeat it for each.",
    ),
]
UnitOption = Annotated[str | None, typer.Option("--unit", metavar="UNIT", help="The duration's: ms, s, us or ns.")]
EncodingOption = Annotated[str | None, typer.Option("--encoding", metavar="NAME", help="Such as cp1252 or shift_jis.")]
TimesOption = Annotated[
    str | None,
    typer.Option("--times", metavar="FORM", help="Where times can be read two ways: day-first, minutes-seconds, …"),
]
DecimalOption = Annotated[
    str | None, typer.Option("--decimal", metavar="MARK", help="Where 1,234 can be read two ways: point or comma.")
]


def command(
    file: TraceFile,
    as_json: JsonFlag = False,
    as_scenario: ScenarioFlag = False,
    output: OutputFile = None,
    writes: WritesOption = None,
    columns: ColumnsOption = None,
    unit: UnitOption = None,
    times: TimesOption = None,
    decimal: DecimalOption = None,
    encoding: EncodingOption = None,
) -> None:
    """Read your own system's tool calls, and print each tool's failures and latency."""
    if as_json and as_scenario:
        raise InputError(say("importing.one_form"))
    if output and not as_scenario:
        raise InputError(say("importing.output_needs_scenario"))
    imported = _read(file, _read_options(columns, encoding, unit=unit, times=times, decimal=decimal))
    tools = summarise(imported.calls)
    if as_json:
        print_json(summary_as_json(tools, imported.notes))
    elif as_scenario:
        print_or_save(_scenario_text(fit_scenario(tools), writes, imported.notes), output, made_from=file)
    else:
        _print_calls(imported.calls)
        _print_tools(tools)
        _print_fit(fit_scenario(tools))
    # Last, where they stay in sight however long the result is.
    print(end="", flush=True)
    for note in imported.notes:
        print_aside(f"Note: {_english(note)}")


def _read_options(columns: list[str] | None, encoding: str | None, **answers: str | None) -> ReadOptions:
    picks: dict[str, str] = {}
    for pick in columns or ():
        written, equals, heading = pick.partition("=")
        name = name_key(written)
        if name == "duration_ms":
            name, answers["unit"] = "duration", answers["unit"] or "ms"
        with naming("--column"):
            if not equals or name not in PICKABLE:
                raise InputError(say("importing.bad_pick", value=quote(pick), allowed=PICKABLE))
            if name in picks:
                raise InputError(say("input.twice", name=quote(name)))
        picks[name] = heading.strip()
    for option, answer in answers.items():
        with naming(f"--{option}"):
            if answer and answer.strip().lower() not in ANSWERS[option]:
                raise InputError(say("input.choice", allowed=ANSWERS[option], value=quote(answer)))
        answers[option] = answer and answer.strip().lower()
    return ReadOptions(encoding, picks, **answers)


def _read(file: Path, options: ReadOptions) -> Imported:
    try:
        imported = import_file(file, options)
    except UnreadTableError as error:
        layout = error.layout
        if not (layout.question or layout.doubled) and (layout.is_complete or not layout.header):
            raise
        advice = _how_to_answer(layout.question) if layout.question else say("importing.how_to_pick")
        raise InputError(say("text.sentences", parts=(error.message, advice))) from None
    if imported.layout and imported.layout.question:
        imported.notes.append(_how_to_answer(imported.layout.question))
    return imported


def _how_to_answer(question: Question) -> Message:
    return say("importing.how_to_answer", flags=tuple(f"--{question.option} {answer}" for answer in question.answers))


def _print_calls(calls: Calls) -> None:
    print_rows(as_rows(calls.take(in_order(calls)[:MOST_CALLS_PRINTED])), "en")
    if len(calls) > MOST_CALLS_PRINTED:
        print_text(_english(say("importing.first_calls", shown=MOST_CALLS_PRINTED, count=len(calls))))
    print_text()


def _print_tools(tools: list[ToolSummary]) -> None:
    print_table(
        [_english(say(f"importing.column.{column}")) for column in COLUMNS],
        (
            [
                *(tool.name, figure(tool.count), figure(tool.failures), percent(tool.failure_rate)),
                *(_english(percent_range(*tool.interval)), _english(kinds_text(tool))),
                *(None if latency is None else figure(latency) for latency in (tool.p50_ms, tool.p95_ms)),
            ]
            for tool in tools[:MOST_TOOLS_PRINTED]
        ),
    )
    if len(tools) > MOST_TOOLS_PRINTED:
        print_text(_english(say("importing.first_tools", shown=MOST_TOOLS_PRINTED, count=len(tools))))
    print_text()


def _scenario_text(fit: Fit, writers: str | None, notes: list[Message]) -> str:
    """The scenario file, with what it rests on as comments. `writers` is names with commas between, or "none"."""
    scenario = fit.scenario
    if writers is not None:
        names = [writers] if writers in scenario.tools else [name for name in writers.split(",") if name.strip()]
        scenario = with_writers(scenario, [] if names == ["none"] and "none" not in scenario.tools else names)
    remarks = list(map(_english, notes))
    for name, tool in fit.tools.items():
        rate, interval = percent(tool.failure_rate), percent_range(*tool.interval)
        sample = say(
            "fitting.sample", tool=name, failures=tool.failures, count=tool.count, rate=rate, interval=interval
        )
        remarks.append(_english(sample))
        remarks += [
            "  {}: observed {}, simulated {}  {}".format(*map(_english, figure_row(each))) for each in fit.figures[name]
        ]
    asked = [say("fitting.doubt.may_write")] if any(map(may_write, scenario.tools.values())) else []
    remarks += map(_english, (say("fitting.lower_bound"), *fit.warnings, *fit.causes, *fit.notes, *asked))
    return "".join(f"# {printable(remark)}\n" for remark in remarks) + f"\n{dump_scenario(scenario).rstrip()}"


def _print_fit(fit: Fit) -> None:
    print_text(_english(say("fitting.check.title")))
    print_table(
        [_english(heading) for heading in (say("importing.column.tool"), *HEADINGS)],
        (
            [None if place else name, *map(_english, figure_row(figure))]
            for name, figures in fit.figures.items()
            for place, figure in enumerate(figures)
        ),
    )
    print_text()
    for remark in (say("fitting.check.intro"), say("fitting.lower_bound"), *fit.warnings, *fit.causes, *fit.notes):
        print_text(_english(remark))


def _english(words: Message | str) -> str:
    return words if isinstance(words, str) else render(words, "en")
