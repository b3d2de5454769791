"""Other systems' tool calls: read from trace files or CSV, summed up per tool, and fitted as a scenario."""

from .calls import Call, Imported
from .files import import_bytes, import_file
from .fitting import Fit, fit_scenario
from .summary import ToolSummary, summarise

__all__ = ["Call", "Fit", "Imported", "ToolSummary", "fit_scenario", "import_bytes", "import_file", "summarise"]
