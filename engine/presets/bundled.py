"""Ready-made scenarios. Each is an ordinary scenario file here, headed by `# en: Title | Description` and `# ko:`."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..scenario import Scenario, parse_scenario
from ..text import Message, bilingual

_HEADING = re.compile(r"^# (en|ko): (.+?) \| (.+)$", re.MULTILINE)


@dataclass(frozen=True)
class Preset:
    title: Message
    description: Message
    scenario: Scenario


@cache
def presets() -> dict[str, Preset]:
    """By name, in the files' order: `01-first-look.toml` is `first-look`, and the one that the app opens on."""
    return _load_all(Path(__file__).parent)


@cache
def starters() -> dict[str, Preset]:
    """Assistants of other trades, with no faults, for people to make their own."""
    return _load_all(Path(__file__).parent / "starters")


def _load_all(folder: Path) -> dict[str, Preset]:
    return {path.stem.partition("-")[2]: _load(path) for path in sorted(folder.glob("*.toml"))}


def _load(path: Path) -> Preset:
    source = path.read_text("utf-8-sig")
    headings = {language: words for language, *words in _HEADING.findall(source)}
    title, description = map(bilingual, headings["en"], headings["ko"])
    return Preset(title, description, parse_scenario(source))
