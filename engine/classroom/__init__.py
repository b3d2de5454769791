"""A class that follows its teacher and votes, kept in one SQLite file that any number of processes share.

docs/classroom.md is the manual.
"""

from .address import reachable_url
from .classes import CLASSES_FILE, LIFETIME_HOURS, Classes, shared_classes
from .codes import grouped
from .member import Member
from .overview import Overview
from .polls import MOST_ROUNDS, Poll
from .summary import most_wrong, results_as_csv

__all__ = [
    "CLASSES_FILE",
    "LIFETIME_HOURS",
    "MOST_ROUNDS",
    "Classes",
    "Member",
    "Overview",
    "Poll",
    "grouped",
    "most_wrong",
    "reachable_url",
    "results_as_csv",
    "shared_classes",
]
