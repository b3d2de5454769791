"""A tool's policy as a Python module for another library. The modules' text is in templates/."""

import textwrap
from dataclasses import dataclass, replace
from pathlib import Path
from string import Template
from typing import Literal, get_args

from ..resilience import Jitter, Policy, WaitRange, snap, wait_ranges
from ..scenario import Scenario
from ..stories import story_of
from ..text import Message, render, say
from ..text.masking import redact
from .schedules import before_deadline, describe_waits, schedule_of

Library = Literal["tenacity", "urllib3", "langgraph"]
EXPORT_LIBRARIES: tuple[Library, ...] = get_args(Library)

COMMENT_WIDTH = 110
REPEATABLE_METHODS = ("GET", "HEAD", "OPTIONS", "PUT", "DELETE")
OTHER_METHODS = ("POST", "PATCH")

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


def export_policy(scenario: Scenario, tool: str, target: Library) -> Export:
    """Raises InputError if the scenario has no such tool."""
    tool = scenario.tool_named(tool)
    policy, writes = scenario.tool_policy(tool), story_of(scenario).tools[tool].writes
    errors = "ConnectionError, TimeoutError"
    arguments: dict[str, float | bool] = {}
    if target == "langgraph":
        fit = fit_langgraph(policy)
        errors, arguments, differences = f"{errors}, NodeTimeoutError", fit.arguments, fit.differences
    else:
        differences = _differences(policy, target)
    if writes:
        differences.append(say("exports.differs.urllib3_writes" if target == "urllib3" else "exports.differs.writes"))
    if not scenario.defences.stop_on_permanent:
        differences.append(say("exports.differs.permanent"))
    if scenario.tool(tool).backup:
        differences.append(say("exports.differs.backup_writes" if writes else "exports.differs.backup"))
    if scenario.tool(tool).saved_copy:
        differences.append(say("exports.differs.saved_copy"))

    methods = REPEATABLE_METHODS if writes else REPEATABLE_METHODS + OTHER_METHODS
    code = _filled(
        target,
        import_random="" if policy.jitter == "none" else "import random\n",
        errors=_filled("errors", errors=errors),
        methods=", ".join(f'"{method}"' for method in methods),
        differences=_comment(differences),
        settings=_settings(tool, policy, target),
        is_transient=_filled("is_transient"),
        retry_after=_filled("retry_after"),
        backoff="\n    ".join(("def backoff(attempt, previous_wait):", *_BACKOFF_LINES[policy.jitter])),
        **{name: _source(value) for name, value in arguments.items()},
    )
    return Export(code + "\n", tuple(differences))


def _differences(policy: Policy, target: Library) -> list[Message]:
    points = ["timeout"]
    if policy.deadline is not None:
        points.append("deadline")
    if target == "urllib3":
        points += ["quota", "body", "redirects"]
    return [say(f"exports.differs.{target}_{point}") for point in points]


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
        textwrap.fill(render(point, "en"), COMMENT_WIDTH, initial_indent="# - ", subsequent_indent="#   ")
        for point in differences
    )
    return "\n".join((f"# {render(say('exports.differences'), 'en')}:", *points))


def _filled(template: str, /, **parts: str) -> str:
    text = (Path(__file__).parent / "templates" / f"{template}.txt").read_text("utf-8")
    return Template(text).substitute(parts).rstrip()


# LangGraph's only jitter: U(0, 1) seconds, added after its cap.
ADDED_JITTER = 1.0
# A decorrelated wait is drawn up to three times the one before, so on average it grows by half.
DECORRELATED_GROWTH = 1.5


@dataclass(frozen=True)
class Fit:
    arguments: dict[str, float | bool]
    differences: list[Message]


def fit_langgraph(policy: Policy) -> Fit:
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
    return Fit(arguments, differences)
