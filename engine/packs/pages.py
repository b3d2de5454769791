"""The two kinds of pack. Secrets are masked before anything is drawn, and the templates keep users' text as text."""

from pathlib import Path
from typing import NamedTuple

from ..agent import run
from ..lab import MOST_QUESTIONS, ODDS_CSS, HowOften, forecast, how_often, how_often_html, how_often_it_fails
from ..presets import situations
from ..scenario import Scenario, ScenarioTrace, dump_scenario, masked, scenario_of
from ..stories import assistant_name
from ..text import Language, Message, render, say
from ..trace import Trace
from ..views import Templates, TraceView
from ..views.player import embedded_player, page_with_players

FILES = Templates(Path(__file__).parent)
QUESTIONS_A_DAY = 1_000
# Playing thousands of longer runs would take many minutes.
MOST_ROWS_COUNTED_THOROUGHLY = 50


def report_html(trace: Trace, language: Language, *, plain: bool = False, show_id: bool = True) -> str:
    """One run and its settings. In the `plain` view it prints as a handout."""
    scenario, assistant = scenario_of(trace), assistant_name(trace)
    title = render(say("report.title_of", assistant=assistant) if assistant else say("report.title"), language)

    def body(on_paper: bool) -> str:
        return FILES.fill(
            "report.html",
            language,
            title=title,
            trace=trace,
            player=embedded_player(trace, language, plain=plain, show_id=show_id, on_paper=on_paper),
            plain=plain,
            name=TraceView(trace, language, plain=plain).name,
            scenario=scenario,
            forecast=forecast,
            how_often_it_fails=how_often_it_fails,
            file=scenario and dump_scenario(scenario),
        )

    return page_with_players(title, body, language, styles=FILES.asset("pack.css"))


class _Showing(NamedTuple):
    """A run that a button brings onto the stage: a situation, or else a row of the how-often table."""

    name: str
    title: Message
    description: Message
    trace: ScenarioTrace
    is_situation: bool


def situations_html(
    scenario: Scenario, language: Language, questions_a_day: int = QUESTIONS_A_DAY, *, thorough: bool = False
) -> str:
    """Every situation in the plain view, and how often the `scenario` itself goes wrong.

    The situations play on the scenario's systems if those are its own, and else on the bundled stories. Where workers
    fail, the figures are rough and say so, unless the count is `thorough`, which may then take a minute.
    """
    scenario = masked(scenario).changed({("language",): language})
    thorough = thorough and len(_run(scenario, language).rows) <= MOST_ROWS_COUNTED_THOROUGHLY
    table = how_often(scenario, questions_a_day, thorough=thorough)
    showings = _showings(scenario, table, language)
    assistant = assistant_name(showings[-1].trace)
    heading = say("report.pack.title_of", assistant=assistant) if assistant else say("report.pack.title")
    title = render(heading, language)

    def body(on_paper: bool) -> str:
        def player(showing: _Showing) -> str:
            return embedded_player(showing.trace, language, plain=True, on_paper=on_paper)

        return FILES.fill(
            "situations.html",
            language,
            title=title,
            showings=showings,
            player=player,
            table=how_often_html(table, language, watch=True),
            questions_a_day=questions_a_day,
            most_questions=MOST_QUESTIONS,
        )

    styles = ODDS_CSS + FILES.asset("pack.css")
    return page_with_players(title, body, language, styles=styles, script=FILES.asset("situations.js"))


def _showings(scenario: Scenario, table: HowOften, language: Language) -> list[_Showing]:
    showings = [
        _Showing(name, each.title, each.description, _run(each.scenario, language), is_situation=True)
        for name, each in situations(scenario).items()
    ]
    same_luck = say("report.pack.same_luck")
    return showings + [
        _Showing(name, say(f"odds.option.{name}"), same_luck, _run(changed, language), is_situation=False)
        for name, changed, _ in table.options
    ]


def _run(scenario: Scenario, language: Language) -> ScenarioTrace:
    return run(scenario.changed({("language",): language}), listener=None)
