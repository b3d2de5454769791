"""How well-known libraries retry, and a tool's policy written out for three of them."""

from .exports import TARGETS, Export, Target, export_policy
from .schedules import LIBRARIES, Schedule, schedule_of

__all__ = ["LIBRARIES", "TARGETS", "Export", "Schedule", "Target", "export_policy", "schedule_of"]
