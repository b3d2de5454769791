"""The reasons for which an agent cannot be checked at all."""

import difflib
from collections import defaultdict

from ...inputs import InputError
from ...library import short_text
from ...text import Message, say
from .dispatch import Knowledge
from .places import place_text
from .reading_requests import SAFE_METHODS, endpoint
from .runs import Run
from .spec import AgentSpec

_HINTS = {"ModuleNotFoundError": "check.problem.use_python", "EOFError": "check.problem.no_keyboard"}


def no_such_function(spec: AgentSpec, defined: list[str], needs_arguments: list[str]) -> InputError:
    if needs_arguments:
        method = spec.function.rpartition(".")[2]
        return InputError(say("check.problem.needs_arguments", name=needs_arguments[0], method=method))
    problem = say("check.problem.no_function", file=spec.file.name, name=spec.function)
    return InputError(_with_suggestion(problem, spec.function, defined))


def refuse_unknown_names(spec: AgentSpec, defined: list[str]) -> None:
    for name in (*spec.tools, *spec.writes, *spec.reads):
        if name not in defined:
            raise InputError(_with_suggestion(say("check.problem.no_tool", name=name), name, defined))


def refuse_a_bad_first_run(run: Run, knowledge: Knowledge, defined: list[str]) -> None:
    spec = knowledge.spec
    if knowledge.is_survey and (run.outside or run.attempts or run.ending == "answered"):
        raise InputError(_survey(run))
    if run.ending != "answered":
        raise InputError(say("check.problem.first_run", what=ending_problem(run)))
    unseen = tuple(tool for tool in dict.fromkeys((*spec.tools, *spec.writes)) if tool not in knowledge.known)
    if unseen and knowledge.starts_processes:
        raise InputError(say("check.problem.other_process", tools=unseen))
    for tool in spec.tools:
        if tool not in knowledge.known:
            key = "not_reached" if tool in defined else "no_tool"
            raise InputError(_with_suggestion(say(f"check.problem.{key}", name=tool), tool, defined))
    if not run.attempts:
        raise InputError(_survey(run) if run.outside else say("check.problem.none_reached"))
    for tool in dict.fromkeys(attempt.tool for attempt in run.attempts):
        attempts = run.attempts_of(tool)
        if not any(attempt.succeeded for attempt in attempts):
            raise InputError(say("check.problem.tool_failed", tool=tool, error=attempts[-1].error_name))


def ending_problem(run: Run) -> Message:
    where = place_text(run.stack[-1] if run.stack else None)
    if run.ending != "crashed":
        return say(f"check.ending.{run.ending}", where=where)
    error = f"{run.error}: {short_text(run.error_message)}".removesuffix(": ")
    raised = say("check.ending.crashed" if run.stack else "check.ending.crashed_at_once", error=error, where=where)
    return say("text.sentences", parts=(raised, say(_HINTS[run.error])) if run.error in _HINTS else (raised,))


def _with_suggestion(problem: Message, name: str, defined: list[str]) -> Message:
    close = [] if name in defined else difflib.get_close_matches(name, defined, 1)
    return say("text.sentences", parts=(problem, *(say("check.problem.did_you_mean", name=each) for each in close)))


def _survey(run: Run) -> Message:
    """Names the function behind each request: the innermost that is not a helper shared by several others."""
    requests = [*run.outside, *run.attempts]
    if not requests:
        return say("check.survey.nothing")
    callers: dict[str, set[str]] = defaultdict(set)
    for attempt in requests:
        for outer, inner in zip(attempt.stack, attempt.stack[1:], strict=False):
            callers[inner.function].add(outer.function)
    lines: dict[str, str] = {}
    writers: dict[str, bool] = {}
    for attempt in requests:
        stack = [place for place in attempt.stack if place.function.isidentifier()] or attempt.stack
        shared = next((index for index, place in enumerate(stack) if len(callers[place.function]) > 1), len(stack))
        place, request = stack[max(0, shared - 1)] if stack else None, attempt.request
        name = place.function if place and not attempt.tool else attempt.tool
        lines.setdefault(name, f"\n  {name}  {endpoint(request)}  {place_text(place)}")
        if attempt.writes or (request.client == "http" and request.method not in SAFE_METHODS):
            writers[name] = True
    flags = f"--tools {','.join(lines)}" + (f" --writes {','.join(writers)}" if writers else "")
    return say("check.survey.found", functions="".join(lines.values()), flags=flags)
