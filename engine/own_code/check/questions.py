"""Several questions for one agent. Each has its own first run and cases, and one result shows them all."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ..runner import AgentSpec
from .checking import CheckResult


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
