"""The engine of Resilience Playground. Only the names below are public."""

from .library import Recording, play, safe_call, safe_call_async
from .resilience import QuotaError, RateLimitError, ToolError

__all__ = ["QuotaError", "RateLimitError", "Recording", "ToolError", "play", "safe_call", "safe_call_async"]
