"""The parts of the Lessons page, for one who is in no class, a teacher and a student."""

from .classroom import attend, study_alone, teach
from .membership import current_member

__all__ = ["attend", "current_member", "study_alone", "teach"]
