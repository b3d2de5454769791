"""What the parts of one run share."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..resilience import Faults, Policy
from ..scenario import Scenario, ScenarioTrace
from ..stories import Reading, Story
from ..text import Message
from ..trace import Layer, Recorder, Row, Source
from .jobs import Jobs
from .model import LiveTool, Model, Observation


@dataclass(slots=True)
class Target:
    """Something that can be called and can fail. A `live` one takes its own time, not the simulated latency."""

    layer: Layer
    name: str
    faults: Faults
    policy: Policy
    live: bool = False
    writes: bool = False
    source: Source = "tool"

    @property
    def key(self) -> tuple[str, str]:
        """With the layer, because a custom tool and a worker may share a name. A backup's is ("backup", its tool)."""
        return self.source if self.layer == "tool" else self.layer, self.name

    @property
    def luck_name(self) -> str:
        return ":".join(self.key)


@dataclass(slots=True)
class Context:
    scenario: Scenario
    story: Story
    question: Message
    reading: Reading
    model: Model
    live_tools: Mapping[str, LiveTool]
    targets: Mapping[tuple[str, str], Target]
    trace: ScenarioTrace
    recorder: Recorder
    jobs: Jobs
    attempts_at: dict[str, int] = field(default_factory=dict)
    # By worker: what its latest attempt has seen, or the step and cause of its failure. A stopped run answers from it.
    seen_by: dict[str, list[Observation]] = field(default_factory=dict)
    failure_of: dict[str, tuple[int, Message]] = field(default_factory=dict)
    # What tools had returned when a live model failed before it could report. It is evidence all the same.
    unreported: tuple[Observation, ...] = ()
    # The writes that succeeded. They have happened, whatever becomes of their workers.
    receipts: list[Observation] = field(default_factory=list)
    # By the row of a worker's attempt: why the tool failed whose error nothing caught.
    escaped: dict[int, Message] = field(default_factory=dict)

    def attempts(self, tool: str) -> list[Row]:
        """Every row of the tool so far, whichever call made it."""
        return [row for row in self.trace.rows if row.layer == "tool" and row.target == tool]
