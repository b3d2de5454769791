"""From imported calls to a scenario that behaves as they did."""

from .scenario import Fit, fit_scenario
from .text import HEADINGS, figure_row
from .upload import Reading, Upload, read_isolated

__all__ = ["HEADINGS", "Fit", "Reading", "Upload", "figure_row", "fit_scenario", "read_isolated"]
