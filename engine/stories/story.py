"""What a story is made of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, ConfigDict

from ..scenario import WRITING_TOOLS, Team
from ..text import LANGUAGES, Language, Message, render, say
from ..trace import Link


class Arguments(BaseModel):
    """A tool's arguments. The dispatcher checks a model's call against them before the tool runs."""

    model_config = ConfigDict(extra="forbid", frozen=True)


@dataclass(frozen=True, slots=True)
class ToolResult:
    """A tool's result: a sentence, the figures behind it, and the products and topics that it is `about`.

    `products` are those that it is particular to. A tool that covers several topics gives the `labels` of those found.
    If a write would outdate the sentence, `before_write` is what remains true after one.
    """

    text: Message
    facts: Mapping[str, Any] = field(default_factory=dict)
    about: frozenset[str] = frozenset()
    sample: bool = False
    links: tuple[Link, ...] = ()
    products: tuple[str, ...] = ()
    labels: tuple[Message, ...] = ()
    before_write: Message | None = None


@dataclass(frozen=True, slots=True)
class Tool:
    """`function` takes an instance of `arguments`, and returns None when it finds nothing.

    `topic` is what a customer calls the item, in the middle of a sentence.
    """

    name: str
    label: Message
    item: str
    item_label: Message
    description: str
    arguments: type[Arguments]
    function: Callable[[Any], ToolResult | None]
    writes: bool = False
    topic: Message | None = None


@dataclass(frozen=True, slots=True)
class Lookup:
    """How one tool serves a question.

    `calls` holds the arguments to try: the first, then a rephrasing. With none, `skipped` says why. A result
    confirms the item only if it is about all of `about`. A tool that the question has not `asked` for is an
    item of the answer only if a model uses it anyway. A saved copy will do only if it matches all of `stated_by`.
    """

    calls: tuple[dict[str, Any], ...] = ()
    guess: Message | None = None
    about: frozenset[str] = frozenset()
    label: Message | None = None
    skipped: Message | None = None
    asked: bool = True
    stated_by: tuple[str, ...] = ()


_NO_LOOKUP = Lookup()


@dataclass(frozen=True, slots=True)
class Reading:
    """What a question's words call for: a task for each worker needed, and a lookup for each tool.

    `notice` says what cannot be done, and `scope` what the question was taken to ask. It names these
    `products` of the catalogue, or perhaps an `unknown_product`.
    """

    tasks: Mapping[str, Message] = field(default_factory=dict)
    lookups: Mapping[str, Lookup] = field(default_factory=dict)
    notice: Message | None = None
    scope: Message | None = None
    products: tuple[str, ...] = ()
    unknown_product: bool = False

    def lookup(self, tool: str) -> Lookup:
        return self.lookups.get(tool, _NO_LOOKUP)

    def is_other_product(self, result: ToolResult) -> bool:
        names_one = bool(self.products) or self.unknown_product
        return names_one and bool(result.products) and set(self.products).isdisjoint(result.products)


@dataclass(frozen=True, slots=True)
class RecommendationRule:
    """`write` takes the results for the items that it `needs`, and returns None if they hold too little."""

    id: str
    needs: tuple[str, ...]
    write: Callable[..., Message | None]


@dataclass(frozen=True, slots=True)
class Story:
    """`questions` are those that the scripted model is sure to understand, the story's own first."""

    team: Team
    tools: Mapping[str, Tool]
    worker_labels: Mapping[str, Message]
    questions: tuple[Message, ...]
    read: Callable[[str, Language], Reading]
    recommendations: tuple[RecommendationRule, ...] = ()
    backup_labels: Mapping[str, Message] = field(default_factory=dict)

    @property
    def question(self) -> Message:
        return self.questions[0]

    def offers(self, question: str) -> bool:
        return any(question == render(each, language) for each in self.questions for language in LANGUAGES)


def built_in_tool(function: Callable[[Any], ToolResult | None], item: str, arguments: type[Arguments]) -> Tool:
    """The function's name is the tool's, and its docstring is what a live model is told about it."""
    name = function.__name__
    label, item_label = say(f"story.tool.{name}"), say(f"story.item.{item}")
    writes, topic = name in WRITING_TOOLS, say(f"guidance.subject.{item}")
    return Tool(name, label, item, item_label, function.__doc__ or name, arguments, function, writes, topic)


def built_in_story(
    name: str,
    team: Team,
    tools: Mapping[str, Tool],
    read: Callable[[str, Language], Reading],
    other_questions: tuple[str, ...],
    recommendations: tuple[RecommendationRule, ...] = (),
) -> Story:
    used = {tool: tools[tool] for names in team.values() for tool in names}
    labels = {worker: say(f"story.worker.{worker}") for worker in team}
    questions = tuple(say(f"story.question.{key}") for key in (name, *other_questions))
    return Story(team, used, labels, questions, read, recommendations)
