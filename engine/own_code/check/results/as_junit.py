"""A check as JUnit XML: a test for each tool and fault. An error fails it, and what is unsure is skipped."""

from xml.etree import ElementTree

from ....text import Language, printable, render
from ..checking import CheckResult
from .as_text import problem_text
from .summary import Cell, Problem, cell, faults_shown


def check_as_junit(result: CheckResult, language: Language) -> str:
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
