"""What programs import: `safe_call` retries their code, and `Recording` keeps a trace of it."""

from .calling import safe_call, safe_call_async
from .previews import arguments_preview, result_preview, short_text
from .recording import Recording

__all__ = ["Recording", "arguments_preview", "result_preview", "safe_call", "safe_call_async", "short_text"]
