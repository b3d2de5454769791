"""The whole check: the first run, each case, and what the rules make of them."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from ...inputs import InputError
from ...text import Message, redact, say
from ...trace import Trace
from ..runner import MODEL, AgentSpec, OwnAgent, Run, trace_of, wait_between
from .answers import Pass
from .comparisons import Comparisons
from .faults import FAULTS, Case, FaultName, cases_for, new_questions
from .findings import RULES, Finding, Level, unsure
from .fixes import with_example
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
    question: str = ""


@dataclass(slots=True)
class CheckResult:
    """`tools` are the rows, the model's among them. `untested` has a finding for each that was never reached.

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
    model_calls: int = 0

    @property
    def status(self) -> int:
        """The command's exit status. A check that decided nothing about a row is no pass."""
        return 1 if self.rules("error") else 3 if self.undecided else 0

    @property
    def questions(self) -> list[str]:
        return list(dict.fromkeys(run.question for run in self.runs if run.question))

    @property
    def findings(self) -> list[Finding]:
        return [*(finding for run in self.runs for finding in run.findings), *self.untested.values()]

    def rules(self, level: Level = "error") -> set[str]:
        return {finding.rule for finding in self.findings if finding.level == level}

    def runs_of(self, tool: str, fault: FaultName) -> list[CheckedRun]:
        return [run for run in self.runs if run.case and (run.case.tool, run.case.fault) == (tool, fault)]


@dataclass(frozen=True, slots=True)
class Plan:
    """What the first run shows that the whole check will take. `model_calls` is if the model hears of every fault."""

    rows: list[str]
    runs: int
    model_calls: int


# Hears of each run as it ends.
Progress = Callable[[CheckedRun, Plan], None]


def refuse_unknown_rules(names: Collection[str]) -> None:
    if unknown := tuple(name for name in names if name not in RULES):
        raise InputError(say("check.problem.no_rule", names=unknown, rules=tuple(RULES)))


def refuse_unknown_faults(names: Collection[str]) -> None:
    if unknown := tuple(name for name in names if name not in FAULTS):
        raise InputError(say("check.problem.no_fault", names=unknown, faults=FAULTS))


def check_agent(agent: OwnAgent, *, ignore: Collection[str] = (), progress: Progress = lambda *_: None) -> CheckResult:
    refuse_unknown_rules(ignore)
    refuse_unknown_faults(agent.spec.faults)
    first, knowledge = agent.first_run(), agent.knowledge
    cases_of = _cases_by_row(agent)
    cases = [case for row in cases_of.values() for case in row]
    result = CheckResult(replace(agent.spec, question=redact(agent.spec.question)), list(cases_of))
    again = agent.replayed_run()
    more_calls = 0 if agent.spec.offline else new_questions(cases, first)
    plan = Plan(result.tools, 1 + bool(again) + len(cases), knowledge.model_calls + more_calls)

    def add(checked: CheckedRun) -> None:
        result.runs.append(checked)
        progress(checked, plan)

    add(_checked(None, first, agent))
    if again:
        add(_checked(None, again, agent))
    comparisons = Comparisons(first, lambda injector, seconds: agent.play(injector, again_after=seconds))
    decided: set[str] = set()
    for case in cases:
        run = agent.play(case.injector(), again_after=case.again_after)
        verdict = judge(case, run, knowledge, comparisons)
        decided.update([case.tool] if verdict.is_decided else [])
        findings = [with_example(redact(finding), run) for finding in verdict.findings if finding.rule not in ignore]
        add(_checked(case, run, agent, findings, verdict.passed))
    if "not_tested" not in ignore:
        result.undecided = [tool for tool in result.tools if tool not in decided]
        for tool in result.undecided:
            if not cases_of[tool]:
                result.untested[tool] = unsure("not_tested", knowledge.definition(tool), "not_reached", tool=tool)
    result.notes, result.model_calls = _notes(agent, cases), knowledge.model_calls
    result.sent, result.held_back = _masked(knowledge.sent), _masked(knowledge.held_back)
    return result


def _rows(agent: OwnAgent) -> list[str]:
    return list(dict.fromkeys([*agent.tools, *[MODEL] * bool(agent.first_run().turns())]))


def _cases_by_row(agent: OwnAgent) -> dict[str, list[Case]]:
    """A row that the question never reaches has no cases. One that `--faults` leaves with none is no row."""
    spec, by_row = agent.spec, {}
    for row in _rows(agent):
        every = cases_for(row, agent.first_run())
        chosen = [case for case in every if case.fault in (spec.faults or FAULTS)]
        if row not in spec.skip and (chosen or not every):
            by_row[row] = chosen
    if not by_row:
        raise InputError(say("check.problem.nothing_left", rows=tuple(_rows(agent))))
    return by_row


def _notes(agent: OwnAgent, cases: list[Case]) -> list[Message]:
    notes, replayed = agent.notes(), agent.replayed_tools
    if replayed:
        notes.append(say("check.note.replayed", tools=replayed))
    notes += [say("check.note.does_more", tool=tool) for tool in replayed if tool in agent.knowledge.hidden_requests]
    for target in ("mcp", "ddgs"):
        if tools := tuple(dict.fromkeys(case.tool for case in cases if case.target == target)):
            notes.append(say(f"check.note.{target}", tools=tools))
    if unknown := tuple(row for row in agent.spec.skip if row not in (*_rows(agent), MODEL)):
        notes.append(say("check.note.no_row", rows=unknown))
    if agent.spec.offline:
        notes.append(say("check.note.offline"))
        notes += [say("check.note.scripted")] if agent.first_run().model_attempts else []
    return notes


def _masked(counts: Counter[str]) -> Counter[str]:
    masked: Counter[str] = Counter()
    for request, count in counts.items():
        masked[redact(request)] += count
    return masked


def _checked(
    case: Case | None, run: Run, agent: OwnAgent, findings: Sequence[Finding] = (), passed: Pass | None = None
) -> CheckedRun:
    attempts = run.attempts_of(case.tool) if case else run.attempts
    if case and case.turn:
        attempts = [attempt for attempt in attempts if attempt.asks_turn == case.turn]
    waits = [wait_between(*pair) for pair in pairwise(attempts)]
    trace = trace_of(run, agent.spec, case.label if case else None, [finding.text for finding in findings])
    question = redact(agent.spec.question)
    return CheckedRun(case, trace, len(attempts), waits, redact(run.answer), list(findings), passed, question)


# Several questions. Each has its own first run and cases, and one result shows them all.


def spec_for_next(spec: AgentSpec, questions: Sequence[str], results: Sequence[CheckResult]) -> AgentSpec:
    """For the first question with no result yet. It gets an even share of the model calls that are left."""
    cap = spec.max_model_calls
    if cap is not None:
        cap = (cap - sum(result.model_calls for result in results)) // (len(questions) - len(results))
    # With what the user has declared at the terminal meanwhile.
    declared = results[-1].spec if results else spec
    return replace(
        declared, question=questions[len(results)], max_model_calls=cap, has_more_questions=len(questions) > 1
    )


def joined(results: Sequence[CheckResult]) -> CheckResult:
    """A cell shows the worst of its runs. A row is untested or undecided only if it is so for every question."""
    tools = list(dict.fromkeys(tool for result in results for tool in result.tools))
    undecided = [tool for tool in tools if all(tool in each.undecided for each in results if tool in each.tools)]
    runs = [run for result in results for run in result.runs]
    reached = {run.case.tool for run in runs if run.case}
    notes = [note for result in results for note in result.notes]
    return CheckResult(
        spec=results[0].spec,
        tools=tools,
        runs=runs,
        untested={tool: why for result in results for tool, why in result.untested.items() if tool not in reached},
        notes=[note for index, note in enumerate(notes) if note not in notes[:index]],
        undecided=undecided,
        sent=sum((result.sent for result in results), Counter()),
        held_back=sum((result.held_back for result in results), Counter()),
        model_calls=sum(result.model_calls for result in results),
    )
