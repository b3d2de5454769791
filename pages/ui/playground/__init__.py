"""The parts of the Playground page."""

from .assistant_draft import is_form_open
from .assistant_form import show_assistant_form
from .controls import detailed_controls, plain_controls
from .fields import Fields, fault_fields, probability_slider
from .odds import show_how_often, show_marks
from .redrawing import begin_surroundings, need_whole_drawings
from .sidebar import places_in_sight, scenario_file_form, settings_sidebar
from .stage import details_section, show_stage
from .starting_points import preset_picker, undo_button

__all__ = [
    "Fields",
    "begin_surroundings",
    "detailed_controls",
    "details_section",
    "fault_fields",
    "is_form_open",
    "need_whole_drawings",
    "places_in_sight",
    "plain_controls",
    "preset_picker",
    "probability_slider",
    "scenario_file_form",
    "settings_sidebar",
    "show_assistant_form",
    "show_how_often",
    "show_marks",
    "show_stage",
    "undo_button",
]
