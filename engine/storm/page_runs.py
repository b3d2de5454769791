"""Storms as a page runs them, within lower limits: visitors share one processor, and a chart draws every second."""

from ..inputs import InputError
from ..text import say
from .contention import Race, run_contention
from .history import History
from .overload import run_overload
from .settings import Contention, Overload
from .strategies import Arrivals, Strategy, compare_arrivals
from .work_limit import WorkLimit

PAGE_ATTEMPTS = 1_000_000
PAGE_SECONDS = 3_600


def history_to_draw(storm: Overload, work_limit: WorkLimit) -> History:
    if storm.seconds > PAGE_SECONDS:
        raise InputError(say("storm.page.too_long", most=PAGE_SECONDS))
    return run_overload(storm, work_limit)


def race_to_draw(storm: Contention, work_limit: WorkLimit) -> tuple[Race, dict[Strategy, Arrivals]]:
    return run_contention(storm, work_limit), compare_arrivals(storm, work_limit)
