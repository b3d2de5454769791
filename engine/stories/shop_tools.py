"""The shop's lookups: search, manuals and the catalogue. Each computes on a bundled file."""

from pydantic import Field

from ..locales import bilingual, say
from .bundle import sheet, topics_in, whole_number
from .products import products_in
from .story import Arguments, Finding


class Query(Arguments):
    query: str = Field(min_length=1, max_length=400, description="What to look for, with the product's name.")


class ProductName(Arguments):
    name: str = Field(min_length=1, max_length=200, description="The product's name, such as Fit 5.")


def search_web(arguments: Query) -> Finding | None:
    """Search the web for what a product and its rivals cost elsewhere."""
    product = _product_in(arguments.query)
    hits = [row for row in sheet("search_results").rows if row["product"] == product]
    if not hits:
        return None
    prices = [whole_number(hit["price"]) for hit in hits]
    facts = {"product": product, "low": min(prices), "high": max(prices)}
    text = say("story.found.market", product=product, low=min(prices), high=max(prices), count=len(hits))
    return Finding(text, facts, frozenset({product}), sample=True)


def search_docs(arguments: Query) -> Finding | None:
    """Search the manuals and the shop's policies. They cover battery life, returns and warranty."""
    product, topics = _product_in(arguments.query), topics_in(arguments.query)
    passages = {
        row["topic"]: bilingual(row["text_en"], row["text_ko"])
        for row in sheet("documents").rows
        if row["topic"] in topics and row["product"] in ("", product)
    }
    if not passages:
        return None
    return Finding(say("text.sentences", parts=tuple(passages.values())), passages, frozenset({product, *passages}))


def get_product_info(arguments: ProductName) -> Finding | None:
    """Get a product's kind, price and rating from the shop's own catalogue."""
    product = _product_in(arguments.name)
    for row in sheet("catalogue").rows:
        if row["product"] == product:
            price, kind = whole_number(row["price"]), bilingual(row["kind_en"], row["kind_ko"])
            text = say("story.found.price", product=product, kind=kind, price=price, rating=float(row["rating"]))
            return Finding(text, {"product": product, "price": price}, frozenset({product}))
    return None


def _product_in(text: str) -> str:
    return next(iter(products_in(text, sheet("catalogue"))), "")
