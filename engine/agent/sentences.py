"""A failure becomes a sentence: one for the model, and one in plain words for the asker."""

from ..locales import Message, say
from ..resilience.errors import QuotaError, RateLimitError, ToolError
from ..resilience.policy import GiveUp
from ..scenario.tables import Defences

BLANK = say("text.nothing")

_CAUSES: tuple[tuple[type[Exception], str], ...] = (
    (ConnectionError, "connection"),
    (TimeoutError, "timeout"),
    (RateLimitError, "rate_limit"),
    (QuotaError, "quota"),
    (ToolError, "refusal"),
)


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


def in_plain_words(who: Message, error: Exception, attempts: int, gave_up: GiveUp | None) -> Message:
    cause = next((cause for kind, cause in _CAUSES if isinstance(error, kind)), "bug")
    reason = error.reason if isinstance(error, ToolError) else None
    return with_ending(say(f"run.cause.{cause}", who=who, reason=reason), attempts, gave_up)


def with_ending(what_happened: Message, attempts: int, gave_up: GiveUp | None) -> Message:
    return say("text.sentences", parts=(what_happened, say(f"run.ending.{gave_up}", count=attempts)))
