"""`check`: somebody's own agent against each fault."""

from pathlib import Path
from typing import Annotated

import typer

from ...inputs import InputError
from ...own_code import (
    AgentSpec,
    CheckResult,
    OwnAgent,
    agent_spec,
    check_agent,
    check_as_html,
    check_as_json,
    check_as_junit,
    joined,
    names_in,
    refuse_unknown_faults,
    refuse_unknown_rules,
    spec_for_next,
)
from ...text import Language, render, say
from ..check_output import ProgressLine, opened, print_result
from ..options import Allow, JsonFlag, LanguageOption, NoFork, Offline, Python, Question, Reads, Tools, Writes
from ..output import complain, print_json

AgentArgument = Annotated[
    str, typer.Argument(metavar="FILE[:NAME]", help="A script or a notebook, or a function or an agent in it.")
]
Faults = Annotated[str, typer.Option(metavar="A,B", help="Only these faults.  [default: all]", show_default=False)]
Skip = Annotated[str, typer.Option(metavar="ROW,…", help="Leave out these tools, or `model`.", show_default=False)]
MaxModelCalls = Annotated[int, typer.Option(metavar="N", min=1, help="Real requests to models in the whole check.")]
Ignore = Annotated[str, typer.Option(metavar="RULE,…", help="Leave out these rules' findings.", show_default=False)]
Report = Annotated[Path | None, typer.Option(metavar="FILE.html", help="Also write the result as one offline page.")]
Junit = Annotated[Path | None, typer.Option(metavar="FILE.xml", help="Also write the result as JUnit XML, for CI.")]


def command(
    target: AgentArgument,
    question: Question = None,
    tools: Tools = "",
    writes: Writes = "",
    reads: Reads = "",
    allow: Allow = "",
    python: Python = None,
    no_fork: NoFork = False,
    faults: Faults = "",
    skip: Skip = "",
    max_model_calls: MaxModelCalls = 100,
    offline: Offline = False,
    ignore: Ignore = "",
    language: LanguageOption = "en",
    as_json: JsonFlag = False,
    report: Report = None,
    junit: Junit = None,
) -> None:
    """Run your own agent with each tool failing in each way, and say what to mend."""
    try:
        spec = agent_spec(
            target,
            tools=tools,
            writes=writes,
            reads=reads,
            allow=allow,
            python=python,
            fork=not no_fork,
            faults=faults,
            skip=skip,
            max_model_calls=max_model_calls,
            offline=offline,
        )
        refuse_unknown_rules(names_in(ignore))
        refuse_unknown_faults(spec.faults)
        for file in filter(None, (report, junit)):
            _refuse_unwritable(file)
        result = _check(spec, list(dict.fromkeys(question or [""])), names_in(ignore), language)
        try:
            if as_json:
                print_json(check_as_json(result, language))
            else:
                print_result(result, language)
        finally:
            # Also if the reader has left, as with `| head`.
            if report:
                _write(report, check_as_html(result, language))
            if junit:
                _write(junit, check_as_junit(result, language))
    except InputError as error:
        complain(render(error.message, language))
        raise typer.Exit(2) from None
    raise typer.Exit(result.status)


def _check(spec: AgentSpec, questions: list[str], ignore: tuple[str, ...], language: Language) -> CheckResult:
    results: list[CheckResult] = []
    earlier: list[OwnAgent] = []
    for _ in questions:
        with opened(spec_for_next(spec, questions, results), language) as agent:
            for other in earlier:
                agent.knowledge.learn_writes_of(other.knowledge)
            with ProgressLine(agent, language) as progress:
                results.append(check_agent(agent, ignore=ignore, progress=progress.show))
        earlier.append(agent)
    return joined(results)


def _refuse_unwritable(file: Path) -> None:
    """Before any run, since the first one cannot be taken back."""
    if file.is_dir() or not file.parent.is_dir() or file.suffix in (".py", ".ipynb"):
        raise InputError(say("check.problem.output", file=str(file)))


def _write(file: Path, content: str) -> None:
    try:
        file.write_text(content, "utf-8", errors="replace")
    except OSError:
        raise InputError(say("check.problem.output", file=str(file))) from None
