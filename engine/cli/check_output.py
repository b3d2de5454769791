"""A check in the terminal. What comes before the result goes to stderr, so that it never spoils `--json`."""

import sys
from typing import Self

from ..own_code import (
    SIGNS,
    CheckedRun,
    CheckResult,
    OwnAgent,
    closing_lines,
    conclusion,
    expected_runs,
    fault_name,
    faults_shown,
    grid_row,
    problem_text,
    problems,
    quoted,
)
from ..text import Language, Message, redact, render, say
from .output import print_aside, print_table, print_text
from .trace_output import store_run

# Where stderr is a log, and a line cannot be written over.
LOGGED_EVERY = 10

_CLEAR_LINE = "\r\x1b[K"


def announce(agent: OwnAgent, plan: Message, language: Language) -> None:
    """What is about to happen, and what of it is real. It comes before the first run."""
    spec, real = agent.spec, [say("check.before.first")]
    if spec.writes:
        real.append(say("check.before.writes", tools=spec.writes))
    if spec.allow:
        real.append(say("check.before.allow", hosts=tuple(dict.fromkeys(host for host, _ in spec.allow))))
    tell(plan, language)
    tell(say("text.sentences", parts=tuple(real)), language)


def tell(message: Message, language: Language) -> None:
    print_aside(render(redact(message), language))


class ProgressLine:
    """Says what is about to happen, then stores and counts each run."""

    def __init__(self, agent: OwnAgent, language: Language) -> None:
        self._agent, self._language = agent, language
        self._expected, self._done = expected_runs(agent), 0

    def __enter__(self) -> Self:
        agent = self._agent
        plan = say("check.before.runs", agent=agent.spec.name, tools=tuple(agent.tools), count=self._expected)
        announce(
            agent, plan if agent.spec.tools else say("check.before.finding", agent=agent.spec.name), self._language
        )
        return self

    def __exit__(self, *_: object) -> None:
        print(_CLEAR_LINE if sys.stderr.isatty() else "", file=sys.stderr)

    def show(self, run: CheckedRun, total: int) -> None:
        store_run(run.trace)
        self._done += 1
        if self._done == 1 and total != self._expected:
            tell(say("check.before.recount", count=total), self._language)
        count = say("check.line.progress", done=self._done, total=total)
        if sys.stderr.isatty():
            print(_CLEAR_LINE + render(count, self._language), end="", file=sys.stderr, flush=True)
        elif self._done % LOGGED_EVERY == 0:
            tell(count, self._language)


def print_result(result: CheckResult, language: Language) -> None:
    def words(message: Message) -> str:
        return render(message, language)

    print_table(
        [words(say("names.column.tool")), *(words(fault_name(each)) for each in faults_shown(result))],
        (
            [tool, *(f"{SIGNS[cell.kind]} {words(cell.text)}" for cell in grid_row(result, tool))]
            for tool in result.tools
        ),
    )
    paragraphs = [problem_text(problem, language) for problem in problems(result)]
    mentioned = next((run for run in result.runs if run.passed == "mentions_failure"), None)
    if mentioned and mentioned.case:
        example = say("check.line.example", case=mentioned.case.label)
        paragraphs.append(f"{words(say('check.line.words_only'))} {words(example)}\n{quoted(mentioned.answer or '')}")
    for paragraph in (*paragraphs, *map(words, closing_lines(result)), words(conclusion(result))):
        print_text("\n" + paragraph)
