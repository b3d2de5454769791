"""What programs import: `safe_call` retries their code, `Recording` keeps a trace of it, and `play` shows one."""

from .calling import safe_call, safe_call_async
from .notebook import play
from .previews import arguments_preview, result_preview, short_text
from .recording import Recording

__all__ = ["Recording", "arguments_preview", "play", "result_preview", "safe_call", "safe_call_async", "short_text"]
