"""A class that follows its teacher and votes, kept in one SQLite file that any number of processes share."""

from .classes import LIFETIME_HOURS, MOST_ROUNDS, Member, Overview, Poll, most_wrong, results_as_csv, shared_classes
from .joining import grouped, reachable_url

__all__ = [
    "LIFETIME_HOURS",
    "MOST_ROUNDS",
    "Member",
    "Overview",
    "Poll",
    "grouped",
    "most_wrong",
    "reachable_url",
    "results_as_csv",
    "shared_classes",
]
