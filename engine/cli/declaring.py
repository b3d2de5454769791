"""At a terminal, asks whether a tool changes anything, before its request is sent."""

import contextlib
import shlex
import sys
from collections.abc import Iterator
from functools import partial

from ..own_code import AgentSpec, Declaration, OwnAgent
from ..text import Language, render, say
from .check_output import tell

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
