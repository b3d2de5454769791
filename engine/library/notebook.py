"""`play`: a run in a notebook's cell, in the app's own player."""

import os
from dataclasses import dataclass
from html import escape
from pathlib import Path

from ..text import LANGUAGES, Language, say
from ..trace import Trace

# In pixels, where the notebook does not let the page fit its own frame.
FRAME_HEIGHT = 680


@dataclass(frozen=True, repr=False)
class Playback:
    """A notebook shows it as the player. `html` is a whole page, which also plays when it is saved as a file."""

    html: str

    def _repr_html_(self) -> str:
        # In a frame, the notebook's styles and the player's leave each other alone.
        return (
            f'<iframe title="Resilience Playground" srcdoc="{escape(self.html)}" data-fit'
            f' width="100%" height="{FRAME_HEIGHT}" style="border: 0"></iframe>'
        )

    def __repr__(self) -> str:
        return "<Playback: it plays as a notebook cell's last value, or save its .html as a file>"


def play(
    scenario_or_trace_id: str | os.PathLike[str] | Trace, *, language: Language | None = None, plain: bool = False
) -> Playback:
    """Show a scenario file's run, a stored run or a `Trace`, as a notebook cell's last value.

    The `language` is the run's own unless one is given. `plain` is the view for people who don't program. Nothing is
    stored. A file or an id that cannot be opened raises a ValueError that says why.
    """
    # Imported only now: a program that just retries its calls should not wait for the agent and the player to load.
    from ..inputs import InputError, quote
    from ..views.player import player_page

    if language not in (None, *LANGUAGES):
        raise InputError(say("player.unknown_language", given=quote(str(language)), known=tuple(LANGUAGES)))
    trace = scenario_or_trace_id if isinstance(scenario_or_trace_id, Trace) else _trace(scenario_or_trace_id, language)
    return Playback(player_page(trace, language or trace.language, plain=plain))


def _trace(path_or_id: str | os.PathLike[str], language: Language | None) -> Trace:
    from ..agent import run
    from ..scenario import load_scenario
    from ..store import shared_store, trace_id_in

    if isinstance(path_or_id, str) and not _names_a_file(path_or_id):
        return shared_store().find(trace_id_in(path_or_id)).trace
    scenario = load_scenario(Path(path_or_id).expanduser())
    return run(scenario.changed({("language",): language or scenario.language}), listener=None)


def _names_a_file(text: str) -> bool:
    """A mistyped name is reported as a missing file, and not as a bad id."""
    # Path.is_file raises on a text too long for a name, as a link to a run may be.
    return text.lower().endswith(".toml") or os.path.isfile(text)  # noqa: PTH113
