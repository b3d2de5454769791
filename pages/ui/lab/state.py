"""What a visitor has chosen in the Lab. The settings themselves are the session's, shared with the Playground."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal, get_args

import streamlit as st
from pydantic import BeforeValidator, TypeAdapter

from engine.agent import run
from engine.inputs import as_typed, naming
from engine.scenario import Scenario
from engine.stories import story_of
from engine.text import Message

from .. import session
from ..persistence import persist
from ..session import t, words
from ..stored_runs import set_result
from ..widgets import mirror, mirror_choice

Section = Literal["odds", "compare", "advice", "code"]
# Saved links and stored choices may name a section that is now part of another.
_PART_OF = {"map": "advice", "libraries": "code", "tools": "odds"}
_SavedSection = Annotated[Section, BeforeValidator(lambda name: _PART_OF.get(str(name), name))]

RUN_COUNTS = (200, 1_000, 5_000, 20_000, 100_000)


@dataclass
class Choices:
    section: _SavedSection = "odds"
    tool: str | None = None
    runs: int = 1_000
    editing_tools: bool = False
    colour_by: str = "success"
    try_outage: bool = False
    success_percent: float = 99.0
    p95: float = 10.0
    # The seed of the run last opened in the Playground, and of the batch that it came from.
    opened: tuple[int, int] | None = None


def choices() -> Choices:
    kept: Choices = st.session_state.setdefault("lab-choices", Choices())
    return kept


_STORED = TypeAdapter(Choices)


def _follow_address(name: str) -> None:
    choices().section = TypeAdapter(_SavedSection).validate_python(name or Choices.section)
    choices().editing_tools |= name == "tools"


persist(
    "lab",
    lambda: _STORED.dump_json(choices(), exclude_defaults=True).decode(),
    lambda text: vars(choices()).update(vars(_STORED.validate_json(text))),
)
persist(
    "section",
    lambda: "" if choices().section == Choices.section else choices().section,
    _follow_address,
    address=("lab",),
)


def chosen(name: str, labels: Iterable[str] = (), apply: Callable[[Any], object] | None = None) -> dict[str, Any]:
    """Keyword arguments for the picker that sets this field of `Choices`.

    The browser knows options by label, so give the `labels` if they can change: others need another widget.
    """
    value = getattr(choices(), name)
    return mirror_choice(f"lab-{name}-{hash(tuple(labels))}", value, apply or partial(setattr, choices(), name))


def typed(name: str, label: Message, read: Callable[[str], float]) -> dict[str, Any]:
    """The same for a text box that holds a number."""

    def apply(text: str) -> None:
        with naming(label):
            setattr(choices(), name, read(text))

    return mirror(f"lab-target-{name}", as_typed(getattr(choices(), name)), apply, keep_refused=True)


def go_to(section: Section) -> None:
    """The table of tools is folded, so that the section is in sight."""
    choices().section, choices().editing_tools = section, False


def lab_scenario() -> Scenario:
    """What the results depend on. Neither a change of language nor opening one of the runs starts them anew."""
    scenario, opened = session.scenario(), choices().opened
    seed = opened[1] if opened and opened[0] == scenario.seed else scenario.seed
    return scenario.model_copy(update={"language": "en", "seed": seed})


def open_run(seed: int) -> None:
    choices().opened = seed, lab_scenario().seed
    session.change({("seed",): seed})
    set_result(run(session.scenario(), listener=None))
    st.switch_page("app.py")


def choose_section() -> Section:
    names = {name: t(f"lab.section.{name}") for name in get_args(Section)}
    st.segmented_control(
        t("lab.section.label"),
        list(names),
        format_func=names.__getitem__,
        required=True,
        label_visibility="collapsed",
        wrap=True,
        **chosen("section"),
    )
    return choices().section


def choose_runs() -> int:
    st.selectbox(t("lab.runs"), RUN_COUNTS, format_func="{:,}".format, width=130, filter_mode=None, **chosen("runs"))
    return choices().runs


def choose_tool() -> str:
    """It starts on the tool that fails most."""
    scenario = session.scenario()
    labels = {name: words(tool.label) for name, tool in story_of(scenario).tools.items()}
    names = {name: name if label == name else f"{label} ({name})" for name, label in labels.items()}
    tool = choices().tool
    if tool is None or tool not in names:
        tool = choices().tool = max(names, key=lambda name: scenario.tool(name).failure_probability)
    bound = chosen("tool", names.values())
    st.selectbox(t("lab.column.tool"), list(names), format_func=names.__getitem__, width=280, **bound)
    return tool
