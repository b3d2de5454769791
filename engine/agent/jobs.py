"""The service behind the tools that write."""

from collections.abc import Hashable

from ..trace import Effect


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
