"""Stores the Playground's runs."""

from engine.trace.record import Trace


def keep_run(trace: Trace) -> None:
    """Called for every finished run of the Playground."""


def trace_link(trace: Trace) -> str | None:
    """The address that replays the run, or None if it was not stored."""
    return None
