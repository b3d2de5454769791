"""The player's markup, styles and script. There is no build step: the files are joined as they are."""

from pathlib import Path

from ..templates import Templates

FILES = Templates(Path(__file__).parent)

# For the page around a player.
THEME_CSS = FILES.asset("theme.css")
TIMELINE_CSS = FILES.asset("timeline.css")
# For a shadow root, which keeps the page's styles out.
PLAYER_HTML = FILES.asset("player.html")
PLAYER_CSS = FILES.asset("timeline.css", "card.css", "player.css", "table.css", "picture.css")
PLAYER_JS = FILES.asset("player.js", "table.js", "picture.js", "figures.js")
