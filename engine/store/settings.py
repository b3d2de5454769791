"""Where runs are stored, and within which limits.

The limits are a file in the data folder. Were they each process's own, one command in a shell with the defaults
would delete what a server had promised to keep for longer.
"""

import os
from pathlib import Path
from typing import Annotated

from platformdirs import user_data_path

from ..inputs import InputError, VersionedTable, name_key, naming, number, parse_toml, quote, read_file, validate
from ..scenario import Switch
from ..text import Message, say

SETTINGS_FILE = "store.toml"
SWITCH_VARIABLE = "RESILIENCE_STORE"
MEGABYTE = 1_000_000

_ON, _OFF = ("on", "true", "yes", "1"), ("off", "false", "no", "0")


class StoreSettings(VersionedTable):
    enabled: Switch = True
    retention_days: Annotated[float, number(0, 36_500, above=True)] = 7
    max_megabytes: Annotated[float, number(1, 100_000)] = 100

    @property
    def max_bytes(self) -> int:
        return int(self.max_megabytes * MEGABYTE)

    @property
    def promise(self) -> Message:
        """What applies, as a sentence."""
        key = "traces.policy.on" if self.enabled else "traces.policy.off"
        return say(key, count=self.retention_days, megabytes=self.max_megabytes)


def data_folder() -> Path:
    chosen = os.environ.get("RESILIENCE_DATA_DIR", "").strip()
    return Path(chosen).expanduser().absolute() if chosen else user_data_path("resilience-playground", appauthor=False)


def read_settings(folder: Path) -> StoreSettings:
    """Raises InputError. A limit with a typing error must not fall back to a default that deletes more."""
    path = folder / SETTINGS_FILE
    with naming(SETTINGS_FILE):
        settings = validate(StoreSettings, parse_toml(read_file(path))) if path.exists() else StoreSettings()
    switch = name_key(os.environ.get(SWITCH_VARIABLE, "")) or "on"
    if switch not in _ON + _OFF:
        problem = say("input.choice", allowed=("on", "off"), value=quote(switch))
        raise InputError(say("input.at", key=SWITCH_VARIABLE, problem=problem))
    return settings if switch in _ON else settings.model_copy(update={"enabled": False})
