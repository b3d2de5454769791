"""Many runs in place of one: the odds, a comparison, a map of settings, and advice."""

from .advice.advise import Advice, Impossible, advise, applied, retry_table
from .advice.outlook import LENGTHS, Survival, in_outage, outage_survival
from .advice.text import advice_as_json, evidence_sentences, setting_sentence, target_sentence
from .advice.trials import Goal
from .background import Job
from .causes import limits_on
from .comparison import (
    SELDOM,
    SHARES,
    Comparison,
    Difference,
    Measure,
    changes_between,
    compare,
    comparison_csv,
    variants,
)
from .marks import (
    FREQUENCIES,
    MARKS,
    MOST_QUESTIONS,
    ODDS_CSS,
    HowOften,
    Hundred,
    frequency_words,
    how_often,
    how_often_html,
    hundred,
    hundred_html,
)
from .odds import OUTCOMES, Bin, ItemOdds, Odds, ToolOdds, odds_csv, odds_of, runs_csv, time_histogram
from .own_tools import ToolRow, carried_over, rows_of, starter, with_rows
from .patterns import run_agents, runs_of
from .runs import Result, Runs
from .sample import doubt_sentences, is_shaky, sample_json, sample_sentence, shaky_tools_warning, terminal_notes
from .settings_map import CALLS_PER_CELL, Cell, settings_map, why_rows_repeat
from .tables import advice_csv, map_csv
from .tool_forecast import forecast, how_often_it_fails
from .wording import percent, percent_range, points

__all__ = [
    "CALLS_PER_CELL",
    "FREQUENCIES",
    "LENGTHS",
    "MARKS",
    "MOST_QUESTIONS",
    "ODDS_CSS",
    "OUTCOMES",
    "SELDOM",
    "SHARES",
    "Advice",
    "Bin",
    "Cell",
    "Comparison",
    "Difference",
    "Goal",
    "HowOften",
    "Hundred",
    "Impossible",
    "ItemOdds",
    "Job",
    "Measure",
    "Odds",
    "Result",
    "Runs",
    "Survival",
    "ToolOdds",
    "ToolRow",
    "advice_as_json",
    "advice_csv",
    "advise",
    "applied",
    "carried_over",
    "changes_between",
    "compare",
    "comparison_csv",
    "doubt_sentences",
    "evidence_sentences",
    "forecast",
    "frequency_words",
    "how_often",
    "how_often_html",
    "how_often_it_fails",
    "hundred",
    "hundred_html",
    "in_outage",
    "is_shaky",
    "limits_on",
    "map_csv",
    "odds_csv",
    "odds_of",
    "outage_survival",
    "percent",
    "percent_range",
    "points",
    "retry_table",
    "rows_of",
    "run_agents",
    "runs_csv",
    "runs_of",
    "sample_json",
    "sample_sentence",
    "setting_sentence",
    "settings_map",
    "shaky_tools_warning",
    "starter",
    "target_sentence",
    "terminal_notes",
    "time_histogram",
    "variants",
    "why_rows_repeat",
    "with_rows",
]
