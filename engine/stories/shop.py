"""The `shop` and `price` stories: how their questions are read, and what the shop should do."""

import re
from dataclasses import replace
from functools import lru_cache, partial

from ..inputs import InputError
from ..resilience import ToolError
from ..scenario import TEAMS
from ..text import Language, Message, render, say
from .bundle import Sheet, normal_form, sheet
from .shop_tools import ProductName, Query, TableQuery, get_product_info, run_pandas, search_docs, search_web
from .shop_wording import POLICY_TOPICS, ShopQuestion, read_shop_question
from .story import Lookup, Reading, RecommendationRule, ToolResult, built_in_story, built_in_tool
from .vocabulary import product_sheet, products_in, resembles_a_product, topics_in

TOOLS = {
    tool.name: tool
    for tool in (
        built_in_tool(search_web, "market", Query),
        built_in_tool(run_pandas, "stock", TableQuery),
        built_in_tool(search_docs, "battery", Query),
        built_in_tool(get_product_info, "price", ProductName),
    )
}
DOCUMENT_TOPICS = ("battery", *POLICY_TOPICS)
WORKER_TOPICS = {
    "market_researcher": ("market",),
    "data_analyst": ("stock",),
    "policy_officer": DOCUMENT_TOPICS,
    "product_specialist": ("price",),
}
PRICE_WORKER_TOPICS = {"assistant": ("price", "market")}
_NO_DOCUMENTS = Sheet(())


def _read(story: str, question: str, language: Language) -> Reading:
    try:
        catalogue = sheet("catalogue")
    except ToolError as broken:
        # Without the catalogue no question can be placed, so no run starts.
        raise InputError(broken.reason) from None
    try:
        documents = product_sheet("documents", catalogue)
    except ToolError:
        documents = _NO_DOCUMENTS  # The tool says what is wrong with the file, if it is asked.
    return _reading(story, question, language, catalogue, documents)


@lru_cache(maxsize=256)
def _reading(story: str, question: str, language: Language, catalogue: Sheet, passages: Sheet) -> Reading:
    asked = read_shop_question(question, catalogue, passages)
    products, topics = asked.products, asked.topics
    product = products[0] if products else ""
    covered = WORKER_TOPICS if story == "shop" else PRICE_WORKER_TOPICS
    workers = [worker for worker in covered if topics & set(covered[worker])]
    is_unknown_product = not products and resembles_a_product(question, catalogue)
    notices = []
    if not workers:
        known = [topic for worker in covered for topic in covered[worker]]
        offer = say(f"story.notice.offer.{story}", products=tuple(row["product"] for row in catalogue.rows))
        nearest = None if is_unknown_product else _nearest(question, product, known)
        notices = [asked.problem or say("story.notice.unplaced"), nearest or offer]
    else:
        if len(products) > 1:
            notices.append(say("story.notice.one_product", product=product, others=products[1:]))
        notices += [say("story.notice.left_unanswered", clause=clause) for clause in asked.unanswered]

    # A live model understands more than the script, and its results are held to these lookups too.
    wanted = (topics if workers else set(topics_in(question))) & set(DOCUMENT_TOPICS)
    documents = tuple(topic for topic in DOCUMENT_TOPICS if topic in wanted) or ("battery",)
    lookups = _product_lookups(asked, language) if product else {}
    if product or wanted:
        lookup = _document_lookup(product, documents, language)
        # With no topic named, whichever one a live model picks will do.
        lookups["search_docs"] = lookup if wanted else replace(lookup, about=frozenset())
    if not workers:
        # If the planner fails, every worker is asked. None may then answer a question that was not understood.
        lookups = {tool: replace(lookup, calls=()) for tool, lookup in lookups.items()}
    subject = product or say("story.any_product")
    tasks = {worker: say(f"story.task.{worker}", product=subject, topics=_names(documents)) for worker in workers}
    answered = tuple(topic for worker in workers for topic in covered[worker] if topic in topics)
    scope = say("story.notice.scope", product=subject, topics=_names(answered)) if answered else None
    notice = say("text.sentences", parts=tuple(notices)) if notices else None
    return Reading(tasks, lookups, notice, scope, products, is_unknown_product)


def _nearest(question: str, product: str, known: list[str]) -> Message | None:
    """Questions that can be answered: on the topics that this one mentions, or else on its product."""
    mentioned = [topic for topic in known if topic in topics_in(question)]
    if product:
        topics = mentioned or [topic for topic in known if topic not in POLICY_TOPICS]
    else:
        topics = mentioned if set(mentioned) <= set(POLICY_TOPICS) else []
    questions = tuple(say("text.quoted", text=say(f"story.nearest.{topic}", product=product)) for topic in topics)
    return say("story.notice.nearest", questions=say("text.sentences", parts=questions)) if questions else None


def _product_lookups(asked: ShopQuestion, language: Language) -> dict[str, Lookup]:
    product = asked.products[0]
    queries = [render(say(f"story.query.{wording}", product=product), language) for wording in ("web", "web_again")]
    table_query = {"table": "inventory", "filters": [{"column": "product", "op": "==", "value": product}]}
    about = frozenset({product})
    return {
        "search_web": Lookup(tuple({"query": query} for query in queries), _guess("market", product), about),
        "run_pandas": Lookup(
            (table_query,), _guess("stock", product), about | {"stock"}, stated_by=asked.stated_by("stock")
        ),
        "get_product_info": Lookup(
            ({"name": product},), _guess("price", product), about, stated_by=asked.stated_by("price")
        ),
    }


def _document_lookup(product: str, topics: tuple[str, ...], language: Language) -> Lookup:
    queries = [
        say(f"story.query.{wording}", product=product, topics=_names(topics)) for wording in ("docs", "docs_again")
    ]
    return Lookup(
        tuple({"query": render(query, language).strip()} for query in queries),
        say("text.sentences", parts=tuple(_guess(topic, product) for topic in topics)),
        frozenset({*topics, product} if product and "battery" in topics else topics),
        label=say("text.list", parts=tuple(say(f"story.item.{topic}") for topic in topics)),
    )


def copy_answers(text: str, lookup: Lookup) -> bool:
    """Whether a saved copy's own words are about what is asked. Words that name no product or topic are taken to be."""
    catalogue = sheet("catalogue")
    products, topics = set(products_in(text, catalogue)), set(topics_in(text)) & set(DOCUMENT_TOPICS)
    asked_topics = lookup.about & set(DOCUMENT_TOPICS)
    if asked_topics and topics and not asked_topics <= topics:
        return False
    # A policy's lookup is about no product, so a copy about one would not do for it either.
    if products.isdisjoint(lookup.about) and (products or resembles_a_product(text, catalogue)):
        return False
    return all(re.search(words, normal_form(text)) for words in lookup.stated_by)


def _names(topics: tuple[str, ...]) -> tuple[Message, ...]:
    return tuple(say(f"story.topic.{topic}") for topic in topics)


def _guess(item: str, product: str) -> Message:
    return say(f"story.guess.{item}", product=product)


def _reorder(stock: ToolResult) -> Message | None:
    if not {"stock", "reorder_point"} <= stock.facts.keys():
        return None
    amount = stock.facts["reorder_point"] - stock.facts["stock"]
    return say("story.advice.reorder" if amount > 0 else "story.advice.enough_stock", amount=amount, **stock.facts)


def _battery_note(manual: ToolResult) -> Message | None:
    passage = manual.facts.get("battery")
    return passage and say("story.advice.battery_note", passage=passage)


def _competitor_response(market: ToolResult, ours: ToolResult) -> Message | None:
    if market.products and set(market.products).isdisjoint(ours.products):
        return None
    if "low" not in market.facts:
        # Live results are pages to read, not prices to compute with.
        return say("story.advice.compare_by_hand", **ours.facts)
    middle = (market.facts["low"] + market.facts["high"]) // 2
    side = "hold_price" if ours.facts["price"] <= middle else "justify_price"
    return say(f"story.advice.{side}", middle=middle, **ours.facts)


SHOP = built_in_story(
    "shop",
    TEAMS["shop"],
    TOOLS,
    partial(_read, "shop"),
    ("stock", "battery", "compare", "other_product", "returns"),
    (
        RecommendationRule("reorder", ("stock",), _reorder),
        RecommendationRule("battery_note", ("battery",), _battery_note),
        RecommendationRule("competitor_response", ("market", "price"), _competitor_response),
    ),
)
PRICE = built_in_story("price", TEAMS["price"], TOOLS, partial(_read, "price"), ("compare", "other_price"))
