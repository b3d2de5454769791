"""The player: a trace is sent once, and the browser plays its timeline, its table or picture, and then its answer."""

from .assets import FILES, PLAYER_CSS, PLAYER_HTML, PLAYER_JS, THEME_CSS, TIMELINE_CSS
from .card import answer_card
from .data import player_data
from .timeline import timeline_html

__all__ = [
    "FILES",
    "PLAYER_CSS",
    "PLAYER_HTML",
    "PLAYER_JS",
    "THEME_CSS",
    "TIMELINE_CSS",
    "answer_card",
    "player_data",
    "timeline_html",
]
