"""The whole check: the first run, each case, and what the rules make of them."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from ...inputs import InputError
from ...text import Message, redact, say
from ...trace import Trace
from ..runner import AgentSpec, OwnAgent, Run, trace_of, wait_between
from .answers import Pass
from .faults import Case, FaultName, cases_for, faults_for
from .findings import RULES, Finding, Level, unsure
from .rules import judge


@dataclass(slots=True)
class CheckedRun:
    """Masked, and so fit to show. A run with no fault has no `case`, and counts the attempts of all the tools."""

    case: Case | None
    trace: Trace
    attempts: int
    waits: list[float]
    answer: str | None
    findings: list[Finding] = field(default_factory=list)
    passed: Pass | None = None


@dataclass(slots=True)
class CheckResult:
    """`untested` has a finding for each tool that the first run did not reach.

    `undecided` are the rows with no decided cell, unless that is accepted. `sent` and `held_back` count by request.
    """

    spec: AgentSpec
    tools: list[str]
    runs: list[CheckedRun] = field(default_factory=list)
    untested: dict[str, Finding] = field(default_factory=dict)
    notes: list[Message] = field(default_factory=list)
    undecided: list[str] = field(default_factory=list)
    sent: Counter[str] = field(default_factory=Counter)
    held_back: Counter[str] = field(default_factory=Counter)

    @property
    def status(self) -> int:
        """The command's exit status. A check that decided nothing about a row is no pass."""
        return 1 if self.rules("error") else 3 if self.undecided else 0

    @property
    def findings(self) -> list[Finding]:
        return [*(finding for run in self.runs for finding in run.findings), *self.untested.values()]

    def rules(self, level: Level = "error") -> set[str]:
        return {finding.rule for finding in self.findings if finding.level == level}

    def runs_of(self, tool: str, fault: FaultName) -> list[CheckedRun]:
        return [run for run in self.runs if run.case and (run.case.tool, run.case.fault) == (tool, fault)]


# Hears of each run as it ends, with the number of runs in all.
Progress = Callable[[CheckedRun, int], None]


def expected_runs(agent: OwnAgent) -> int:
    """Known before any run. The first may show that a few more are needed."""
    return 1 + sum(len(faults_for(writes=tool in agent.spec.writes)) for tool in agent.tools)


def refuse_unknown_rules(names: Collection[str]) -> None:
    if unknown := tuple(name for name in names if name not in RULES):
        raise InputError(say("check.problem.no_rule", names=unknown, rules=tuple(RULES)))


def check_agent(agent: OwnAgent, *, ignore: Collection[str] = (), progress: Progress = lambda *_: None) -> CheckResult:
    refuse_unknown_rules(ignore)
    first, knowledge = agent.first_run(), agent.knowledge
    result = CheckResult(replace(agent.spec, question=redact(agent.spec.question)), agent.tools)
    cases = [case for tool in agent.tools for case in cases_for(tool, first)]
    replayed, result.notes = agent.replayed_tools, agent.notes()
    total = 1 + bool(replayed) + len(cases)

    def add(checked: CheckedRun) -> None:
        result.runs.append(checked)
        progress(checked, total)

    add(_checked(None, first, agent))
    if again := agent.replayed_run():
        add(_checked(None, again, agent))
        result.notes.append(say("check.note.replayed", tools=replayed))
        result.notes += [
            say("check.note.does_more", tool=tool) for tool in replayed if tool in knowledge.hidden_requests
        ]
    decided: set[str] = set()
    for case in cases:
        run = agent.play(case.injector())
        verdict = judge(case, run, knowledge)
        decided.update([case.tool] if verdict.is_decided else [])
        findings = [redact(finding) for finding in verdict.findings if finding.rule not in ignore]
        add(_checked(case, run, agent, findings, verdict.passed))
    if "not_tested" not in ignore:
        result.undecided = [tool for tool in agent.tools if tool not in decided]
        for tool in result.undecided:
            if all(case.tool != tool for case in cases):
                result.untested[tool] = unsure("not_tested", knowledge.definition(tool), "not_reached", tool=tool)
    result.sent, result.held_back = _masked(knowledge.sent), _masked(knowledge.held_back)
    return result


def _masked(counts: Counter[str]) -> Counter[str]:
    masked: Counter[str] = Counter()
    for request, count in counts.items():
        masked[redact(request)] += count
    return masked


def _checked(
    case: Case | None, run: Run, agent: OwnAgent, findings: Sequence[Finding] = (), passed: Pass | None = None
) -> CheckedRun:
    attempts = run.attempts_of(case.tool) if case else run.attempts
    waits = [wait_between(*pair) for pair in pairwise(attempts)]
    trace = trace_of(run, agent.spec, case.label if case else None, [finding.text for finding in findings])
    return CheckedRun(case, trace, len(attempts), waits, redact(run.answer), list(findings), passed)
