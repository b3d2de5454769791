"""Real services in the Playground."""

from .switches import live_choice, live_settings
from .watching import start_live_run, watch_live_run

__all__ = ["live_choice", "live_settings", "start_live_run", "watch_live_run"]
