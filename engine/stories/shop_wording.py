"""Reads a question about the shop's products. A clause is answered only if one of the tools' facts covers it."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from ..text import Language, Message, say
from .bundle import Sheet, normal_form
from .vocabulary import (
    clauses,
    language_of,
    listed,
    matches,
    products_in,
    table,
    topics_in,
    vocabulary,
    with_products_marked,
)

POLICY_TOPICS = ("returns", "warranty")
# "Compare our price with the market" has no "and" in English, but it has in Korean.
MOST_CLAUSES_JOINED = 2

_Passages = list[dict[str, Any]]


class ShopQuestion(NamedTuple):
    """With a `problem` nothing can be answered. The `unanswered` clauses are questions of their own."""

    products: tuple[str, ...]
    facts: tuple[str, ...] = ()
    unanswered: tuple[str, ...] = ()
    problem: Message | None = None

    @property
    def topics(self) -> set[str]:
        return {topic for fact in self.facts for topic in _topics_of(fact)}

    def stated_by(self, topic: str) -> tuple[str, ...]:
        """Patterns for the words without which a sentence on this topic would not answer the question."""
        asked = [table("facts")[fact] for fact in self.facts if topic in _topics_of(fact)]
        return tuple(fact["stated_by"] for fact in asked if "stated_by" in fact)


class _Clause(NamedTuple):
    """`fact` is the one that covers it, if any does."""

    text: str
    fact: str | None


def read_shop_question(question: str, catalogue: Sheet, documents: Sheet) -> ShopQuestion:
    words = normal_form(question)
    products, mentioned = products_in(words, catalogue), set(topics_in(words))
    facts, unanswered, is_doubtful = [], [], False
    # A clause that names no product is about the last one named. After one that was not read, "it" may be anything.
    subject, is_theirs = products[:1], False
    passages = [row for row in documents.rows if row["product"] in ("", *subject)]
    for text, fact in _read_clauses(clauses(words), catalogue, passages):
        subject = products_in(text, catalogue) or subject
        if fact is None:
            is_doubtful |= not vocabulary("shop")["own_question"].search(text)
            subject = ()
        if fact is None or (is_theirs and _could_be_theirs(text, fact)) or not (subject or _needs_no_product(fact)):
            unanswered.append(text)
        elif _needs_no_product(fact) or products[0] in subject:
            facts.append(fact)
        is_theirs = (is_theirs or bool(vocabulary("shop")["theirs"].search(text))) and text[-1] not in ".?!"

    asked = ShopQuestion(products, tuple(facts), tuple(unanswered))
    if asked.topics and not is_doubtful:
        return asked
    lacks_product = not products and (mentioned - set(POLICY_TOPICS) or vocabulary("shop")["brands"].search(words))
    return ShopQuestion(products, problem=say(f"story.notice.{'unknown_product' if lacks_product else 'unplaced'}"))


def _read_clauses(parts: list[str], catalogue: Sheet, passages: _Passages) -> Iterator[_Clause]:
    """A clause that means nothing alone is tried together with the next."""
    while parts:
        for count in range(1, MOST_CLAUSES_JOINED + 1):
            text = " ".join(parts[:count])
            if fact := _covering_fact(text, catalogue, passages):
                break
        else:
            count, text = 1, parts[0]
        yield _Clause(text, fact)
        parts = parts[count:]


def _covering_fact(clause: str, catalogue: Sheet, passages: _Passages) -> str | None:
    marked = with_products_marked(clause, catalogue)
    if len(products_in(clause, catalogue)) > 1:
        return None  # Each fact is about one product.
    for fact in table("facts"):
        for match in matches(_forms(fact, language_of(marked)), marked):
            detail = match.groupdict().get("detail")
            if not detail or _passage_mentions(detail, fact, passages):
                return fact
    return None


@cache
def _forms(fact: str, language: Language) -> list[str]:
    entry = table("facts")[fact]
    # Korean questions borrow English names, but not the other way round.
    names = "|".join(name for name in entry["names"] if language == "ko" or language_of(name) == "en")
    framed = [frame.replace("{name}", names) for frame in listed(table("frames")[language])]
    afterwards = table("frames")["afterwards"][language]
    return [f"(?:{form}) {afterwards}" for form in framed + listed(entry.get(language, []))]


def _passage_mentions(detail: str, topic: str, passages: _Passages) -> bool:
    """The Fit 5's passage says how long it lasts with GPS on. The Leaf 6's does not."""
    letters = " ?".join(map(re.escape, detail))
    return any(
        re.search(rf"(?<!\w){letters}(?![a-z])", normal_form(f"{row['text_en']} {row['text_ko']}"))
        for row in passages
        if normal_form(row["topic"]) == topic
    )


def _could_be_theirs(clause: str, fact: str) -> bool:
    return "market" not in _topics_of(fact) and not vocabulary("shop")["ours"].search(clause)


def _needs_no_product(fact: str) -> bool:
    """The shop's policies are the same for every product."""
    return set(_topics_of(fact)) <= set(POLICY_TOPICS)


def _topics_of(fact: str) -> list[str]:
    topics: list[str] = table("facts")[fact]["topics"]
    return topics
