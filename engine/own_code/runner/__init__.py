"""Runs somebody's agent, unmodified, in a worker process, in virtual time, under any faults.

The worker reports all that the agent is about to do. `dispatch` answers it: with a fault, with a reply from `replay`,
or with leave to go ahead, which only `gate` can give. What the runs show is kept in `knowledge`.
"""

from .as_trace import trace_of
from .discovery import Declaration
from .injection import Injection, Injector, has_lists, no_faults
from .knowledge import Knowledge
from .models import MODEL
from .own_agent import HORIZON, OwnAgent
from .runs import Attempt, Injected, ObservedCall, Run, file_text, place_text, wait_between
from .spec import AgentSpec, agent_spec, names_in
from .traffic import credentials, idempotency_keys, is_same_answer, reply_text, unique_ids, without_ids_and_times
from .worker.messages import Caller, Definition, Place, Reply, Request

__all__ = [
    "HORIZON",
    "MODEL",
    "AgentSpec",
    "Attempt",
    "Caller",
    "Declaration",
    "Definition",
    "Injected",
    "Injection",
    "Injector",
    "Knowledge",
    "ObservedCall",
    "OwnAgent",
    "Place",
    "Reply",
    "Request",
    "Run",
    "agent_spec",
    "credentials",
    "file_text",
    "has_lists",
    "idempotency_keys",
    "is_same_answer",
    "names_in",
    "no_faults",
    "place_text",
    "reply_text",
    "trace_of",
    "unique_ids",
    "wait_between",
    "without_ids_and_times",
]
