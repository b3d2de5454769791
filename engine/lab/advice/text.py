"""Advice as sentences and as JSON, for the page and the command line alike."""

from typing import Any

from ...text import Language, Message, render, say
from ..wording import percent
from .advise import Advice, Impossible, retry_table
from .outlook import outage_sentence


def setting_sentence(advice: Advice) -> Message:
    policy = advice.policy
    if policy.attempts == 1:
        return say("lab.advice.no_retry", timeout=policy.timeout)
    longest = policy.backoff(policy.attempts - 1)
    key = "lab.advice.even_waits" if longest == policy.base_delay else "lab.advice.growing_waits"
    return say(key, attempts=policy.attempts, base=policy.base_delay, longest=longest, timeout=policy.timeout)


def target_sentence(advice: Advice) -> Message:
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
    return [checked, *retried, worst, outage_sentence(advice.outages, figures.success.value), *advice.notes]


def advice_as_json(result: Advice | Impossible, language: Language) -> dict[str, Any]:
    if isinstance(result, Advice):
        return {"feasible": True, **_advice_json(result, language)}
    nearest = [_advice_json(advice, language) for advice in result.nearest]
    backup = render(result.backup, language) or None
    return {"feasible": False, "why": render(result.why, language), "nearest": nearest, "backup": backup}


def _advice_json(advice: Advice, language: Language) -> dict[str, Any]:
    return {
        "target": advice.target._asdict(),
        "retry": retry_table(advice.policy),
        **advice.figures.as_json(),
        "retried_p95": advice.retried_p95,
        "worst_case": advice.worst_case,
        "outages": [{"seconds": outage, "success_rate": success} for outage, success in advice.outages],
        "notes": [render(note, language) for note in (advice.warning, *advice.notes) if note],
    }
