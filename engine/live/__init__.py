"""Real parts behind the same agent: web search through ddgs, a language model, and the real clock."""

from .model import LiveModel
from .prompts import planner_prompt, synthesizer_prompt, worker_prompt
from .run import MODEL_RUNS, SEARCH_TOOL, LiveRun, can_search, check_connection
from .settings import ModelServer, model_server, runs_per_hour

__all__ = [
    "MODEL_RUNS",
    "SEARCH_TOOL",
    "LiveModel",
    "LiveRun",
    "ModelServer",
    "can_search",
    "check_connection",
    "model_server",
    "planner_prompt",
    "runs_per_hour",
    "synthesizer_prompt",
    "worker_prompt",
]
