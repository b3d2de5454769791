"""Advice as sentences, JSON and CSV, for the page and the command line alike."""

import dataclasses
from typing import Any

from ...text import Language, Message, render, say, to_csv
from ..wording import percent
from .advise import Advice, Answer, Impossible, Withheld, retry_table
from .outlook import outage_sentence


def setting_sentence(advice: Advice) -> Message:
    """The headline names everything that the advice sets."""
    policy, pace = advice.policy, advice.pace
    if policy.attempts == 1:
        retries = say("lab.advice.no_retry", timeout=policy.timeout)
    else:
        longest = policy.backoff(policy.attempts - 1)
        retries = say(
            "lab.advice.even_waits" if longest == policy.base_delay else "lab.advice.growing_waits",
            retries=say("settings.forecast.retries", count=policy.attempts - 1),
            base=policy.base_delay,
            longest=longest,
            timeout=policy.timeout,
        )
    pacing = say("lab.advice.pace", count=pace.calls, per=pace.per, wait=pace.longest_wait) if pace else None
    deadline = say("lab.advice.deadline", seconds=policy.deadline) if policy.deadline else None
    return say("text.sentences", parts=tuple(filter(None, (pacing, retries, deadline))))


def offers(result: Impossible) -> list[tuple[Message, Advice]]:
    """Each under its heading. Pacing comes first, as it is the cure where there is a rate limit."""
    headed = [("lab.advice.with_pacing", result.paced), *(("lab.advice.nearest", each) for each in result.nearest)]
    return [(say(key, target=_target_sentence(advice)), advice) for key, advice in headed if advice]


def _target_sentence(advice: Advice) -> Message:
    return say("lab.advice.target", success=percent(advice.target.success), limit=advice.target.p95)


def evidence_sentences(advice: Advice) -> list[Message]:
    figures = advice.figures
    checked = say(
        "lab.advice.checked",
        runs=figures.runs,
        success=percent(figures.success.value),
        p95=figures.duration.p95,
        load=figures.attempts_per_call,
    )
    retried = [] if advice.retried_p95 is None else [say("lab.advice.retried", p95=advice.retried_p95)]
    worst = say("lab.advice.worst", seconds=advice.worst_case)
    outage = [outage_sentence(advice.outages, figures.success.value)] if advice.outages else []
    return [checked, *retried, worst, *outage, *advice.notes]


def advice_as_json(result: Answer, language: Language) -> dict[str, Any]:
    """`feasible` is about retry settings, and None where the log cannot say."""
    if isinstance(result, Advice):
        return {"feasible": True, **_advice_json(result, language)}
    why = render(result.why, language)
    if isinstance(result, Withheld):
        return {"feasible": None, "why": why, "nearest": [], "backup": None, "paced": None}
    return {
        "feasible": False,
        "why": why,
        "nearest": [_advice_json(advice, language) for advice in result.nearest],
        "backup": render(result.backup, language) or None,
        "paced": result.paced and _advice_json(result.paced, language),
    }


def advised_tables(advice: Advice) -> dict[str, Any]:
    """What goes into the tool's table of a scenario."""
    return {"retry": retry_table(advice.policy)} | ({"pace": advice.pace._asdict()} if advice.pace else {})


def advice_csv(advice: Advice) -> bytes:
    figures = advice.figures
    values = dataclasses.asdict(advice.policy) | {
        **{f"pace_{key}": value for key, value in advised_tables(advice).get("pace", {}).items()},
        "success_rate": figures.success.value,
        "attempts_per_call": figures.attempts_per_call,
        "p95_s": figures.duration.p95,
        "retried_p95_s": advice.retried_p95,
        "worst_case_s": advice.worst_case,
        **{f"success_rate_in_outage_of_{outage:g}_s": success for outage, success in advice.outages},
    }
    return to_csv(("name", "value"), values.items())


def _advice_json(advice: Advice, language: Language) -> dict[str, Any]:
    return {
        "target": advice.target._asdict(),
        **advised_tables(advice),
        **advice.figures.as_json(),
        "retried_p95": advice.retried_p95,
        "worst_case": advice.worst_case,
        "outages": [{"seconds": outage, "success_rate": success} for outage, success in advice.outages],
        "notes": [render(note, language) for note in (advice.warning, *advice.notes) if note],
    }
