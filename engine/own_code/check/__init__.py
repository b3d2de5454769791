"""Somebody's own agent, unmodified, under injected faults. docs/check.md is the manual.

`OwnAgent` plays one run under any faults, and `trace_of` turns it into a trace. `check` plays each tool against each
fault and applies the rules.
"""

from .as_trace import trace_of
from .cases import fault_name
from .checking import CheckedRun, CheckResult, check, expected_runs, refuse_unknown_rules
from .findings import RULES
from .injection import Injection, Injector, no_faults
from .mentions import failure_words, has_failure_words, new_sentences
from .own_agent import HORIZON, OwnAgent
from .own_figures import without_own_figures
from .places import place_text
from .reading_requests import idempotency_keys, is_recognised, reply_text
from .results.as_html import check_as_html
from .results.as_json import check_as_json
from .results.as_junit import check_as_junit
from .results.as_text import problem_text, quoted
from .results.summary import lesson_line
from .retry_rules import SHORTEST_WAIT
from .runs import Attempt, Run, wait_between
from .spec import AgentSpec, agent_spec, names_in
from .under_scenario import Played, caveats, play_scenario, seed_that_fails, tables_for

__all__ = [
    "HORIZON",
    "RULES",
    "SHORTEST_WAIT",
    "AgentSpec",
    "Attempt",
    "CheckResult",
    "CheckedRun",
    "Injection",
    "Injector",
    "OwnAgent",
    "Played",
    "Run",
    "agent_spec",
    "caveats",
    "check",
    "check_as_html",
    "check_as_json",
    "check_as_junit",
    "expected_runs",
    "failure_words",
    "fault_name",
    "has_failure_words",
    "idempotency_keys",
    "is_recognised",
    "lesson_line",
    "names_in",
    "new_sentences",
    "no_faults",
    "place_text",
    "play_scenario",
    "problem_text",
    "quoted",
    "refuse_unknown_rules",
    "reply_text",
    "seed_that_fails",
    "tables_for",
    "trace_of",
    "wait_between",
    "without_own_figures",
]
