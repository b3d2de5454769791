"""The shop's tools: search, manuals, the catalogue and the inventory. Each computes on a bundled file.

`run_pandas` takes a structured query. Nothing here evaluates text.
"""

import operator
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from ..resilience import ToolError
from ..text import bilingual, figure, literal, say
from .bundle import Sheet, normal_form, sheet
from .story import Arguments, ToolResult
from .vocabulary import catalogue_name, product_sheet, products_in, topics_in

if TYPE_CHECKING:
    from pandas import DataFrame


class Query(Arguments):
    query: str = Field(min_length=1, max_length=400, description="What to look for, with the product's name.")


class ProductName(Arguments):
    name: str = Field(min_length=1, max_length=200, description="The product's name, such as Fit 5.")


def search_web(arguments: Query) -> ToolResult | None:
    """Search the web for what a product and its rivals cost elsewhere."""
    catalogue = sheet("catalogue")
    product = _product_in(arguments.query, catalogue)
    prices = [row["price"] for row in product_sheet("search_results", catalogue).rows if row["product"] == product]
    if not product or not prices:
        return None
    facts = {"product": product, "low": min(prices), "high": max(prices)}
    text = say("story.found.market", product=product, low=min(prices), high=max(prices), count=len(prices))
    return ToolResult(text, facts, frozenset({product}), sample=True, products=(product,))


def search_docs(arguments: Query) -> ToolResult | None:
    """Search the manuals and the shop's policies. They cover battery life, returns and warranty."""
    catalogue = sheet("catalogue")
    product, topics = _product_in(arguments.query, catalogue), topics_in(arguments.query)
    rows = [row for row in product_sheet("documents", catalogue).rows if row["product"] in ("", product)]
    passages = {
        topic: bilingual(row["text_en"] or row["text_ko"], row["text_ko"] or row["text_en"])
        # A product's own passage comes last, and so takes the place of the general one.
        for row in sorted(rows, key=lambda row: row["product"])
        if (topic := normal_form(row["topic"])) in topics and (row["text_en"] or row["text_ko"])
    }
    if not passages:
        return None
    # The shop's policies are about no product in particular.
    products = (product,) if any(row["product"] and normal_form(row["topic"]) in passages for row in rows) else ()
    return ToolResult(
        say("text.sentences", parts=tuple(passages.values())),
        passages,
        frozenset({product, *passages}),
        products=products,
        labels=tuple(say(f"story.item.{topic}") for topic in passages),
    )


def get_product_info(arguments: ProductName) -> ToolResult | None:
    """Get a product's kind, price and rating from the shop's own catalogue."""
    catalogue = sheet("catalogue")
    product = _product_in(arguments.name, catalogue)
    for row in catalogue.rows:
        if row["product"] == product:
            price, kind = row["price"], bilingual(row["kind_en"], row["kind_ko"])
            text = say("story.found.price", product=product, kind=kind, price=price, rating=row["rating"])
            return ToolResult(text, {"product": product, "price": price}, frozenset({product}), products=(product,))
    return None


def _product_in(text: str, catalogue: Sheet) -> str:
    return next(iter(products_in(text, catalogue)), "")


COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
NUMBER_COLUMNS = ("stock", "reorder_point")

Column = Literal["product", "stock", "reorder_point"]


class Filter(Arguments):
    column: Column
    op: Literal["==", "!=", "<", "<=", ">", ">="] = "=="
    value: str | float


class TableQuery(Arguments):
    table: Literal["inventory"] = "inventory"
    filters: tuple[Filter, ...] = Field((), max_length=10, description="Rows must pass all of these.")
    columns: tuple[Column, ...] = Field((), max_length=10, description="The columns to return; all if empty.")
    aggregate: Literal["sum", "mean", "min", "max", "count"] | None = None


def run_pandas(query: TableQuery) -> ToolResult | None:
    """Query the inventory table, which has the columns product, stock and reorder_point."""
    catalogue = sheet("catalogue")
    return _answer(query, product_sheet(query.table, catalogue), catalogue)


@lru_cache(maxsize=256)
def _answer(query: TableQuery, table: Sheet, catalogue: Sheet) -> ToolResult | None:
    # Cached because the Lab asks the same thing thousands of times, and pandas takes longer than a whole run.
    rows = _filtered(table, query.filters, catalogue)
    if rows.empty:
        return None
    numbers = [column for column in NUMBER_COLUMNS if column in (query.columns or NUMBER_COLUMNS)]
    products = tuple(rows["product"])
    about = frozenset({*numbers, *products})
    if query.aggregate:
        totals = [f"{query.aggregate}({column}) = {figure(rows[column].agg(query.aggregate))}" for column in numbers]
        text = literal(", ".join(totals or [f"count(product) = {len(rows)}"]))
        return (
            ToolResult(text, about=about, products=products)
            if len(rows) == 1
            else ToolResult(text, about=frozenset(numbers))
        )
    records = [{str(key): cell for key, cell in row.items()} for row in rows[["product", *numbers]].to_dict("records")]
    lines = tuple(say("story.found." + ("_and_".join(numbers) or "product"), **record) for record in records)
    return ToolResult(
        say("text.sentences", parts=lines), records[0] if len(records) == 1 else {}, about, products=products
    )


def _filtered(table: Sheet, filters: tuple[Filter, ...], catalogue: Sheet) -> "DataFrame":
    import pandas as pd  # A third of a second, which commands that never query a table need not pay.

    rows = pd.DataFrame(list(table.rows), columns=["product", *NUMBER_COLUMNS])
    for condition in filters:
        cells, compare = rows[condition.column], COMPARISONS[condition.op]
        if rows.empty:
            break
        if condition.column == "product":
            rows = rows[compare(cells.map(normal_form), normal_form(catalogue_name(str(condition.value), catalogue)))]
        else:
            rows = rows[compare(cells, _number(condition))]
    return rows


def _number(condition: Filter) -> float:
    try:
        return float(condition.value)
    except ValueError:
        raise ToolError(say("story.refused.not_a_number", column=condition.column)) from None
