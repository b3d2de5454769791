"""A whole scenario: who takes part, the rules that span its tables, and the trace of its run."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BeforeValidator, model_validator

from ..inputs import InputError, VersionedTable, choice, name_key, number, optional_text, quote, unknown_name, validate
from ..resilience import Policy
from ..text import Language, say
from ..trace import Trace
from . import limits
from .fault_settings import OutageSettings
from .tables import (
    CUSTOM_KEYS,
    OWN_WORKER_SUFFIX,
    ROLE_POLICY,
    TOOL_POLICY,
    AssistantSettings,
    Defences,
    RetrySettings,
    RoleSettings,
    Seed,
    Switch,
    ToolSettings,
    Translations,
    Wording,
    checked_name,
    checked_worker_name,
    wordings,
)

StoryName = Literal["shop", "price", "leave", "custom"]
Team = dict[str, tuple[str, ...]]

# Each built-in story's workers, and each one's tools in order.
TEAMS: dict[StoryName, Team] = {
    "shop": {
        "market_researcher": ("search_web",),
        "data_analyst": ("run_pandas",),
        "policy_officer": ("search_docs",),
        "product_specialist": ("get_product_info",),
    },
    "price": {"assistant": ("get_product_info", "search_web")},
    "leave": {"assistant": ("get_my_leave", "request_leave")},
}

# The scripted model rephrases once when one of these finds nothing.
REPHRASED_TOOLS = frozenset({"search_web", "search_docs"})
WRITING_TOOLS = frozenset({"request_leave"})


T = TypeVar("T")


def _named_tables(checked: Callable[[object], str]) -> BeforeValidator:
    def check(value: object) -> dict[str, object]:
        if not isinstance(value, dict):
            raise InputError(say("input.not_a_table", value=quote(value)))
        if len(value) > limits.MAX_TOOLS:
            raise InputError(say("input.too_many", most=limits.MAX_TOOLS, count=len(value)))
        seen = set()
        for name in value:
            if name_key(checked(name)) in seen:
                raise InputError(say("input.twice", name=quote(name)))
            seen.add(name_key(name))
        return {checked(name): table for name, table in value.items()}

    return BeforeValidator(check)


def _spelling_of(name: str, known: Collection[str], problem: str) -> str:
    for spelling in known:
        if name_key(spelling) == name_key(name):
            return spelling
    raise InputError(unknown_name(problem, name, known))


def _respell(tables: dict[str, T], known: Collection[str], problem: str, default: T) -> None:
    """Use the story's spellings and drop tables that say nothing, so that equal settings compare equal."""
    respelled = {_spelling_of(name, known, problem): table for name, table in tables.items()}
    tables.clear()
    tables.update({name: table for name, table in respelled.items() if table != default})


# Where a setting lives, such as ("tools", "search_web", "retry", "attempts").
Path = tuple[str, ...]

_TIMING = ("between", "lasting")
_DEFAULT_TOOL, _DEFAULT_ROLE = ToolSettings(), RoleSettings()


class Scenario(VersionedTable):
    """Make one with `make_scenario` or `parse_scenario`, and a changed copy with `changed`."""

    story: Annotated[StoryName, choice(StoryName)] = "shop"
    language: Annotated[Language, choice(Language)] = "en"
    seed: Seed = 0
    parallel: Switch = True
    max_steps: Annotated[int, number(1, limits.MAX_STEPS, whole=True)] = 5
    # The scripted model asks again for a read that failed, until it works or `max_steps` ends it.
    repeat_failed_calls: Switch = False
    question: Annotated[str | None, optional_text(limits.MAX_QUESTION_LENGTH)] = None
    default_question: Wording = Translations()
    assistant: AssistantSettings = AssistantSettings()
    retry: RetrySettings = RetrySettings()
    tools: Annotated[dict[str, ToolSettings], _named_tables(checked_name)] = {}  # noqa: RUF012
    workers: Annotated[dict[str, RoleSettings], _named_tables(checked_worker_name)] = {}  # noqa: RUF012
    planner: RoleSettings = _DEFAULT_ROLE
    synthesizer: RoleSettings = _DEFAULT_ROLE
    defences: Defences = Defences()

    @property
    def team(self) -> Team:
        """Each worker with its tools, in order."""
        if self.story != "custom":
            return TEAMS[self.story]
        spellings: dict[str, str] = {}
        team: Team = {}
        for name, tool in self.tools.items():
            worker = tool.worker or name + OWN_WORKER_SUFFIX
            worker = spellings.setdefault(name_key(worker), worker)
            team[worker] = (*team.get(worker, ()), name)
        return team

    @property
    def tool_names(self) -> list[str]:
        return [tool for tools in self.team.values() for tool in tools]

    def tool_named(self, name: str) -> str:
        """The tool's name as the scenario spells it. Raises InputError if there is none such."""
        return _spelling_of(name, self.tool_names, "input.unknown_tool")

    def tool(self, name: str) -> ToolSettings:
        return self.tools.get(name, _DEFAULT_TOOL)

    def worker(self, name: str) -> RoleSettings:
        return self.workers.get(name, _DEFAULT_ROLE)

    def tool_policy(self, name: str) -> Policy:
        return self.tool(name).retry.over(self.retry.over(TOOL_POLICY))

    def backup_policy(self, name: str) -> Policy:
        return (self.tool(name).backup or _DEFAULT_TOOL).retry.over(self.retry.over(TOOL_POLICY))

    def worst_case_rows(self) -> int:
        """Every attempt at every layer is used up, and each worker attempt calls all its tools again."""
        rows = sum(role.retry.over(ROLE_POLICY).attempts for role in (self.planner, self.synthesizer))
        for worker, tools in self.team.items():
            calls = []
            for name in tools:
                tool, most = self.tool(name), self.tool_policy(name).attempts
                most += (self.backup_policy(name).attempts if tool.backup else 0) + bool(tool.saved_copy)
                can_be_empty = tool.can_be_empty or (tool.backup and tool.backup.can_be_empty)
                calls += [most] * (2 if can_be_empty and name in REPHRASED_TOOLS else 1)
            if self.repeat_failed_calls:
                calls = [max(calls)] * (self.max_steps + 1)
            step_limit_row = len(calls) > self.max_steps
            tool_rows = sum(sorted(calls, reverse=True)[: self.max_steps]) + step_limit_row
            rows += self.worker(worker).retry.over(ROLE_POLICY).attempts * (1 + tool_rows)
        return rows

    def to_dict(self) -> dict[str, Any]:
        """What a file would hold: the version, and whatever differs from the defaults."""
        data = self.model_dump(mode="json", exclude_defaults=True)
        for table, key in wordings(self, data):
            if table[key].get("en") == table[key].get("ko"):
                table[key] = table[key]["en"]
        return {"version": self.version, **data}

    def changed(self, changes: Mapping[Path, object]) -> "Scenario":
        """A validated copy. None puts a setting back to its default, or removes a table."""
        # A tool that no change can reach stays the same object, which needs no checking and no comparing.
        kept = {name for name in self.tools if not any(name in path or path[-1] in _TIMING for path in changes)}
        data = self.model_dump(exclude_defaults=True, exclude={"tools": kept})
        data["tools"] = self.tools | data.get("tools", {})
        for (*parents, key), value in changes.items():
            table = data
            for parent in parents:
                # Removing a key makes no table: in the custom story, an empty one would be a new tool.
                table = table.get(parent, {}) if value is None else table.setdefault(parent, {})
            if value is None:
                table.pop(key, None)
            else:
                table[key] = value
            if key in _TIMING and table.get("shared"):
                _retime_shared(data, table, key)
        return make_scenario(data)

    @model_validator(mode="after")
    def _fits_its_story(self) -> Self:
        if self.story == "custom" and not self.tools:
            raise InputError(say("input.custom_needs_tool"))
        if self.story != "custom":
            if self.default_question != Translations():
                raise InputError(say("input.custom_only", key="default_question"))
            try:
                _respell(self.tools, self.tool_names, "input.unknown_tool", _DEFAULT_TOOL)
            except InputError as unknown:
                raise InputError(say("text.sentences", parts=(unknown.message, say("input.own_tools")))) from None
            for name, tool in self.tools.items():
                for key in CUSTOM_KEYS:
                    if key in tool.model_fields_set and getattr(tool, key) != getattr(_DEFAULT_TOOL, key):
                        raise InputError(say("input.custom_only", key=f"tools.{name}.{key}"))
        for name, tool in self.tools.items():
            if tool.saved_copy and (tool.writes or (self.story != "custom" and name in WRITING_TOOLS)):
                raise InputError(say("answer.no_copy_of_a_write", key=f"tools.{name}.saved_copy"))
        _respell(self.workers, self.team, "input.unknown_worker", _DEFAULT_ROLE)
        self._check_shared_outages()
        if (rows := self.worst_case_rows()) > limits.MAX_ROWS:
            raise InputError(say("input.too_many_rows", rows=rows, most=limits.MAX_ROWS))
        return self

    def _check_shared_outages(self) -> None:
        backups = [tool.backup for tool in self.tools.values() if tool.backup]
        first: dict[str, OutageSettings] = {}
        for target in (*self.tools.values(), *backups, *self.workers.values(), self.planner, self.synthesizer):
            for table in target.all_outages:
                other = first.setdefault(name_key(table.shared), table) if table.shared else table
                if (table.between, table.lasting) != (other.between, other.lasting):
                    raise InputError(say("faults.shared_differs", name=quote(table.shared)))


def _retime_shared(data: object, changed: dict[str, Any], key: str) -> None:
    """One outage has one timing, so a change at one target goes to all that share it."""
    if isinstance(data, dict):
        if isinstance(name := data.get("shared"), str) and name_key(name) == name_key(changed["shared"]):
            data[key] = changed.get(key)
        data = list(data.values())
    for entry in data if isinstance(data, list | tuple) else ():
        _retime_shared(entry, changed, key)


def make_scenario(data: Mapping[str, Any]) -> Scenario:
    """Raises InputError."""
    return validate(Scenario, dict(data))


def may_write(tool: ToolSettings) -> bool:
    """A log does not say which tools change something, so the user is asked. This is whether that is still open."""
    return bool(tool.sample and "may_write" in tool.sample.doubts and not tool.writes)


def with_writes(scenario: Scenario, answers: Mapping[str, bool]) -> Scenario:
    """Raises InputError for a tool that the scenario lacks, or that its story does not let write."""
    changes: dict[Path, object] = {}
    for given, writes in answers.items():
        name = scenario.tool_named(given)
        changes["tools", name, "writes"] = writes or None
        if sample := scenario.tool(name).sample:
            changes["tools", name, "sample", "doubts"] = [doubt for doubt in sample.doubts if doubt != "may_write"]
    return scenario.changed(changes)


def with_writers(scenario: Scenario, writers: Collection[str]) -> Scenario:
    """These tools write, and the others only read."""
    return with_writes(
        scenario, dict.fromkeys(scenario.tool_names, False) | {scenario.tool_named(name): True for name in writers}
    )


@dataclass(slots=True, kw_only=True)
class ScenarioTrace(Trace):
    """The trace of a run of the built-in agent, which can be run again from its scenario."""

    scenario: Scenario

    @property
    def language(self) -> Language:
        return self.scenario.language

    @property
    def seed(self) -> int:
        return self.scenario.seed

    @property
    def story_name(self) -> str:
        return self.scenario.story


def scenario_of(trace: Trace) -> Scenario | None:
    """None for a trace of somebody's own code."""
    return trace.scenario if isinstance(trace, ScenarioTrace) else None
