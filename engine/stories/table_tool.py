"""`run_pandas`: a structured query on a bundled table. Nothing here evaluates text."""

import operator
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from ..resilience import ToolError
from ..text import figure, literal, say
from .bundle import Sheet, normal_form, sheet
from .products import catalogue_name, product_sheet
from .story import Arguments, Finding

if TYPE_CHECKING:
    from pandas import DataFrame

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


def run_pandas(query: TableQuery) -> Finding | None:
    """Query the inventory table, which has the columns product, stock and reorder_point."""
    catalogue = sheet("catalogue")
    return _answer(query, product_sheet(query.table, catalogue), catalogue)


@lru_cache(maxsize=256)
def _answer(query: TableQuery, table: Sheet, catalogue: Sheet) -> Finding | None:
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
            Finding(text, about=about, products=products) if len(rows) == 1 else Finding(text, about=frozenset(numbers))
        )
    records = [{str(key): cell for key, cell in row.items()} for row in rows[["product", *numbers]].to_dict("records")]
    lines = tuple(say("story.found." + ("_and_".join(numbers) or "product"), **record) for record in records)
    return Finding(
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
