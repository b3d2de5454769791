"""The service behind the tools that write, and whether a run made it write twice."""

from collections.abc import Hashable

from ..trace import Effect, Trace


class Jobs:
    """It lasts for the run, not for a worker, so a key also outlasts a worker's restart."""

    def __init__(self, effects: list[Effect]) -> None:
        self._effects = effects
        self._by_key: dict[Hashable, str] = {}

    def create(self, tool: str, idempotency_key: Hashable | None, row: int) -> str:
        """The job's id. A key seen before gets the first job's id back, and nothing is written."""
        if idempotency_key in self._by_key:
            return self._by_key[idempotency_key]
        job = f"JOB-{len(self._effects) + 1}"
        self._effects.append(Effect(tool, job, row))
        if idempotency_key is not None:
            self._by_key[idempotency_key] = job
        return job


def jobs_by_tool(trace: Trace) -> dict[str, list[str]]:
    """The ids of the writes that really happened."""
    jobs: dict[str, list[str]] = {}
    for effect in trace.effects:
        jobs.setdefault(effect.tool, []).append(effect.id)
    return jobs


def wrote_twice(trace: Trace) -> bool:
    """A question asks each tool for one write at most, so a second job is a duplicate."""
    return any(len(jobs) > 1 for jobs in jobs_by_tool(trace).values())
