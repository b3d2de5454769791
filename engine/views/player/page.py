"""The player in a page of its own, which opens from disk with no server and no network.

Each run is there twice: as the player's data, and as plain HTML for paper and for a browser that runs no scripts.
"""

import base64
import gzip
import hashlib
from collections.abc import Callable

from ...text import Language, render
from ...trace import Trace, moments
from ..trace_view import TraceView, look_of
from .assets import FILES, PLAYER_CSS, PLAYER_HTML, PLAYER_JS, THEME_CSS
from .card import answer_card
from .data import player_data
from .timeline import timeline_html

# Small enough for mail and for course sites.
MOST_BYTES = 2_000_000
# Past this, paper gets the answer and the first rows only. The player has them all.
MOST_ROWS_ON_PAPER = 1_000
# A longer narration would run a handout onto a second page, and the timeline tells the same.
MOST_LINES_PRINTED = 24


def player_page(trace: Trace, language: Language, *, plain: bool = False) -> str:
    """A whole page that plays any trace, that of somebody's own agent too."""

    def body(on_paper: bool) -> str:
        return embedded_player(trace, language, plain=plain, on_paper=on_paper)

    return page_with_players(render(trace.question, language), body, language)


def page_with_players(
    title: str, body: Callable[[bool], str], language: Language, *, styles: str = "", script: str = ""
) -> str:
    """`body(on_paper)` gives HTML that holds `embedded_player`s, without their paper copies if those are too large.

    The page may run its own script and no other, and may fetch nothing.
    """
    whole_script = "\n".join([PLAYER_JS, FILES.asset("page.js"), script])
    for on_paper in (True, False):
        page = FILES.fill(
            "page.html",
            language,
            title=title,
            body=body(on_paper),
            styles=THEME_CSS + FILES.asset("timeline.css", "card.css", "page.css") + styles,
            player_css=PLAYER_CSS,
            player_html=PLAYER_HTML,
            script=whole_script,
            script_hash=_base64(hashlib.sha256(whole_script.encode()).digest()),
        )
        if len(page.encode()) < MOST_BYTES:
            break
    return page


def embedded_player(
    trace: Trace, language: Language, *, plain: bool = False, show_id: bool = False, on_paper: bool = True
) -> str:
    """HTML for the body of a `page_with_players`. Only a stored run has an id that is worth showing."""
    data = player_data(trace, language, key=trace.trace_id, plain=plain, show_id=show_id)
    paper = _paper(TraceView(trace, language, plain=plain), show_id=show_id) if on_paper else ""
    return FILES.fill("embedded.html", language, packed=_base64(gzip.compress(data, mtime=0)), paper=paper)


def _paper(view: TraceView, *, show_id: bool) -> str:
    trace, language, rows = view.trace, view.language, view.rows[:MOST_ROWS_ON_PAPER]
    rows_left_out = len(view.rows) - len(rows)
    return FILES.fill(
        "paper.html",
        language,
        view=view,
        rows=rows,
        rows_left_out=rows_left_out,
        card=answer_card(trace, language, plain=view.plain, show_id=show_id, on_paper=True) if view.story else "",
        timeline="" if rows_left_out else timeline_html(view),
        narration=list(filter(None, map(view.narration, moments(rows)))) if view.plain else [],
        most_lines=MOST_LINES_PRINTED,
        look_of=look_of,
    )


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
