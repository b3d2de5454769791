"""The Lab's results as CSV. The headings are the same in every language, for the programs that read them."""

import dataclasses

from ..text import to_csv
from .advice.advise import Advice
from .settings_map import Cell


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
