"""Real parts behind the same agent: web search through ddgs, a language model, and the real clock."""

from .model import LiveModel
from .prompts import planner_prompt, synthesizer_prompt, worker_prompt
from .run import SEARCH_TOOL, LiveRun, can_search, check_connection
from .served_agent import HourlyCapError, ServedAgent
from .settings import ModelServer, model_server

__all__ = [
    "SEARCH_TOOL",
    "HourlyCapError",
    "LiveModel",
    "LiveRun",
    "ModelServer",
    "ServedAgent",
    "can_search",
    "check_connection",
    "model_server",
    "planner_prompt",
    "synthesizer_prompt",
    "worker_prompt",
]
