"""A failure becomes a sentence: one for the model, and one in plain words for the asker."""

from ..resilience import ToolError, diagnose
from ..scenario import Defences
from ..text import Message, say
from ..trace import Row

BLANK = say("text.nothing")


def for_failure(tool: str, error: Exception, attempts: int, defences: Defences) -> Message:
    """The error's name tells a model what to do next. Its message would only cost tokens, and may leak."""
    if not defences.describe_failures:
        return BLANK
    name = say("run.error_name", error=type(error).__name__) if defences.name_error_type else BLANK
    if isinstance(error, ToolError):
        return say("run.sentence.refused", tool=tool, name=name, reason=error.reason)
    return say("run.sentence.failed", tool=tool, name=name, count=attempts)


def for_empty(tool: str) -> Message:
    return say("run.sentence.empty", tool=tool)


def for_step_limit(max_steps: int) -> Message:
    return say("run.sentence.step_limit", count=max_steps)


def is_blank(sentence: Message) -> bool:
    return sentence.key == BLANK.key


def is_failure(sentence: Message) -> bool:
    return sentence.key in ("run.sentence.failed", "run.sentence.refused")


def is_empty(sentence: Message) -> bool:
    return sentence.key == "run.sentence.empty"


def is_step_limit(sentence: Message) -> bool:
    return sentence.key == "run.sentence.step_limit"


def cause(who: Message, error: Exception) -> Message:
    """What went wrong, in plain words."""
    kind = diagnose(error).kind
    name = "bug" if kind == "other" else kind
    return say(f"run.cause.{name}", who=who, reason=error.reason if isinstance(error, ToolError) else None)


def with_ending(what_happened: Message, last_attempt: Row, tries: int | None = None) -> Message:
    ending = say(f"run.ending.{last_attempt.gave_up}", count=tries or last_attempt.attempt)
    return say("text.sentences", parts=(what_happened, ending))
