"""One visitor's storm, and the simulations, which all visitors share: equal settings give equal results.

`?storm=` holds the settings in a link, and `?tool=` names a policy to take over.
"""

import json
from collections.abc import Callable, Mapping
from concurrent.futures import wait
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any, Literal, TypeVar

import streamlit as st

from engine.inputs import InputError, pack, parse_toml, unpack
from engine.lab import Job
from engine.scenario import Path
from engine.stories import story_of
from engine.storm import (
    OVERLOADS,
    PAGE_ATTEMPTS,
    RACE,
    Arrivals,
    Comparison,
    Contention,
    Cure,
    History,
    Model,
    Overload,
    Race,
    Storm,
    Strategy,
    Waits,
    WorkLimit,
    compare_strategies,
    history_to_draw,
    make_storm,
    race_to_draw,
)
from engine.text import Message, say

from .. import session
from ..links import page_url
from ..persistence import persist

STORM_PARAMETER = "storm"
TOOL_PARAMETER = "tool"
FIRST_QUEUE_LIMIT = 100
OPENING_STORM = OVERLOADS["trap"]


@dataclass
class StormVisit:
    model: Model = "overload"
    storms: dict[Model, Storm] = field(default_factory=lambda: {"overload": OPENING_STORM, "contention": RACE})
    # The settings of cures that are switched off, for when they are switched on again.
    switched_off: dict[Cure, object] = field(default_factory=lambda: {"queue_limit": FIRST_QUEUE_LIMIT})
    news: tuple[Message, Literal["info", "error"]] | None = None


def visit() -> StormVisit:
    mine: StormVisit = st.session_state.setdefault("storm_visit", StormVisit())
    return mine


def current() -> Storm:
    return visit().storms[visit().model]


def show(model: Model) -> None:
    adopt(visit().storms[model])


def adopt(storm: Storm) -> None:
    assert storm.model
    visit().model = storm.model
    visit().storms[storm.model] = storm


def change(path: Path, value: object) -> None:
    """None puts a setting back to its default. On InputError nothing has changed."""
    table = data = current().to_dict()
    for parent in path[:-1]:
        table = table.setdefault(parent, {})
    table[path[-1]] = value
    adopt(make_storm(data))


def switch_cure(cure: Cure, on: bool) -> None:
    if not on:
        visit().switched_off[cure] = current().to_dict().get(cure)
    earlier = visit().switched_off.get(cure)
    change((cure,), None if not on else {} if earlier is None else earlier)


def take_policy(tool: str) -> None:
    """Give both models the tool's retry policy. Raises InputError if the visitor's scenario has no such tool."""
    scenario, storms = session.scenario(), visit().storms
    tool = scenario.tool_named(tool)
    policy = asdict(scenario.tool_policy(tool))
    waits = {key: policy[key] for key in Waits.model_fields}
    # The backoff cure would replace the very waits that the visitor came to see.
    storms["overload"] = make_storm(storms["overload"].to_dict() | {"retry": policy, "backoff": None})
    storms["contention"] = make_storm(storms["contention"].to_dict() | {"retry": waits})
    show(visit().model)
    label, jitter = story_of(scenario).tools[tool].label, say(f"names.jitter.{policy['jitter']}")
    gaps = policy | {"tool": label, "jitter": jitter, "retries": policy["attempts"] - 1}
    visit().news = say(f"storm.page.taken_{visit().model}", **gaps), "info"


def load_file(content: bytes) -> None:
    try:
        adopt(make_storm(parse_toml(content)))
        visit().news = say("share.loaded"), "info"
    except InputError as error:
        visit().news = say("share.not_loaded", problem=error.message), "error"


def storm_url() -> str:
    return page_url("storm", **{STORM_PARAMETER: pack(current().to_dict())})


def open_in_storm(settings: Mapping[str, Any]) -> None:
    """Go to the Storm page with the settings of a storm file."""
    adopt(make_storm(settings))
    st.switch_page("pages/storm.py")


def _dump_storms() -> str:
    return json.dumps([[storm.to_dict() for storm in visit().storms.values()], visit().switched_off])


def _load_storms(text: str) -> None:
    tables, visit().switched_off = json.loads(text)
    visit().storms = dict(zip(visit().storms, map(make_storm, tables), strict=True))


# The model that is out of sight and the cures that are off are in no address.
persist("storms", _dump_storms, _load_storms)
persist(
    STORM_PARAMETER,
    lambda: "" if current() == OPENING_STORM else pack(current().to_dict()),
    lambda token: adopt(make_storm(unpack(token)) if token else OPENING_STORM),
    address=("storm",),
)
persist(TOOL_PARAMETER, lambda: "", take_policy, address=("storm",), storage=None)


KEPT = 64
LOOK_UP_EVERY = 0.1

T = TypeVar("T")


@st.cache_resource(max_entries=KEPT, show_spinner=False)
def history_of(storm: Overload) -> History:
    return _in_turns(partial(history_to_draw, storm))


@st.cache_resource(max_entries=KEPT, show_spinner=False)
def comparison_of(storm: Contention) -> Comparison:
    return _in_turns(partial(compare_strategies, storm))


@st.cache_resource(max_entries=KEPT, show_spinner=False)
def race_of(storm: Contention) -> tuple[Race, dict[Strategy, Arrivals]]:
    return _in_turns(partial(race_to_draw, storm))


def _in_turns(simulate: Callable[[WorkLimit], T]) -> T:
    """Simulate without holding up other visitors, and only for as long as this one still wants the result."""
    job = Job(lambda progress: simulate(WorkLimit(PAGE_ATTEMPTS, progress)))
    try:
        while not wait([job.future], LOOK_UP_EVERY).done:
            # Any look at the session lets Streamlit end this script, if a setting or the page has changed.
            st.session_state.get("storm_visit")
    finally:
        job.stop()
    return job.future.result()
