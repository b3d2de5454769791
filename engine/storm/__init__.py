"""What retries do when everyone uses them: a race for one row, and a service under overload."""

from .breaker import Breaker
from .budget import Budget
from .contention import Race, run_contention
from .draws import Stream, arrival_times, network_legs, uniforms
from .figures import storm_figures
from .history import History, Second
from .overload import run_overload
from .page_runs import PAGE_ATTEMPTS, history_to_draw, race_to_draw
from .presets import OVERLOADS, RACE
from .settings import CURES, Contention, Cure, Model, Overload, Storm, Waits, dump_storm, make_storm
from .strategies import STRATEGIES, Arrivals, Comparison, Strategy, compare_strategies, strategy_of, with_strategy
from .verdict import Outcome, compare_cures, grade, judge
from .wording import (
    CURE_COLUMNS,
    breaker_sentence,
    cure_rows,
    effect_sentence,
    race_sentence,
    recovery_cell,
    strategies_sentence,
    verdict_sentences,
)
from .work_limit import WorkLimit

__all__ = [
    "CURES",
    "CURE_COLUMNS",
    "OVERLOADS",
    "PAGE_ATTEMPTS",
    "RACE",
    "STRATEGIES",
    "Arrivals",
    "Breaker",
    "Budget",
    "Comparison",
    "Contention",
    "Cure",
    "History",
    "Model",
    "Outcome",
    "Overload",
    "Race",
    "Second",
    "Storm",
    "Strategy",
    "Stream",
    "Waits",
    "WorkLimit",
    "arrival_times",
    "breaker_sentence",
    "compare_cures",
    "compare_strategies",
    "cure_rows",
    "dump_storm",
    "effect_sentence",
    "grade",
    "history_to_draw",
    "judge",
    "make_storm",
    "network_legs",
    "race_sentence",
    "race_to_draw",
    "recovery_cell",
    "run_contention",
    "run_overload",
    "storm_figures",
    "strategies_sentence",
    "strategy_of",
    "uniforms",
    "verdict_sentences",
    "with_strategy",
]
