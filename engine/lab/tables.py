"""The Lab's results as CSV. The headings are the same in every language, for the programs that read them."""

import dataclasses

from ..simulation import Estimate
from ..text import to_csv
from .advice.advise import Advice
from .comparison import Comparison
from .odds import Odds
from .runs import Runs
from .settings_map import Cell


def runs_csv(batch: Runs) -> bytes:
    attempts, misleading = map(int, batch.attempts), batch.each(lambda result: int(result.misleading)).tolist()
    rows = zip(batch.seeds, batch.outcomes, batch.durations, attempts, batch.waits, misleading, strict=False)
    return to_csv(("seed", "outcome", "duration_s", "tool_attempts", "waited_s", "misleading"), rows)


def odds_csv(odds: Odds) -> bytes:
    rows: list[tuple[object, ...]] = [("runs", None, odds.runs, None, None)]
    shares: dict[str, dict[str, Estimate]] = {
        "outcome_share": {str(outcome): share for outcome, share in odds.outcomes.items()},
        "misleading_share": {"": odds.misleading},
        "item_share": {name: item.confirmed for name, item in odds.items.items()},
        "waited_s_per_run": {"": odds.waited},
        "wrote_twice_share": {"": odds.wrote_twice},
        "resent_write_share": {"": odds.resent_write},
    }
    rows += [(measure, name, *value) for measure, values in shares.items() for name, value in values.items()]
    for name, item in odds.items.items():
        rows += [
            ("item_stale_share", name, item.stale, None, None),
            ("item_missing_share", name, item.missing, None, None),
        ]
    rows += [("duration_s", name, value, None, None) for name, value in odds.duration._asdict().items()]
    for name, tool in odds.tools.items():
        measures = {
            "tool_attempts_per_run": tool.attempts_per_run,
            "tool_waited_s_per_run": tool.waited_per_run,
            "tool_spoiled_share": tool.spoiled,
        }
        rows += [(measure, name, value, None, None) for measure, value in measures.items()]
    return to_csv(("measure", "of", "value", "low_95", "high_95"), rows)


def comparison_csv(comparison: Comparison) -> bytes:
    rows = [(name, a, b, *change, comparison.runs) for name, (a, b, change) in comparison.differences.items()]
    return to_csv(("measure", "a", "b", "b_minus_a", "low_95", "high_95", "runs"), rows)


def map_csv(cells: list[Cell]) -> bytes:
    return to_csv([field.name for field in dataclasses.fields(Cell)], map(dataclasses.astuple, cells))


def advice_csv(advice: Advice) -> bytes:
    figures = advice.figures
    values = dataclasses.asdict(advice.policy) | {
        "success_rate": figures.success.value,
        "attempts_per_call": figures.attempts_per_call,
        "p95_s": figures.duration.p95,
        "retried_p95_s": advice.retried_p95,
        "worst_case_s": advice.worst_case,
        **{f"success_rate_in_outage_of_{outage:g}_s": success for outage, success in advice.outages},
    }
    return to_csv(("name", "value"), values.items())
