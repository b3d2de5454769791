"""Starting points. Their titles are in the catalogues, under storm.preset."""

from .settings import Contention, Overload

_IMPATIENT = {"attempts": 2, "timeout": 1, "base_delay": 0}
_TRAP = {"model": "overload", "rate": 280, "capacity": 300, "outage": [10, 20], "retry": _IMPATIENT}

_CHANGES: dict[str, dict[str, object]] = {
    "trap": {},
    "room": {"rate": 200},
    "no_retries": {"rate": 200, "retry": _IMPATIENT | {"attempts": 1}},
    "flaky": {"rate": 200, "outage": None, "failure_probability": 0.5, "retry": _IMPATIENT | {"attempts": 3}},
}

OVERLOADS = {name: Overload.model_validate(_TRAP | changes) for name, changes in _CHANGES.items()}

RACE = Contention.model_validate(
    {"model": "contention", "trials": 10, "retry": {"base_delay": 0.01, "max_delay": 2, "jitter": "full"}}
)
