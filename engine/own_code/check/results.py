"""A check's result: a cell for each tool and fault, and the findings by cause, as text, JSON, JUnit XML or a page."""

import sys
import textwrap
import tomllib
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from ...text import Language, Message, bilingual, literal, printable, render, say, shortened
from ..runner import file_text, place_text
from .checking import CheckedRun, CheckResult
from .faults import FAULTS, FaultName, fault_name
from .findings import LEVELS, RULES, Finding

SIGNS = {"error": "✕", "warning": "!", "unsure": "?", "pass": "✓", "none": "–"}
MOST_REQUESTS_LISTED = 12

_LESSONS = Path(__file__).parents[2] / "lessons" / "bundled"


class Cell(NamedTuple):
    kind: str
    text: Message


@dataclass
class Problem:
    """One rule at one line, with the runs that show it. The first of them supplies the figures."""

    finding: Finding
    runs: list[CheckedRun] = field(default_factory=list)

    @property
    def heading(self) -> Message:
        rule = self.finding.rule
        return say(f"check.heading.{self.finding.level}", name=say(f"check.rule.{rule}"), rule=rule)

    @property
    def text(self) -> Message:
        """Naming each tool and error, where the runs differ in those."""
        first = self.finding.text
        texts = [each.text for run in self.runs for each in run.findings if _cause(each) == _cause(self.finding)]
        names = {
            gap: tuple(dict.fromkeys(str(text.values[gap]) for text in texts))
            for gap in ("tool", "error")
            if gap in first.values
        }
        return Message(first.key, first.values | names) if texts else first

    @property
    def where(self) -> str:
        return " → ".join(map(place_text, self.finding.stack))

    @property
    def when(self) -> Message | None:
        faults: dict[str, dict[FaultName, None]] = {}
        for case in filter(None, (run.case for run in self.runs)):
            faults.setdefault(case.tool, {})[case.fault] = None
        parts = tuple(
            say("check.line.met", tool=tool, faults=tuple(map(fault_name, met))) for tool, met in faults.items()
        )
        return say("check.line.when", cases=parts) if parts else None

    @property
    def answers(self) -> list[str]:
        """All the different ones if they are what has to be read, and otherwise none."""
        is_about_the_answer = self.finding.rule in ("invented", "false_success", "no_retry", "not_tested")
        return list(dict.fromkeys(run.answer for run in self.runs if run.answer)) if is_about_the_answer else []

    @property
    def fix(self) -> Message | None:
        return None if self.finding.rule == "not_tested" else say(f"check.fix.{self.finding.rule}")

    @property
    def example(self) -> Message | None:
        return None if self.finding.level == "unsure" else say(f"check.example.{self.finding.rule}")

    @property
    def lesson(self) -> Message:
        return lesson_line(RULES[self.finding.rule][1])


def faults_shown(result: CheckResult) -> list[FaultName]:
    return [fault for fault in FAULTS if any(run.case and run.case.fault == fault for run in result.runs)]


def cell(runs: list[CheckedRun]) -> Cell:
    """The worst that any of the runs shows."""
    findings = [finding for run in runs for finding in run.findings]
    if findings:
        worst = min(findings, key=lambda finding: LEVELS.index(finding.level))
        return Cell(
            worst.level, say("check.cell.unsure") if worst.level == "unsure" else say(f"check.rule.{worst.rule}")
        )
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
        return [Cell("unsure", say("check.rule.not_tested")) for _ in faults_shown(result)]
    return [cell(result.runs_of(tool, fault)) for fault in faults_shown(result)]


def problems(result: CheckResult) -> list[Problem]:
    grouped: dict[object, Problem] = {}
    for run in result.runs:
        for finding in run.findings:
            grouped.setdefault(_cause(finding), Problem(finding)).runs.append(run)
    every = [*grouped.values(), *map(Problem, result.untested.values())]
    return sorted(every, key=lambda problem: LEVELS.index(problem.finding.level))


def _cause(finding: Finding) -> object:
    return finding.rule, finding.level, finding.stack, finding.text.key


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


def quoted(answer: str) -> str:
    return textwrap.indent(shortened(answer, LONGEST_ANSWER), "  │ ", lambda _: True)


def problem_text(problem: Problem, language: Language) -> str:
    lines = [render(problem.when, language), render(problem.text, language)]
    for answer in problem.answers[:MOST_ANSWERS]:
        lines += [render(say("check.line.answer"), language), quoted(answer)]
    if problem.fix:
        lines.append(render(say("check.line.fix", fix=problem.fix), language))
    lines.append(textwrap.indent(render(problem.example, language).rstrip(), "    "))
    replay = say("check.line.trace", id=problem.runs[0].trace.trace_id) if problem.runs else None
    lines.append(render(say("text.sentences", parts=tuple(filter(None, (problem.lesson, replay)))), language))
    heading = f"{SIGNS[problem.finding.level]} {render(problem.heading, language)}  {problem.where}".rstrip()
    return "\n".join([heading, textwrap.indent("\n".join(filter(None, lines)), "  ")])


JSON_VERSION = 1


def check_as_json(result: CheckResult, language: Language) -> dict[str, Any]:
    findings = [_about(run) | _finding(finding, language) for run in result.runs for finding in run.findings]
    for tool, finding in result.untested.items():
        findings.append({"tool": tool, "fault": None, "trace_id": None} | _finding(finding, language))
    return {
        "version": JSON_VERSION,
        "agent": result.spec.name,
        "question": result.spec.question,
        "tools": result.tools,
        "runs": [
            _about(run)
            | {"attempts": run.attempts, "waits": run.waits, "duration": run.trace.duration}
            | {"answer": run.answer, "passed": run.passed}
            for run in result.runs
        ],
        "findings": findings,
        "notes": [render(note, language) for note in result.notes],
        "sent": [{"request": request, "count": count} for request, count in result.sent.items()],
        "held_back": [{"request": request, "count": count} for request, count in result.held_back.items()],
    }


def _about(run: CheckedRun) -> dict[str, Any]:
    return {"tool": run.case and run.case.tool, "fault": run.case and run.case.fault, "trace_id": run.trace.trace_id}


def _finding(finding: Finding, language: Language) -> dict[str, Any]:
    return {
        "rule": finding.rule,
        "level": finding.level,
        "text": render(finding.text, language),
        "file": finding.place and file_text(finding.place),
        "line": finding.place and finding.place.line,
        "fix": render(Problem(finding).fix, language) or None,
        "lesson": RULES[finding.rule][1],
    }


def check_as_junit(result: CheckResult, language: Language) -> str:
    """A test for each tool and fault. An error fails it, and what is unsure is skipped."""
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name=result.spec.name, errors="0")

    def add(tool: str, name: str, worst: Cell, problems: list[Problem]) -> None:
        test = ElementTree.SubElement(suite, "testcase", classname=tool, name=name)
        levels = {problem.finding.level for problem in problems}
        is_undecided = "unsure" in levels or worst.kind == "none"
        tag = "failure" if "error" in levels else "skipped" if is_undecided else "system-out"
        outcome = ElementTree.SubElement(
            test, tag, {} if tag == "system-out" else {"message": render(worst.text, language)}
        )
        outcome.text = "\n\n".join(problem_text(each, language) for each in problems) or render(worst.text, language)

    for tool in result.tools:
        if finding := result.untested.get(tool):
            add(tool, finding.rule, Cell("unsure", finding.text), [Problem(finding)])
        for fault in faults_shown(result):
            if runs := result.runs_of(tool, fault):
                add(tool, fault, cell(runs), [Problem(finding, [run]) for run in runs for finding in run.findings])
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
