"""`search_web` with the real web behind it."""

from ..agent import EXCERPTS
from ..resilience import RateLimitError
from ..scenario import Scenario
from ..stories import Finding, Query, products_in, sheet
from ..text import literal, say
from ..trace import Link, Row
from . import search_gate
from .ddgs_adapter import Searched

# For one request. A search asks several services in turn, and one that hangs should not use up the attempt.
PATIENCE_SECONDS = 4


async def search_live(scenario: Scenario, arguments: Query, row: Row) -> Finding | None:
    if not arguments.query.strip():
        return None
    policy = scenario.tool_policy(row.target)
    patience = min(PATIENCE_SECONDS, policy.time_allowed(0) or PATIENCE_SECONDS)
    searched = await search_gate.GATE.search(arguments.query, scenario.language, patience, row)
    if searched.trouble:
        trouble = say(f"live.search.{searched.trouble}", status=searched.status)
        row.note = say("text.list", parts=(row.note, trouble)) if row.note else trouble
        raise _error(searched)
    if not searched.pages:
        return None
    # A model's query may be as general as "smartwatch prices", and still find pages about the product.
    subjects = (arguments.query, *(page.title for page in searched.pages))
    products = tuple(dict.fromkeys(name for subject in subjects for name in products_in(subject, sheet("catalogue"))))
    # Without the query: a figure that a model put there must not come back as a tool's word.
    found = say("live.search.found", count=len(searched.pages))
    return Finding(
        say("live.search.found_about", products=products, found=found) if products else found,
        {EXCERPTS: tuple(literal(f"{page.title}: {page.snippet}") for page in searched.pages)},
        frozenset(products),
        links=tuple(Link(page.title, page.url) for page in searched.pages),
        products=products,
    )


def _error(searched: Searched) -> Exception:
    if searched.trouble == "blocked":
        return RateLimitError(retry_after=searched.retry_after)
    return TimeoutError() if searched.trouble == "hung" else ConnectionError()
