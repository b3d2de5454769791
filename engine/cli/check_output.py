"""A check in the terminal. What comes before the result goes to stderr, so that it never spoils `--json`."""

import contextlib
import shlex
import sys
from collections.abc import Iterator
from functools import partial
from typing import Self

from ..own_code import (
    AgentSpec,
    CheckedRun,
    CheckResult,
    Declaration,
    OwnAgent,
    Plan,
    closing_lines,
    conclusion,
    grid_text,
    problem_text,
    problems,
    quoted,
    wrapped,
)
from ..text import Language, Message, redact, render, say
from .output import print_aside, print_text
from .trace_output import store_run

# Where stderr is a log, and a line cannot be written over.
LOGGED_EVERY = 10

_CLEAR_LINE = "\r\x1b[K"


def announce(agent: OwnAgent, plan: Message, language: Language) -> None:
    """What is about to happen, and what of it is real. It comes before the first run."""
    spec, real = agent.spec, [say("check.before.first")]
    if spec.writes and not spec.offline:
        real.append(
            say("check.before.writes_for_each" if spec.has_more_questions else "check.before.writes", tools=spec.writes)
        )
    if spec.allow:
        real.append(say("check.before.allow", hosts=tuple(dict.fromkeys(host for host, _ in spec.allow))))
    tell(plan, language)
    tell(say("text.sentences", parts=tuple(real)), language)


def tell(message: Message, language: Language) -> None:
    print_aside(render(redact(message), language))


class ProgressLine:
    """Says what is about to happen, then stores and counts each run."""

    def __init__(self, agent: OwnAgent, language: Language) -> None:
        self._agent, self._language, self._done = agent, language, 0

    def __enter__(self) -> Self:
        spec = self._agent.spec
        parts = [say("check.before.checking", agent=spec.name)]
        if spec.has_more_questions:
            parts.insert(0, say("check.before.question", question=spec.question))
        if spec.max_model_calls is not None and not spec.offline:
            parts.append(say("check.before.cap", count=spec.max_model_calls))
        announce(self._agent, say("text.sentences", parts=tuple(parts)), self._language)
        return self

    def __exit__(self, *_: object) -> None:
        print(_CLEAR_LINE if sys.stderr.isatty() else "", file=sys.stderr)

    def show(self, run: CheckedRun, plan: Plan) -> None:
        store_run(run.trace)
        self._done += 1
        if self._done == 1:
            tell(self._plan_line(plan), self._language)
        count = say("check.line.progress", done=self._done, total=plan.runs)
        if made := self._agent.knowledge.model_calls:
            count = say("check.line.progress_with_calls", progress=count, count=made)
        if sys.stderr.isatty():
            print(_CLEAR_LINE + render(count, self._language), end="", file=sys.stderr, flush=True)
        elif self._done % LOGGED_EVERY == 0:
            tell(count, self._language)

    def _plan_line(self, plan: Plan) -> Message:
        parts = [say("check.before.plan", rows=tuple(plan.rows), count=plan.runs)]
        cap = self._agent.spec.max_model_calls
        if plan.model_calls:
            key = "over_the_cap" if cap is not None and plan.model_calls > cap else "model_calls"
            parts.append(
                say(f"check.before.{key}", made=self._agent.knowledge.model_calls, most=plan.model_calls, cap=cap)
            )
        return say("text.sentences", parts=tuple(parts))


def print_result(result: CheckResult, language: Language) -> None:
    def words(*messages: Message) -> str:
        return wrapped(render(say("text.sentences", parts=messages), language))

    print_text(grid_text(result, language))
    paragraphs = [problem_text(problem, language) for problem in problems(result)]
    mentioned = next((run for run in result.runs if run.passed == "mentions_failure"), None)
    if mentioned and mentioned.case:
        example = say("check.line.example", case=mentioned.case.label)
        paragraphs.append(f"{words(say('check.line.words_only'), example)}\n{quoted(mentioned.answer or '')}")
    for paragraph in (*paragraphs, *map(words, closing_lines(result)), words(conclusion(result))):
        print_text("\n" + paragraph)


# Asking whether a tool changes anything, before its request is sent.

_YES = ("y", "yes", "ㅛ", "네", "예")
_NO = ("n", "no", "ㅜ", "아니요", "아니오")


@contextlib.contextmanager
def opened(spec: AgentSpec, language: Language) -> Iterator[OwnAgent]:
    """The agent. Afterwards, the user's answers are printed as flags."""
    is_at_a_terminal = all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))
    with OwnAgent(spec, partial(_ask, language) if is_at_a_terminal else None) as agent:
        try:
            yield agent
        finally:
            if agent.spec != spec:
                tell(say("check.ask.next_time", flags=_flags(agent.spec)), language)


def _ask(language: Language, name: str, request: str, is_search: bool) -> Declaration | None:
    """There is no default, since a wrong guess either repeats a write or makes one."""
    parts = [say("check.ask.about_to", name=name, request=request)]
    parts += [say("check.ask.a_search")] if is_search else []
    tell(say("text.sentences", parts=tuple(parts)), language)
    while True:
        print(render(say("check.ask.changes"), language), end=" ", file=sys.stderr, flush=True)
        answer = sys.stdin.readline().strip().lower()
        if answer in _YES:
            return "writes"
        if answer in _NO:
            return "reads"
        if not answer:
            return None


def _flags(spec: AgentSpec) -> str:
    lists = {"--writes": spec.writes, "--reads": spec.reads}
    return " ".join(f"{flag} {shlex.quote(','.join(names))}" for flag, names in lists.items() if names)
