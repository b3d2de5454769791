"""After a tool has really run: were its requests seen, or must its whole result be replayed from now on?"""

import json

from ...inputs import InputError
from ...text import say
from .dispatch import Knowledge
from .permission import is_declared_write
from .runs import Attempt, ObservedCall, Run
from .worker.messages import Request


def learn(knowledge: Knowledge, run: Run) -> None:
    # The innermost first, so that a tool which only calls other tools is known by their attempts.
    for tool in dict.fromkeys(call.tools[-1] for call in sorted(run.calls, key=lambda call: -len(call.tools))):
        if tool not in knowledge.known:
            _learn_tool(knowledge, run, tool)


def learn_at_once(knowledge: Knowledge, run: Run, tool: str) -> None:
    """For a tool that only a fault leads to: a retry loop around it must not really run it again and again."""
    is_running = any(call.end is None for call in run.calls if call.tools[-1] == tool)
    if knowledge.first and tool not in knowledge.known and not is_running:
        _learn_tool(knowledge, run, tool)


def _learn_tool(knowledge: Knowledge, run: Run, tool: str) -> None:
    spec = knowledge.spec
    knowledge.known.add(tool)
    calls, attempts = [call for call in run.calls if call.tools[-1] == tool], run.attempts_of(tool)
    does_more = tool not in spec.reads and any(call.has_side_effects for call in calls)
    if does_more or not attempts:
        knowledge.replayed.add(tool)
        knowledge.hidden_requests.update([tool] if attempts else [])
        whole = [_as_attempt(knowledge, call, number) for number, call in enumerate(calls, 1)]
        others = [attempt for attempt in run.attempts if tool not in attempt.call.tools]
        run.attempts = sorted([*others, *whole], key=lambda attempt: attempt.start)
    elif tool in spec.writes and not any(attempt.writes for attempt in attempts):
        knowledge.write_by_get.add(tool)
        for attempt in attempts:
            attempt.writes = True


def _as_attempt(knowledge: Knowledge, call: ObservedCall, number: int) -> Attempt:
    tool = call.tools[-1]
    if call.end is not None and call.result is None:
        raise InputError(say("check.problem.cannot_copy", tool=tool))
    request = Request("call", "CALL", tool, json.dumps(call.arguments))
    attempt = Attempt(call, request, call.stack, call.start, number, call.turn)
    attempt.end, attempt.error, attempt.reply = call.end, call.error, call.result
    attempt.writes = is_declared_write(attempt, knowledge.spec)
    if attempt.reply:
        knowledge.replies.keep(attempt)
    return attempt
