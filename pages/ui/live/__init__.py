"""Real services in the Playground."""

from engine.scenario import Scenario


def live_settings() -> None:
    """The switches, in the sidebar."""


def live_choice() -> frozenset[str]:
    return frozenset()


def start_live_run(scenario: Scenario) -> None:
    """Called by Run when a switch is on."""


def watch_live_run() -> bool:
    """Draws the run in progress, if there is one."""
    return False
