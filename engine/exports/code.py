"""A tool's policy as a Python module for another library. The modules' text is in templates/."""

import json
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from string import Template
from typing import Literal, get_args

from ..resilience import (
    BODY_PATHS,
    BY_THE_DAY,
    CLIENTS,
    HEADER_PATHS,
    STATUS_PATHS,
    THROTTLED,
    UNANSWERED_ERRORS,
    UNSENT_ERRORS,
    Jitter,
    Policy,
    WaitRange,
    snap,
    wait_ranges,
)
from ..scenario import Scenario
from ..stories import story_of
from ..text import Message, redact, render, say
from .schedules import before_deadline, describe_waits, schedule_of

Library = Literal["tenacity", "urllib3", "langgraph"]
EXPORT_LIBRARIES: tuple[Library, ...] = get_args(Library)

LINE_WIDTH = 110
METHODS = ("GET", "HEAD", "OPTIONS", "PUT", "DELETE", "POST", "PATCH")
RETRIED_STATUSES = (408, 429, 500, 502, 503, 504, 529)
# A gateway may answer 503 after it has passed a request on. Only a 429 is sure to come before any work.
RETRIED_STATUSES_OF_A_WRITE = (429,)
# Ours, ddgs's, and that of the client under ddgs.
OTHER_REFUSALS, OTHER_BREAKS = ("RateLimitError", "RatelimitException"), ("primp.RequestError", "primp.BodyError")

_MODULES: dict[Library, str] = {
    "tenacity": "errno inspect re socket time traceback",
    "urllib3": "re time",
    "langgraph": "errno re socket time traceback",
}
_CEILING = "min(MAX_DELAY, BASE_DELAY * MULTIPLIER ** (attempt - 1))"
_BACKOFF_LINES: dict[Jitter, tuple[str, ...]] = {
    "none": ('"""The wait after this attempt, without jitter."""', f"return {_CEILING}"),
    "full": ('"""The wait after this attempt, with full jitter."""', f"return random.uniform(0, {_CEILING})"),
    "equal": (
        '"""The wait after this attempt, with equal jitter."""',
        f"ceiling = {_CEILING}",
        "return random.uniform(ceiling / 2, ceiling)",
    ),
    "decorrelated": (
        '"""The wait after this attempt, with decorrelated jitter."""',
        "return min(MAX_DELAY, random.uniform(BASE_DELAY, 3 * (previous_wait or BASE_DELAY)))",
    ),
}


@dataclass(frozen=True)
class Export:
    """`differences` are where the library departs from the simulation. The code holds them too, as a comment."""

    code: str
    differences: tuple[Message, ...]


def export_policy(scenario: Scenario, tool: str, target: Library, *, idempotent: bool = False) -> Export:
    """A write repeats only what never arrived, unless it is `idempotent`. Raises InputError for an unknown tool."""
    tool = scenario.tool_named(tool)
    policy, writes = scenario.tool_policy(tool), tool_writes(scenario, tool)
    pace = scenario.tool(tool).pace
    fit = _fit_langgraph(policy) if target == "langgraph" else _Fit({}, _library_differences(policy, target))
    about_writing = [say("exports.differs.idempotent" if idempotent else "exports.differs.writes")] if writes else []
    about_pacing = (
        [say("exports.differs.urllib3_pace" if target == "urllib3" else "exports.differs.pace")] if pace else []
    )
    differences = [*about_writing, *about_pacing, *fit.differences, *_left_out(scenario, tool, writes)]

    parts = {
        **_what_to_retry(target, safe_to_repeat=idempotent or not writes),
        **_how_to_read_errors(),
        **{name: _source(value) for name, value in fit.arguments.items()},
        "imports": _imports(target, policy, paced=pace is not None),
        "differences": _comment(differences),
        "settings": _settings(tool, policy, target),
        "backoff": "\n    ".join(("def backoff(attempt, previous_wait):", *_BACKOFF_LINES[policy.jitter])),
    }
    shared = {name: _filled(name, parts) for name in ("errors", "is_transient", "reply")}
    code = _filled(target, parts | shared)
    if pace:
        numbers = ", ".join(map(_source, (pace.calls, pace.per, pace.longest_wait)))
        code += "\n\n\n" + _filled("pace", {"pace_numbers": numbers})
    return Export(code + "\n", tuple(differences))


def tool_writes(scenario: Scenario, tool: str) -> bool:
    return story_of(scenario).tools[tool].writes


def _imports(target: Library, policy: Policy, *, paced: bool) -> str:
    modules = set(_MODULES[target].split())
    if policy.jitter != "none" and target != "langgraph":
        modules.add("random")
    if paced:
        modules.update(("asyncio", "collections", "functools", "inspect", "threading"))
    return "\n".join(f"import {module}" for module in sorted(modules))


def _what_to_retry(target: Library, *, safe_to_repeat: bool) -> dict[str, str]:
    """The errors' names are those by which `safe_call` tells how far a request got."""
    names = UNSENT_ERRORS + OTHER_REFUSALS + (UNANSWERED_ERRORS + OTHER_BREAKS if safe_to_repeat else ())
    node_timeout = target == "langgraph" and safe_to_repeat
    return {
        "safe_to_repeat": repr(safe_to_repeat),
        "statuses": _list("RETRY_STATUSES", RETRIED_STATUSES if safe_to_repeat else RETRIED_STATUSES_OF_A_WRITE),
        "methods": _list("RETRY_METHODS", METHODS),
        "error_names": _list("RETRY_ERROR_NAMES", names),
        "own_errors": "NodeTimeoutError" if node_timeout else "",
        "import_node_timeout": "from langgraph.errors import NodeTimeoutError\n" if node_timeout else "",
    }


def _how_to_read_errors() -> dict[str, str]:
    return {
        "clients": _list("CLIENTS", sorted(CLIENTS)),
        "status_paths": _list("STATUS_PATHS", STATUS_PATHS),
        "header_paths": _list("HEADER_PATHS", HEADER_PATHS),
        "body_paths": _list("BODY_PATHS", BODY_PATHS),
        "throttled": THROTTLED.pattern,
        "by_the_day": BY_THE_DAY.pattern,
    }


def _library_differences(policy: Policy, target: Library) -> list[Message]:
    points = ["timeout"]
    if policy.deadline is not None:
        points.append("deadline")
    if target == "urllib3":
        points += ["body", "redirects"]
    return [say(f"exports.differs.{target}_{point}") for point in points]


def _left_out(scenario: Scenario, tool: str, writes: bool) -> Iterator[Message]:
    if not scenario.defences.stop_on_permanent:
        yield say("exports.differs.permanent")
    if scenario.tool(tool).backup:
        yield say("exports.differs.backup_writes" if writes else "exports.differs.backup")
    if scenario.tool(tool).saved_copy:
        yield say("exports.differs.saved_copy")


def _settings(tool: str, policy: Policy, target: Library) -> str:
    values: dict[str, float | None] = {"MAX_DELAY": policy.max_delay, "TIMEOUT": policy.timeout}
    if target != "langgraph":
        growth = {} if policy.jitter == "decorrelated" else {"MULTIPLIER": policy.multiplier}
        first = {"ATTEMPTS": policy.attempts, "BASE_DELAY": policy.base_delay}
        values = {**first, **growth, **values, "DEADLINE": policy.deadline}
    # The name is the only text of the user's here. As a literal it stays text; in a comment or docstring it might not.
    lines = [f"TOOL = {redact(tool)!r}", "# Times are seconds."]
    return "\n".join(lines + [f"{name} = {_source(value)}" for name, value in values.items()])


def _source(value: float | None) -> str:
    return repr(value).removesuffix(".0")


def _comment(differences: list[Message]) -> str:
    points = (
        textwrap.fill(render(point, "en"), LINE_WIDTH, initial_indent="# - ", subsequent_indent="#   ")
        for point in differences
    )
    return "\n".join((f"# {render(say('exports.differences'), 'en')}:", *points))


def _list(name: str, entries: Iterable[str | int]) -> str:
    return textwrap.fill(f"{name} = {json.dumps(list(entries))}", LINE_WIDTH, subsequent_indent="    ")


def _filled(template: str, parts: dict[str, str]) -> str:
    text = (Path(__file__).parent / "templates" / f"{template}.txt").read_text("utf-8")
    return Template(text).substitute(parts).rstrip()


# LangGraph's only jitter: U(0, 1) seconds, added after its cap.
ADDED_JITTER = 1.0
# A decorrelated wait is drawn up to three times the one before, so on average it grows by half.
DECORRELATED_GROWTH = 1.5


@dataclass(frozen=True)
class _Fit:
    arguments: dict[str, float | bool]
    differences: list[Message]


def _fit_langgraph(policy: Policy) -> _Fit:
    """The nearest that LangGraph's five numbers come to a policy."""
    jitter = policy.jitter != "none" and policy.backoff(1) > 0
    added = ADDED_JITTER if jitter else 0
    steady = replace(
        policy,
        jitter="none",
        multiplier=DECORRELATED_GROWTH if policy.jitter == "decorrelated" else policy.multiplier,
        max_delay=max(0, snap(policy.max_delay - added)),
    )
    ranges = [WaitRange(wait.shortest, snap(wait.longest + added)) for wait in wait_ranges(steady)]
    waits = before_deadline(ranges, policy.deadline)

    differences = [say("exports.differs.langgraph_timeout"), say("exports.differs.langgraph_retry_after")]
    if jitter and policy.attempts > 1:
        yours = describe_waits(schedule_of(policy).waits)
        differences.append(say("exports.differs.langgraph_jitter", theirs=describe_waits(waits), yours=yours))
        if policy.max_delay < ADDED_JITTER:
            differences.append(say("exports.differs.langgraph_cap", cap=policy.max_delay))
    if policy.deadline is not None:
        attempts = len(waits) + 1
        differences.append(say("exports.differs.langgraph_deadline", deadline=policy.deadline, attempts=attempts))
    arguments = {
        "max_attempts": len(waits) + 1,
        "initial_interval": steady.base_delay,
        "backoff_factor": steady.multiplier,
        "max_interval": steady.max_delay,
        "jitter": jitter,
    }
    return _Fit(arguments, differences)
