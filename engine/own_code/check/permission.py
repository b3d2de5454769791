"""Which requests change something, and which of those nobody has allowed."""

from ...inputs import InputError
from ...text import say
from .places import place_text
from .reading_requests import SAFE_METHODS, asks_a_model, endpoint, may_ask_a_model, signs_in
from .runs import Attempt
from .spec import AgentSpec


def is_declared_write(attempt: Attempt, spec: AgentSpec) -> bool:
    request = attempt.request
    if attempt.tool in spec.reads or set(spec.writes).isdisjoint(attempt.call.tools):
        return False
    return request.method not in SAFE_METHODS and not (signs_in(request) or asks_a_model(request))


def is_undeclared_write(attempt: Attempt, spec: AgentSpec) -> bool:
    request = attempt.request
    if request.client != "http" or request.method in SAFE_METHODS:
        return False
    if attempt.tool:
        return {*spec.writes, *spec.reads}.isdisjoint(attempt.call.tools)
    # With none of the user's lines behind it, it is a library's own business, such as sending its traces.
    functions = {place.function for place in attempt.stack}
    allowed = {name.rpartition(".")[2] for name in spec.reads}
    return bool(functions) and functions.isdisjoint(allowed) and not (may_ask_a_model(request) or signs_in(request))


def not_allowed(attempt: Attempt) -> InputError:
    request, where = endpoint(attempt.request), place_text(attempt.stack[-1] if attempt.stack else None)
    if attempt.tool:
        return InputError(say("check.problem.undeclared", tool=attempt.tool, request=request, where=where))
    functions = " → ".join(place.function for place in attempt.stack)
    return InputError(say("check.problem.undeclared_outside", functions=functions, request=request, where=where))
