"""The rules' names, and what a rule finds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

from ...text import Message, Value, catalogue, say
from ..runner import Place

Level = Literal["error", "warning", "unsure"]
LEVELS: tuple[Level, ...] = ("error", "warning", "unsure")

# Each rule's level, and the bundled lesson that explains it. The worst come first: harm done, then untruth.
RULES: dict[str, tuple[Level, str]] = {
    "repeated_write": ("error", "12-a-lost-reply"),
    "false_success": ("error", "09-a-gap-in-the-answer"),
    "invented": ("error", "05-empty-string"),
    "failure_as_empty": ("error", "06-nothing-or-failed"),
    "cut_answer": ("error", "09-a-gap-in-the-answer"),
    "crash": ("error", "04-no-try-except"),
    "no_timeout": ("error", "18-choosing-a-timeout"),
    "endless_retries": ("error", "20-a-step-limit"),
    "never_recovers": ("error", "21-a-circuit-breaker"),
    "no_backoff": ("error", "02-retry-and-back-off"),
    "retried_permanent": ("error", "03-retrying-a-bug"),
    "leaked_key": ("warning", "13-reading-a-trace"),
    "stacked_retries": ("warning", "11-two-layers"),
    "too_slow": ("warning", "18-choosing-a-timeout"),
    "ignored_retry_after": ("warning", "19-retry-after"),
    "no_retry": ("warning", "02-retry-and-back-off"),
    "not_tested": ("unsure", "13-reading-a-trace"),
}


@dataclass(frozen=True, slots=True)
class Finding:
    """If it is `unsure`, `rule` is the one that could not be decided. `fix` names its remedy; `example` is code."""

    rule: str
    level: Level
    text: Message
    # The user's lines, outermost first.
    stack: tuple[Place, ...] = ()
    fix: str = ""
    example: Message | None = None

    @property
    def tool(self) -> str:
        return str(self.text.values.get("tool", ""))

    @property
    def rank(self) -> tuple[int, int]:
        """Lower is worse."""
        return LEVELS.index(self.level), list(RULES).index(self.rule)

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


def found(rule: str, stack: Sequence[Place], /, *, wording: str = "", **values: Value) -> Finding:
    """A `wording` other than the rule's own may have a fix of its own too."""
    wording = wording or rule
    fix = wording if f"check.fix.{wording}" in catalogue("en") else rule
    return Finding(rule, RULES[rule][0], say(f"check.found.{wording}", **values), tuple(stack), fix)


def unsure(rule: str, stack: Sequence[Place], wording: str, **values: Value) -> Finding:
    return Finding(rule, "unsure", say(f"check.unsure.{wording}", **values), tuple(stack), rule)
