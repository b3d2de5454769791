"""A whole scenario, and the rules that span its tables."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import model_validator

from ..inputs import InputError, VersionedTable, choice, name_key, number, text, validate
from ..resilience import Policy
from ..text import Language, say
from . import limits
from .names import named_tables, respell, spelling_of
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
from .teams import REPHRASED_TOOLS, TEAMS, WRITING_TOOLS, StoryName, Team

# Where a setting lives, such as ("tools", "search_web", "retry", "attempts").
Path = tuple[str, ...]

_DEFAULT_TOOL, _DEFAULT_ROLE = ToolSettings(), RoleSettings()


class Scenario(VersionedTable):
    """Make one with `make_scenario` or `parse_scenario`, and a changed copy with `changed`."""

    story: Annotated[StoryName, choice(StoryName)] = "shop"
    language: Annotated[Language, choice(Language)] = "en"
    seed: Seed = 0
    parallel: Switch = True
    max_steps: Annotated[int, number(1, limits.MAX_STEPS, whole=True)] = 5
    question: Annotated[str | None, text(limits.MAX_QUESTION_LENGTH)] = None
    default_question: Wording = Translations()
    assistant: AssistantSettings = AssistantSettings()
    retry: RetrySettings = RetrySettings()
    tools: Annotated[dict[str, ToolSettings], named_tables(checked_name)] = {}  # noqa: RUF012
    workers: Annotated[dict[str, RoleSettings], named_tables(checked_worker_name)] = {}  # noqa: RUF012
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
        return spelling_of(name, self.tool_names, "input.unknown_tool")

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
        data = self.model_dump(exclude_defaults=True)
        for (*parents, key), value in changes.items():
            table = data
            for parent in parents:
                # Removing a key makes no table: in the custom story, an empty one would be a new tool.
                table = table.get(parent, {}) if value is None else table.setdefault(parent, {})
            if value is None:
                table.pop(key, None)
            else:
                table[key] = value
        return make_scenario(data)

    @model_validator(mode="after")
    def _fits_its_story(self) -> Self:
        if self.story == "custom" and not self.tools:
            raise InputError(say("input.custom_needs_tool"))
        if self.story != "custom":
            if self.default_question != Translations():
                raise InputError(say("input.custom_only", key="default_question"))
            try:
                respell(self.tools, self.tool_names, "input.unknown_tool", _DEFAULT_TOOL)
            except InputError as unknown:
                raise InputError(say("text.sentences", parts=(unknown.message, say("input.own_tools")))) from None
            for name, tool in self.tools.items():
                for key in CUSTOM_KEYS:
                    if getattr(tool, key) != getattr(_DEFAULT_TOOL, key):
                        raise InputError(say("input.custom_only", key=f"tools.{name}.{key}"))
        for name, tool in self.tools.items():
            if tool.saved_copy and (tool.writes or (self.story != "custom" and name in WRITING_TOOLS)):
                raise InputError(say("answer.no_copy_of_a_write", key=f"tools.{name}.saved_copy"))
        respell(self.workers, self.team, "input.unknown_worker", _DEFAULT_ROLE)
        if (rows := self.worst_case_rows()) > limits.MAX_ROWS:
            raise InputError(say("input.too_many_rows", rows=rows, most=limits.MAX_ROWS))
        return self


def make_scenario(data: Mapping[str, Any]) -> Scenario:
    """Raises InputError."""
    return validate(Scenario, dict(data))
