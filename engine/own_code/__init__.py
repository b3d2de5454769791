"""Somebody's own agent, unmodified, under injected faults.

`OwnAgent` plays one run under any faults, and `trace_of` turns it into a trace. `check_agent` plays each tool against
each fault and applies the rules. `play_scenario` plays a scenario's faults, and `run_own_agent` gives their odds.
"""

import importlib
from typing import TYPE_CHECKING, Any

from .check.answers import failure_words, invented_figures, is_large, mentions_a_failure
from .check.checking import (
    CheckedRun,
    CheckResult,
    Plan,
    check_agent,
    joined,
    refuse_unknown_faults,
    refuse_unknown_rules,
    spec_for_next,
)
from .check.findings import RULES
from .check.results import (
    check_as_html,
    check_as_json,
    check_as_junit,
    closing_lines,
    conclusion,
    grid_text,
    lesson_line,
    problem_text,
    problems,
    quoted,
    wrapped,
)
from .check.retries import SHORTEST_WAIT, is_at_once, is_too_soon
from .runner import (
    MODEL,
    AgentSpec,
    Attempt,
    Declaration,
    Injection,
    Injector,
    OwnAgent,
    Run,
    agent_spec,
    idempotency_keys,
    names_in,
    no_faults,
    place_text,
    reply_text,
    trace_of,
    wait_between,
)

if TYPE_CHECKING:
    from .playing import (
        OwnRuns,
        Played,
        ServedAgent,
        caveats,
        play_scenario,
        run_own_agent,
        tables_for,
    )

__all__ = [
    "MODEL",
    "RULES",
    "SHORTEST_WAIT",
    "AgentSpec",
    "Attempt",
    "CheckResult",
    "CheckedRun",
    "Declaration",
    "Injection",
    "Injector",
    "OwnAgent",
    "OwnRuns",
    "Plan",
    "Played",
    "Run",
    "ServedAgent",
    "agent_spec",
    "caveats",
    "check_agent",
    "check_as_html",
    "check_as_json",
    "check_as_junit",
    "closing_lines",
    "conclusion",
    "failure_words",
    "grid_text",
    "idempotency_keys",
    "invented_figures",
    "is_at_once",
    "is_large",
    "is_too_soon",
    "joined",
    "lesson_line",
    "mentions_a_failure",
    "names_in",
    "no_faults",
    "place_text",
    "play_scenario",
    "problem_text",
    "problems",
    "quoted",
    "refuse_unknown_faults",
    "refuse_unknown_rules",
    "reply_text",
    "run_own_agent",
    "spec_for_next",
    "tables_for",
    "trace_of",
    "wait_between",
    "wrapped",
]


def __getattr__(name: str) -> Any:
    """`playing` needs NumPy, which `check` and the exercises do not wait for."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(importlib.import_module(".playing", __name__), name)
