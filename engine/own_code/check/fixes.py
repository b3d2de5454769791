"""The fix for a finding, in the terms of the client and the framework that the agent uses."""

import re
import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path

from ...text import Language, bilingual, render, say
from ..runner import Attempt, Run
from .findings import Finding

# For each fix, its key in remedies.toml.
_REMEDIES = {
    "crash": "catch",
    "model_crash": "catch",
    "no_timeout": "timeout",
    "too_slow": "timeout",
    "no_retry": "retry",
    "endless_retries": "bounded_retry",
    "no_backoff": "bounded_retry",
    "retried_permanent": "bounded_retry",
    "step_limit": "step_limit",
    "stacked_retries": "one_layer",
    "ignored_retry_after": "wait",
    "date_crash": "read_date",
    "repeated_write": "key",
    "started_over": "key",
    "invented": "say_so",
    "false_success": "say_so",
    "failure_as_empty": "say_so",
    "leaked_key": "say_so",
    "cut_answer": "finish",
    "never_recovers": "probe",
}
# A tool that runs on a thread of its own does not have these on its stack, but the model's turn before it does.
_TOOL_RUNNERS = {"langchain", "pydantic_ai"}
_CLIENTS = {"requests", "httpx", "aiohttp", "urllib", "mcp", "ddgs", "openai", "anthropic", "google"}
_GAP = re.compile(r"(^ *)?\$(?:\{(\w+)\}|(\w+))", re.MULTILINE)


def with_example(finding: Finding, run: Run) -> Finding:
    if finding.level == "unsure" or finding.fix not in _REMEDIES:
        return finding
    about = next(attempt for attempt in run.all_attempts if attempt.failure)
    if finding.rule == "repeated_write":
        about = next(attempt for attempt in run.attempts if attempt.writes and attempt.tool == finding.tool)
    facts = _facts(about, run)
    english, korean = (example(_REMEDIES[finding.fix], facts, about.tool, language) for language in ("en", "ko"))
    return replace(finding, example=bilingual(english, korean)) if english and korean else finding


def _facts(attempt: Attempt, run: Run) -> set[str]:
    """The words that a section of remedies.toml may ask for."""
    caller, client = attempt.caller, attempt.request.client
    # A client beneath another library is out of the user's hands.
    facts = {*caller.libraries} - _CLIENTS | {caller.called if client == "http" else client}
    facts |= {"async"} if caller.is_async else set()
    if attempt.asks_a_model:
        facts |= {f"via_{library}" for library in caller.libraries}
        return facts | {"model", "responses" if "/responses" in attempt.request.url else "chat"}
    turns = run.model_attempts
    facts |= {name for turn in turns if turn.start < attempt.start for name in turn.caller.libraries} & _TOOL_RUNNERS
    facts |= {"raises"} if attempt.call.error or attempt.tool in {place.function for place in run.stack} else set()
    facts |= set() if any(turn.start > attempt.start for turn in turns) else {"unheard"}
    return facts | {"tool", "write" if attempt.writes else "read"}


def example(remedy: str, facts: set[str], tool: str, language: Language) -> str | None:
    """From the first section that asks only for these facts, and whose gaps can all be filled."""
    subject = next(fact for fact in ("model", "write", "read") if fact in facts)
    words = {
        "tool": re.sub(r"\W", "_", tool),
        "failed": render(say(f"check.example.{subject}"), language),
        "cut_off": render(say("check.example.cut_off"), language),
    }

    def code_for(key: str) -> str | None:
        for template in (table[key] for needs, table in _sections() if needs <= facts and key in table):
            names = [braced or bare for _, braced, bare in _GAP.findall(template)]
            gaps = {name: words.get(name) or code_for(name) for name in names}
            if None not in gaps.values():
                return _filled(template, gaps)
        return None

    return code_for(remedy)


def _filled(template: str, gaps: dict[str, str | None]) -> str:
    """A gap at the start of a line passes its indent on to each line of its text."""

    def text_for(gap: re.Match[str]) -> str:
        indent = gap[1] or ""
        return indent + (gaps[gap[2] or gap[3]] or "").replace("\n", "\n" + indent)

    return _GAP.sub(text_for, template).rstrip("\n")


@cache
def _sections() -> list[tuple[set[str], dict[str, str]]]:
    tables = tomllib.loads(Path(__file__).with_name("remedies.toml").read_text("utf-8"))
    return [(set(name.split()), table) for name, table in tables.items()]
