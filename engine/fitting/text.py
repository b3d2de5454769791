"""Observed against simulated, as a table for the page and the terminal alike."""

from ..importing import percent
from ..text import Message, say
from .replay import Figure

HEADINGS = tuple(say(f"fitting.check.{column}") for column in ("measure", "observed", "simulated", "verdict"))


def figure_row(figure: Figure) -> tuple[Message, Message | str, Message | str, Message]:
    policy = figure.policy
    observed, simulated = (
        say("text.seconds", seconds=value) if figure.is_time else percent(value)
        for value in (figure.observed, figure.simulated)
    )
    name = say(
        f"fitting.check.{figure.measure}", attempts=policy.attempts, delay=policy.base_delay, timeout=policy.timeout
    )
    return name, observed, simulated, say("fitting.check.agrees" if figure.agrees else "fitting.check.disagrees")
