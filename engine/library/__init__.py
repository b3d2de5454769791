"""What programs import: `safe_call` retries their code, and `Recording` keeps a trace of it."""

from .previews import arguments_preview, result_preview, short_text
from .recording import Recording
from .safe_call import safe_call, safe_call_async

__all__ = ["Recording", "arguments_preview", "result_preview", "safe_call", "safe_call_async", "short_text"]
