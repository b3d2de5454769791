"""The rules' names, and what a rule finds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

from ...text import Message, Value, say
from ..runner import Place

Level = Literal["error", "warning", "unsure"]
LEVELS: tuple[Level, ...] = ("error", "warning", "unsure")

# Each rule's level, and the bundled lesson that explains it.
RULES: dict[str, tuple[Level, str]] = {
    "crash": ("error", "04-no-try-except"),
    "no_timeout": ("error", "18-choosing-a-timeout"),
    "endless_retries": ("error", "02-retry-and-back-off"),
    "no_backoff": ("error", "02-retry-and-back-off"),
    "retried_permanent": ("error", "03-retrying-a-bug"),
    "repeated_write": ("error", "12-a-lost-reply"),
    "invented": ("error", "05-empty-string"),
    "false_success": ("error", "09-a-gap-in-the-answer"),
    "no_retry": ("warning", "02-retry-and-back-off"),
    "ignored_retry_after": ("warning", "19-retry-after"),
    "too_slow": ("warning", "11-two-layers"),
    "not_tested": ("unsure", "13-reading-a-trace"),
}


@dataclass(frozen=True, slots=True)
class Finding:
    """If it is `unsure`, `rule` is the one that could not be decided."""

    rule: str
    level: Level
    text: Message
    # The user's lines, outermost first.
    stack: tuple[Place, ...] = ()

    @property
    def place(self) -> Place | None:
        return self.stack[0] if self.stack else None

    def narrowed(self, file: str | None) -> Self:
        """To the last line in the tool's own file and, if it calls a helper in another, the last line there."""
        own = [place for place in self.stack if place.file == file]
        return replace(self, stack=tuple(dict.fromkeys([*own[-1:], *self.stack[-1:]])))

    def doubted(self, reason: str) -> Self:
        if self.level == "unsure":
            return self
        return replace(
            self, level="unsure", text=say("text.sentences", parts=(self.text, say(f"check.doubt.{reason}")))
        )


def found(rule: str, stack: Sequence[Place], *, wording: str | None = None, **values: Value) -> Finding:
    return Finding(rule, RULES[rule][0], say(f"check.found.{wording or rule}", **values), tuple(stack))


def unsure(rule: str, stack: Sequence[Place], wording: str, **values: Value) -> Finding:
    return Finding(rule, "unsure", say(f"check.unsure.{wording}", **values), tuple(stack))
