"""From imported calls to a scenario that behaves as they did."""

from .agreement import HEADINGS, figure_row
from .scenario import Fit, fit_scenario
from .upload import Reading, Upload, read_isolated

__all__ = ["HEADINGS", "Fit", "Reading", "Upload", "figure_row", "fit_scenario", "read_isolated"]
