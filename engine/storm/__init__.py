"""What retries do when everyone uses them: a race for one row, and a service under overload."""

from .figures import storm_figures
from .settings import Contention, Overload, Storm, dump_storm, make_storm

__all__ = ["Contention", "Overload", "Storm", "dump_storm", "make_storm", "storm_figures"]
