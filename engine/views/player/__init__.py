"""The player: a trace is sent once, and the browser plays its timeline, its table or picture, and then its answer."""

from .assets import PLAYER_CSS, PLAYER_HTML, PLAYER_JS, THEME_CSS, TIMELINE_CSS
from .data import drawing_of, player_data
from .page import embedded_player, page_with_players, player_page
from .timeline import timeline_html

__all__ = [
    "PLAYER_CSS",
    "PLAYER_HTML",
    "PLAYER_JS",
    "THEME_CSS",
    "TIMELINE_CSS",
    "drawing_of",
    "embedded_player",
    "page_with_players",
    "player_data",
    "player_page",
    "timeline_html",
]
