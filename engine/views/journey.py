"""How each fact, or each failure, travelled from a tool to the answer."""

from typing import NamedTuple

from ..text import Message
from ..trace import Item, Row, Trace


class Journey(NamedTuple):
    """`task` and `report` are None for a worker that a crash cut short."""

    worker: str
    task: Message | None
    calls: list[Row]
    report: Message | None
    items: list[Item]


def journeys(trace: Trace) -> list[Journey]:
    reports = {report.worker: report for report in trace.reports}
    last_attempts = {row.step: row for row in trace.rows if row.layer == "tool"}
    return [
        Journey(
            worker,
            reports[worker].task if worker in reports else None,
            [row for row in last_attempts.values() if row.worker == worker],
            reports[worker].text if worker in reports else None,
            [item for item in trace.items if item.worker == worker],
        )
        for worker in trace.plan
    ]
