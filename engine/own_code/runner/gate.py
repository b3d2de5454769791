"""What may leave a checked agent. `passage_of` decides it, alone, and its default is no.

It goes by what is sent, where to, and inside which declared function. The stack only says where to point afterwards.
"""

from enum import Enum

from ...inputs import InputError
from ...text import Message, say
from .discovery import Functions, is_a_search
from .from_schema import MADE_UP_HOST
from .models import is_model_request
from .runs import Run, place_text
from .spec import AgentSpec
from .traffic import SAFE_METHODS, destination, label, signs_in
from .worker.messages import Request, Sender


class Passage(Enum):
    ALWAYS = "sent in every run"
    ONCE = "sent the first time that it is asked, and replayed after that"
    FIRST_RUN = "happens in the first run only; later, files are changed in a scratch copy"
    NEVER = "never happens"


def passage_of(request: Request, sender: Sender, spec: AgentSpec) -> Passage:
    """The first rule that fits decides."""
    is_named = sender.reads or not {*spec.tools, *spec.reads}.isdisjoint(sender.tools)
    if is_model_request(request):
        return Passage.ONCE if spec.replays_models else Passage.ALWAYS
    if is_in_a_write(sender, spec):
        return Passage.FIRST_RUN
    if is_allowed(request, spec):
        return Passage.ALWAYS
    if request.client == "ddgs" or (request.client == "http" and _only_reads(request, sender)):
        return Passage.ONCE
    if (request.client, request.method) == ("mcp", "OPEN"):
        return Passage.ONCE
    # An MCP server that is a program is started in each run, and so has to be greeted in each.
    if (request.client, request.method) in (("program", "MCP"), ("mcp", "GET")):
        return Passage.ALWAYS
    if request.client != "http" and is_named:
        return Passage.FIRST_RUN
    if request.client == "file" and not sender.tools:
        return Passage.FIRST_RUN
    if request.client == "program" and not sender.tools:
        return Passage.ALWAYS
    return Passage.NEVER


def is_made_up(request: Request, sender: Sender, spec: AgentSpec) -> bool:
    """Under `--offline` these never leave, whatever their passage. Where they would, their reply is made up."""
    return spec.offline and (
        is_model_request(request)
        or request.client == "ddgs"
        or destination(request)[0] == MADE_UP_HOST
        or is_in_a_write(sender, spec)
    )


def is_in_a_write(sender: Sender, spec: AgentSpec) -> bool:
    return not set(spec.writes).isdisjoint(sender.tools)


def is_allowed(request: Request, spec: AgentSpec) -> bool:
    host, port = destination(request)
    hosts = {host, request.address} - {""}
    return any(allowed in hosts and only in (None, port) for allowed, only in spec.allow)


def acts(request: Request, sender: Sender, spec: AgentSpec) -> bool:
    """Whether it is the very step of a declared write that changes something, as far as its form tells."""
    is_preparation = request.method in SAFE_METHODS or signs_in(request) or is_model_request(request)
    return is_in_a_write(sender, spec) and not (is_preparation or sender.reads)


def name_to_declare(sender: Sender, run: Run, spec: AgentSpec) -> str | None:
    """The function that `--writes` or `--reads` would have to name."""
    return sender.tools[-1] if sender.tools else Functions(run, spec).behind(sender.stack, is_new=True)


def refusal(request: Request, sender: Sender, run: Run, spec: AgentSpec) -> InputError:
    """Names what was stopped, and the flags that would allow it."""
    stack = sender.stack
    chain = [place.function for place in stack if place.function.isidentifier()]
    name = name_to_declare(sender, run, spec)
    kind = request.client if request.client in ("file", "program", "mcp", "socket") else "request"
    what = say(f"check.gate.{kind}", what=label(request))
    who = say("check.gate.function", name=" → ".join(sender.tools or chain)) if name else say("check.gate.agent")
    parts = [say("check.gate.stopped", who=who, what=what, where=place_text(stack[-1] if stack else None))]
    if name and is_a_search(name, request):
        return InputError(say("text.sentences", parts=(*parts, say("check.gate.a_search", name=name))))
    parts.append(say("check.gate.name_it", name=name) if name else say("check.gate.wrap_it"))
    return InputError(say("text.sentences", parts=(*parts, *_allowing(request))))


def cannot_be_replayed(request: Request, sender: Sender, run: Run, spec: AgentSpec) -> InputError:
    """For a read by a client that has no adapter. Only a tool around it can be replayed, as a whole."""
    name, flag = name_to_declare(sender, run, spec), "--tools" if spec.tools else "--reads"
    where = place_text(sender.stack[-1] if sender.stack else None)
    remedy = (
        say("check.gate.replay_it", name=name, flag=flag) if name else say("check.gate.replay_a_function", flag=flag)
    )
    parts = say("check.gate.no_replay", what=label(request), where=where), remedy, *_allowing(request)
    return InputError(say("text.sentences", parts=parts))


def _allowing(request: Request) -> list[Message]:
    host, port = destination(request)
    host = f"[{host}]" if ":" in host else host
    return [say("check.gate.allow_it", address=f"{host}:{port}" if port else host)] if host else []


def _only_reads(request: Request, sender: Sender) -> bool:
    return request.method in SAFE_METHODS or signs_in(request) or sender.reads
