"""Real parts behind the same agent: web search through ddgs, a language model, and the real clock."""

from .model import planner_prompt, synthesizer_prompt, worker_prompt
from .run import SEARCH_TOOL, LiveRun, can_search, check_connection
from .settings import (
    CACHE_SECONDS,
    MOST_SEARCHES,
    OPTIONS_VARIABLE,
    WINDOW_SECONDS,
    HourlyCapError,
    count_model_run,
    model_server,
    runs_per_hour,
)

__all__ = [
    "CACHE_SECONDS",
    "MOST_SEARCHES",
    "OPTIONS_VARIABLE",
    "SEARCH_TOOL",
    "WINDOW_SECONDS",
    "HourlyCapError",
    "LiveRun",
    "can_search",
    "check_connection",
    "count_model_run",
    "model_server",
    "planner_prompt",
    "runs_per_hour",
    "synthesizer_prompt",
    "worker_prompt",
]
