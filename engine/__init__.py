"""The engine of Resilience Playground. Only the names below are public; see docs/library.md."""

from .recording import Recording
from .resilience.errors import QuotaError, RateLimitError, ToolError
from .resilience.safe_call import safe_call

__all__ = ["QuotaError", "RateLimitError", "Recording", "ToolError", "safe_call"]
