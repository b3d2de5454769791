"""The `leave` story: read a balance, then write a request."""

from datetime import date

from pydantic import Field

from ..resilience import ToolError
from ..scenario import TEAMS
from ..text import Language, say
from .bundle import normal_form, sheet
from .leave_wording import read_leave_question
from .story import Arguments, Finding, Lookup, Reading, built_in_story, built_in_tool

# Who is signed in. No tool takes an employee as an argument, so no model can ask for another's record.
ASKER = "E-1041"


class LeaveRequest(Arguments):
    start: date = Field(description="The first day off, as YYYY-MM-DD.")
    days: float = Field(gt=0, le=366, multiple_of=0.5)


def get_my_leave(_: Arguments) -> Finding | None:
    """Get the asker's own leave balance."""
    days_left = _days_left()
    if days_left is None:
        return None
    before_write = say("story.found.balance_before", count=days_left)
    return Finding(say("story.found.balance", count=days_left), before_write=before_write)


def request_leave(request: LeaveRequest) -> Finding | None:
    """Submit a leave request for the asker. This creates a job, so call it once."""
    days_left = _days_left() or 0
    if request.days > days_left:
        raise ToolError(say("story.refused.too_few_days", days=request.days, left=days_left))
    text = say("story.found.request", count=request.days, start=request.start.isoformat())
    return Finding(text, about=_period(request.start, request.days))


def _period(start: date, days: float) -> frozenset[str]:
    """What a request is about, so that a live model's request for other days does not pass for the one asked for."""
    return frozenset({f"{days:g} days from {start}"})


def _days_left() -> float | None:
    for record in sheet("leave").rows:
        if record["employee"].upper() == ASKER:
            return float(record["days_granted"] - record["days_used"])
    return None


def _read(question: str, _: Language) -> Reading:
    asked = read_leave_question(normal_form(question))
    request = Lookup(asked=False)
    if not asked.understood:
        parts = tuple(say(f"story.notice.{key}") for key in ("unplaced", "offer.leave", "own_record_only"))
        nearest = tuple(say("text.quoted", text=say(f"story.question.{key}")) for key in ("balance", "two_days"))
        parts += (say("story.notice.nearest", questions=say("text.sentences", parts=nearest)),)
        return Reading(lookups={"request_leave": request}, notice=say("text.sentences", parts=parts))

    if asked.leave:
        start, days = asked.leave
        arguments = {"start": start.isoformat(), "days": days}
        request = Lookup((arguments,), say("story.guess.request"), _period(start, days))
    elif asked.requests:
        request = Lookup(skipped=say("story.skipped.unclear_dates"))
    task = say("story.task.book_leave" if request.calls else "story.task.check_leave")
    return Reading(
        {"assistant": task}, {"get_my_leave": Lookup(({},), say("story.guess.balance")), "request_leave": request}
    )


_TOOLS = (
    built_in_tool(get_my_leave, "balance", Arguments),
    built_in_tool(request_leave, "request", LeaveRequest),
)
LEAVE = built_in_story(
    "leave", TEAMS["leave"], {tool.name: tool for tool in _TOOLS}, _read, ("balance", "two_days", "too_many_days")
)
