"""Why a call failed, for someone who doesn't program. Its counts are those of the table."""

from ..text import Message, say
from ..trace import Row
from . import sentences
from .context import Context, Target


def explain(context: Context, target: Target, last: Row, who: Message, error: Exception) -> Message:
    rows = context.trace.rows
    # A worker that starts over calls its tools again, so the last call's own count would be too low.
    tries = context.attempts_at[target.luck_name]
    if escaped := context.escaped.get(last.id):
        again = [say("story.why.worker_tried", who=who, count=tries)] if tries > 1 else []
        return say("text.sentences", parts=(say("run.why.escaped", cause=escaped, who=who), *again))

    inner = None if last.layer == "tool" else next((row for row in reversed(rows) if row.parent == last.id), None)
    # If a request to the model failed, it is the model's server that needs looking at.
    from_model = inner.result if inner and inner.layer == "model" and inner.error == last.error else None
    return sentences.with_ending(from_model or sentences.cause(who, error), last, tries)
