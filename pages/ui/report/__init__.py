"""One run as a single HTML file, which prints well and needs no network."""

from engine.lab import forecast
from engine.scenario import dump_scenario, scenario_of
from engine.stories import assistant_name
from engine.text import Language
from engine.trace import Trace, moments
from engine.views import TraceView, look_of
from engine.views.player import FILES, THEME_CSS, answer_card, timeline_html

from ..markup import asset, fill

# A longer narration would run a handout onto a second page, and the timeline tells the same.
MOST_LINES_PRINTED = 24


def report_html(trace: Trace, language: Language, *, plain: bool = False) -> str:
    """In the `plain` view it is a handout."""
    scenario = scenario_of(trace)
    view = TraceView(trace, language, plain=plain)
    return fill(
        "report/report.html",
        language,
        trace=trace,
        view=view,
        assistant=assistant_name(trace),
        plain=plain,
        styles=THEME_CSS + FILES.asset("timeline.css", "card.css") + asset("report/report.css"),
        card=answer_card(trace, language, plain=plain, on_paper=True),
        timeline=timeline_html(view),
        narration=list(filter(None, map(view.narration, moments(trace.rows)))) if plain else [],
        most_lines=MOST_LINES_PRINTED,
        look_of=look_of,
        forecast=forecast,
        defences_off=scenario and [name for name, is_on in scenario.defences if not is_on],
        settings=scenario and dump_scenario(scenario),
    )
