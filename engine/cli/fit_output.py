"""A fitted scenario in the terminal. It brings in NumPy, so `import` loads it only when run."""

from ..fitting import HEADINGS, Fit, figure_row
from ..importing import sample_text
from ..scenario import dump_scenario, may_write, with_writers
from ..text import Message, printable, render, say
from .output import print_table, print_text


def scenario_text(fit: Fit, writers: str | None, notes: list[Message]) -> str:
    """The scenario file, with what it rests on as comments. `writers` is names with commas between, or "none"."""
    scenario = fit.scenario
    if writers is not None:
        names = [writers] if writers in scenario.tools else [name for name in writers.split(",") if name.strip()]
        scenario = with_writers(scenario, [] if names == ["none"] and "none" not in scenario.tools else names)
    remarks = list(map(_english, notes))
    for name, tool in fit.tools.items():
        remarks.append(_english(sample_text(name, tool)))
        remarks += [
            "  {}: observed {}, simulated {}  {}".format(*map(_english, figure_row(each))) for each in fit.figures[name]
        ]
    asked = [say("fitting.doubt.may_write")] if any(map(may_write, scenario.tools.values())) else []
    remarks += map(_english, (say("fitting.lower_bound"), *fit.warnings, *fit.findings, *fit.notes, *asked))
    return "".join(f"# {printable(remark)}\n" for remark in remarks) + f"\n{dump_scenario(scenario).rstrip()}"


def print_check(fit: Fit) -> None:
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
    for remark in (say("fitting.check.intro"), say("fitting.lower_bound"), *fit.warnings, *fit.findings, *fit.notes):
        print_text(_english(remark))


def _english(words: Message | str) -> str:
    return words if isinstance(words, str) else render(words, "en")
