"""A check's result: a cell for each tool and fault, and the findings by cause, as text, JSON, JUnit XML or a page."""

import sys
import textwrap
import tomllib
import unicodedata
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from ...text import Language, Message, bilingual, literal, printable, render, say, shortened
from ..runner import MODEL, file_text, place_text
from .checking import CheckedRun, CheckResult
from .faults import FAULTS, Case, FaultName, fault_name
from .findings import LEVELS, RULES, Finding

SIGNS = {"error": "✕", "warning": "!", "unsure": "?", "pass": "✓", "none": "–"}
MOST_REQUESTS_LISTED = 12
WIDTH = 80

_ABOUT_THE_ANSWER = ("invented", "false_success", "failure_as_empty", "cut_answer", "no_retry", "not_tested")
_LESSONS = Path(__file__).parents[2] / "lessons" / "bundled"


class Cell(NamedTuple):
    kind: str
    text: Message
    worst: Finding | None = None


@dataclass
class Problem:
    """One cause, with the runs that show it. The first of them supplies the figures."""

    finding: Finding
    runs: list[CheckedRun] = field(default_factory=list)
    number: int = 1

    def explains(self, finding: Finding | None) -> bool:
        return finding is not None and _cause(finding) == _cause(self.finding)

    @property
    def heading(self) -> Message:
        rule = self.finding.rule
        return say(f"check.heading.{self.finding.level}", name=say(f"check.rule.{rule}"), rule=rule)

    @property
    def text(self) -> Message:
        """Naming each tool and error, where the runs differ in those."""
        first = self.finding.text
        texts = [each.text for run in self.runs for each in run.findings if self.explains(each)]
        names = {
            gap: tuple(dict.fromkeys(str(text.values[gap]) for text in texts if gap in text.values))
            for gap in ("tool", "error")
            if gap in first.values
        }
        return Message(first.key, first.values | names) if texts else first

    @property
    def where(self) -> str:
        return " → ".join(map(place_text, self.finding.stack))

    @property
    def when(self) -> Message | None:
        by_row: dict[tuple[str, str], list[Case]] = {}
        for case in filter(None, (run.case for run in self.runs)):
            by_row.setdefault((case.tool, case.target), []).append(case)
        parts = tuple(map(_what_failed, by_row.values()))
        return say("check.line.when", cases=parts) if parts else None

    @property
    def answers(self) -> list[str]:
        """All the different ones if they are what has to be read, and otherwise none."""
        is_about_the_answer = self.finding.rule in _ABOUT_THE_ANSWER
        return list(dict.fromkeys(run.answer for run in self.runs if run.answer)) if is_about_the_answer else []

    @property
    def fix(self) -> Message | None:
        return None if self.finding.rule == "not_tested" else say(f"check.fix.{self.finding.fix}")

    @property
    def lesson(self) -> Message:
        return lesson_line(RULES[self.finding.rule][1])


def _what_failed(cases: list[Case]) -> Message:
    """The row, the faults that it met and, unless that is simply a request, what they hit."""
    tool, target = cases[0].tool, cases[0].target
    faults = tuple(map(fault_name, (fault for fault in FAULTS if any(case.fault == fault for case in cases))))
    turns = tuple(dict.fromkeys(case.turn for case in cases))
    key = f"met_{target}" if target in (MODEL, "mcp", "ddgs") else "met"
    return say(f"check.line.{key}", tool=tool, faults=faults, turns=turns, count=len(turns))


def faults_shown(result: CheckResult) -> list[FaultName]:
    return [fault for fault in FAULTS if any(run.case and run.case.fault == fault for run in result.runs)]


def cell(runs: list[CheckedRun]) -> Cell:
    """The worst that any of the runs shows."""
    findings = [finding for run in runs for finding in run.findings]
    if findings:
        worst = min(findings, key=lambda finding: finding.rank)
        is_named = worst.level != "unsure" or worst.rule == "not_tested"
        return Cell(worst.level, say(f"check.rule.{worst.rule}" if is_named else "check.cell.unsure"), worst)
    if not runs:
        return Cell("none", literal(""))
    passes = [run.passed for run in runs if run.passed]
    return (
        Cell("pass", say(f"check.cell.{passes[0]}"))
        if len(passes) == len(runs)
        else Cell("none", say("check.cell.ignored"))
    )


def grid_row(result: CheckResult, tool: str) -> list[Cell]:
    if tool in result.untested:
        return [Cell("unsure", say("check.rule.not_tested"), result.untested[tool]) for _ in faults_shown(result)]
    return [cell(result.runs_of(tool, fault)) for fault in faults_shown(result)]


def problems(result: CheckResult) -> list[Problem]:
    """One for each cause, numbered from the worst."""
    shown = [(finding, run) for run in result.runs for finding in run.findings]
    grouped: dict[object, Problem] = {}
    for finding, run in sorted(shown, key=lambda pair: pair[0].rank):
        grouped.setdefault(_cause(finding), Problem(finding)).runs.append(run)
    every = [*grouped.values(), *map(Problem, result.untested.values())]
    return [replace(problem, number=number) for number, problem in enumerate(every, 1)]


def _cause(finding: Finding) -> object:
    """What one edit would mend. A function that has no `try` crashes on another line for each fault.

    An error that is swallowed may both pass for no results and lead to a guess.
    """
    if finding.level == "unsure":
        return finding.rule, finding.stack, finding.text.key
    if finding.rule == "crash" and finding.place:
        return finding.fix, finding.place.file, finding.place.function
    return "invented" if finding.rule == "failure_as_empty" else finding.fix, finding.stack


def closing_lines(result: CheckResult) -> list[Message]:
    """The notes, what really went out, what was held back, and the rows about which nothing was decided."""
    lines = list(result.notes)
    for name, counts in {"sent": result.sent, "held_back": result.held_back}.items():
        listed = [f"{request} ×{count}" for request, count in counts.most_common(MOST_REQUESTS_LISTED)]
        more = ["…"] if len(counts) > len(listed) else []
        lines += [say(f"check.line.{name}", requests=(*listed, *more))] if listed else []
    return [*lines, say("check.line.undecided", tools=tuple(result.undecided))] if result.undecided else lines


def conclusion(result: CheckResult) -> Message:
    counts = Counter(problem.finding.level for problem in problems(result))
    tally = tuple(say(f"check.count.{level}", count=counts[level]) for level in LEVELS if counts[level])
    seconds = round(sum(run.trace.duration for run in result.runs))
    return say(
        "check.line.tally" if tally else "check.line.all_clear", tally=tally, runs=len(result.runs), seconds=seconds
    )


@cache
def lesson_line(lesson: str) -> Message:
    title = tomllib.loads((_LESSONS / f"{lesson}.toml").read_text("utf-8"))["title"]
    return say("check.line.lesson", number=int(lesson[:2]), title=bilingual(title["en"], title["ko"]))


MOST_ANSWERS = 3
LONGEST_ANSWER = 600


def columns(text: str) -> int:
    """In a terminal, where a Korean letter takes two."""
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def wrapped(text: str, indent: str = "") -> str:
    """Broken between words only, so that a path can still be clicked."""
    lines = []
    for paragraph in text.splitlines() or [""]:
        line, *words = paragraph.split(" ")
        for word in words:
            if line.strip() and columns(f"{indent}{line} {word}") > WIDTH:
                lines.append(line.rstrip())
                line = word
            else:
                line += f" {word}"
        lines.append(line)
    return "\n".join(indent + line for line in lines)


def quoted(answer: str, indent: str = "") -> str:
    return wrapped(shortened(answer, LONGEST_ANSWER), indent + "  │ ")


def problem_text(problem: Problem, language: Language) -> str:
    def line(message: Message | None) -> str:
        return wrapped(render(message, language), "  ") if message else ""

    heading = f"{SIGNS[problem.finding.level]} {problem.number}. {render(problem.heading, language)}"
    lines = [heading, problem.where and wrapped(problem.where, "  "), line(problem.when), line(problem.text)]
    for answer in problem.answers[:MOST_ANSWERS]:
        lines += [line(say("check.line.answer")), quoted(answer, "  ")]
    lines.append(line(problem.fix and say("check.line.fix", fix=problem.fix)))
    lines.append(textwrap.indent(render(problem.finding.example, language), "    "))
    lines += [line(problem.lesson), *(line(say("check.line.trace", id=run.trace.trace_id)) for run in problem.runs[:1])]
    return "\n".join(filter(None, lines))


def grid_text(result: CheckResult, language: Language) -> str:
    """Nine faults fit in WIDTH only as signs. Each has the number of the finding that says the rest."""
    found = problems(result)

    def sign(cell: Cell) -> str:
        number = next((problem.number for problem in found if problem.explains(cell.worst)), "")
        return f"{SIGNS[cell.kind]} {number}".rstrip()

    headings = [render(fault_name(fault), language).partition(" ") for fault in faults_shown(result)]
    table = [("", [first if second else "" for first, _, second in headings])]
    table.append(("", [second or first for first, _, second in headings]))
    table += [(tool, [sign(cell) for cell in grid_row(result, tool)]) for tool in result.tools]
    widths = [max(map(columns, column)) + 2 for column in zip(*(cells for _, cells in table), strict=True)]
    room = min(max(map(columns, result.tools)) + 2, WIDTH + 2 - sum(widths))
    lines = []
    for name, cells in table:
        # A name that is too long for its column has a line to itself.
        start = _padded(name, room) if columns(name) < room else f"{name}\n{' ' * room}"
        lines.append((start + "".join(map(_padded, cells, widths))).rstrip())
    lines.insert(2, "─" * (room + sum(widths) - 2))
    return "\n".join([*filter(None, lines), "", wrapped(render(say("check.line.legend"), language))])


def _padded(text: str, width: int) -> str:
    return text + " " * (width - columns(text))


JSON_VERSION = 1


def check_as_json(result: CheckResult, language: Language) -> dict[str, Any]:
    findings = [_about(run) | _finding(finding, language) for run in result.runs for finding in run.findings]
    for tool, finding in result.untested.items():
        about = dict.fromkeys(("fault", "trace_id", "question", "target", "turn")) | {"tool": tool, "as_date": False}
        findings.append(about | _finding(finding, language))
    return {
        "version": JSON_VERSION,
        "agent": result.spec.name,
        "question": result.spec.question,
        "questions": result.questions,
        "tools": result.tools,
        "runs": [
            _about(run)
            | {"attempts": run.attempts, "waits": run.waits, "duration": run.trace.duration}
            | {"answer": run.answer, "passed": run.passed}
            for run in result.runs
        ],
        "findings": findings,
        "model_calls": result.model_calls,
        "notes": [render(note, language) for note in result.notes],
        "sent": [{"request": request, "count": count} for request, count in result.sent.items()],
        "held_back": [{"request": request, "count": count} for request, count in result.held_back.items()],
    }


def _about(run: CheckedRun) -> dict[str, Any]:
    case = run.case
    about = {"tool": case and case.tool, "fault": case and case.fault, "trace_id": run.trace.trace_id}
    return about | {
        "question": run.question,
        "target": case and case.target,
        "turn": (case and case.turn) or None,
        "as_date": bool(case and case.as_date),
    }


def _finding(finding: Finding, language: Language) -> dict[str, Any]:
    return {
        "rule": finding.rule,
        "level": finding.level,
        "text": render(finding.text, language),
        "file": finding.place and file_text(finding.place),
        "line": finding.place and finding.place.line,
        "cell": (finding.place and finding.place.cell) or None,
        "fix": render(Problem(finding).fix, language) or None,
        "example": render(finding.example, language) or None,
        "lesson": RULES[finding.rule][1],
    }


def check_as_junit(result: CheckResult, language: Language) -> str:
    """A test for each tool and fault. An error fails it, and what is unsure is skipped."""
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name=result.spec.name, errors="0")

    def add(tool: str, name: str, worst: Cell, shown: list[Problem]) -> None:
        test = ElementTree.SubElement(suite, "testcase", classname=tool, name=name)
        levels = {problem.finding.level for problem in shown}
        is_undecided = "unsure" in levels or worst.kind == "none"
        tag = "failure" if "error" in levels else "skipped" if is_undecided else "system-out"
        outcome = ElementTree.SubElement(
            test, tag, {} if tag == "system-out" else {"message": render(worst.text, language)}
        )
        outcome.text = "\n\n".join(problem_text(each, language) for each in shown) or render(worst.text, language)

    for tool in result.tools:
        if finding := result.untested.get(tool):
            add(tool, finding.rule, Cell("unsure", finding.text), [Problem(finding)])
        for fault in faults_shown(result):
            if runs := result.runs_of(tool, fault):
                add(tool, fault, cell(runs), problems(replace(result, runs=runs, untested={})))
    for name, path in {"tests": "testcase", "failures": "*/failure", "skipped": "*/skipped"}.items():
        suite.set(name, str(len(suite.findall(path))))
    ElementTree.indent(root)
    return printable(ElementTree.tostring(root, "utf-8", xml_declaration=True).decode()) + "\n"


def check_as_html(result: CheckResult, language: Language) -> str:
    """One page that needs no network and runs no script. Only it pays for importing the views."""
    from markupsafe import Markup

    from ...views import Templates, TraceView
    from ...views.player import TIMELINE_CSS, timeline_html

    return Templates(Path(__file__).parent).fill(
        "report.html",
        language,
        result=result,
        summary=sys.modules[__name__],
        timeline=lambda trace: Markup(timeline_html(TraceView(trace, language))),
        timeline_css=Markup(TIMELINE_CSS),
    )
