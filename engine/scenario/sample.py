"""What a fitted tool's settings rest on. It travels with the scenario, so that advice can say how sure it is."""

import json
import zlib
from typing import Annotated, Literal

from ..inputs import SettingsTable, choice, number, text
from . import limits
from .fault_settings import FaultSettings, Probability

# With fewer calls, the interval of a rate can be more than 35 points wide.
ENOUGH_CALLS = 30

Doubt = Literal[
    "may_write",
    "no_times",
    "runs_without_times",
    "sparse_times",
    "few_failures",
    "unmarked_retries",
    "slow_spells",
    "stuck_calls",
    "no_retries",
    "cut_short",
    "unexplained",
    "untimed",
    "disagrees",
]

_Count = Annotated[int, number(0, limits.MAX_WEIGHT, whole=True)]


class Sample(SettingsTable):
    """`calls` and `failures` count the log's attempts. `checksum` is that of the settings as they were fitted.

    `overstated` is the most by which the simulation's success rate was above the log's own, replayed.
    """

    calls: Annotated[int, number(1, limits.MAX_WEIGHT, whole=True)] = 1
    failures: _Count = 0
    outages: _Count = 0
    overstated: Probability = 0
    doubts: tuple[Annotated[Doubt, choice(Doubt)], ...] = ()
    checksum: Annotated[str | None, text(limits.MAX_NAME_LENGTH)] = None


def checksum(settings: FaultSettings) -> str:
    keys = settings.model_dump(mode="json", include=set(FaultSettings.model_fields), exclude_defaults=True)
    return f"{zlib.crc32(json.dumps(keys, sort_keys=True).encode()):08x}"
