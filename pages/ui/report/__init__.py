"""One run as a single HTML file, which prints well and needs no network."""

from engine.locales import Language
from engine.scenario import dump_scenario
from engine.stories import story_of
from engine.trace.moments import moments
from engine.trace.record import Trace

from ..answer import answer_card
from ..forecast import forecast
from ..markup import asset, fill
from ..player.reel import Reel
from ..player.timeline import finished_timeline_spec

TIMELINE_WIDTH = 680


def report_html(trace: Trace, language: Language, *, plain: bool = False) -> str:
    # Altair's own export loads scripts from a CDN. This is imported late because it holds a JavaScript engine.
    import vl_convert

    scenario = trace.scenario
    reel = Reel(trace.rows, story_of(scenario), language, duration=trace.duration, plain=plain, live=trace.live)
    return fill(
        "report/report.html",
        language,
        trace=trace,
        reel=reel,
        plain=plain,
        styles=asset("colours.css", "answer/answer.css", "report/report.css"),
        card=answer_card(trace, language, plain=plain),
        timeline=vl_convert.vegalite_to_svg(finished_timeline_spec(reel, TIMELINE_WIDTH)),
        narration=list(filter(None, map(reel.narration, moments(trace.rows)))) if plain else [],
        forecast=forecast,
        defences_off=[name for name, is_on in scenario.defences if not is_on],
        settings=dump_scenario(scenario),
    )
