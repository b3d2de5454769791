"""The recommendations that the facts allow, and why the others are left out."""

from collections.abc import Mapping, Sequence

from ..stories import Finding, RecommendationRule
from ..text import Message, say
from ..trace import NOT_ASKED, Answer, Item, Recommendation
from .model import Observation


def recommend(answer: Answer, rules: Sequence[RecommendationRule], evidence: Mapping[str, Observation]) -> None:
    """`evidence` is by item, and holds a saved copy only if that passes for fresh. Then `revealed` says what it did."""
    items = {item.id: item for item in answer.items}
    believed = {
        name: each.finding for name, each in evidence.items() if each.finding and (each.finding.facts or not each.copy)
    }
    fresh = believed | {name: each.copy.fresh for name, each in evidence.items() if each.copy}
    answer.revealed += [
        say("story.copy.fresh_fact", label=items[name].label, fact=each.copy.fresh.text)
        for name, each in evidence.items()
        if each.copy and each.copy.finding.text != each.copy.fresh.text
    ]
    for rule in rules if items else ():
        if not (text := _written(rule, believed)):
            answer.omitted.append(_omission(rule, items))
            continue
        answer.recommendations.append(Recommendation(rule.id, text))
        if any(evidence[need].copy for need in rule.needs):
            right = _written(rule, fresh)
            key = "story.copy.lucky_advice" if right == text else "story.copy.wrong_advice"
            answer.revealed.append(say(key, advice=text, right=right))


def _written(rule: RecommendationRule, findings: Mapping[str, Finding]) -> Message | None:
    return rule.write(*(findings[need] for need in rule.needs)) if findings.keys() >= set(rule.needs) else None


def _omission(rule: RecommendationRule, items: Mapping[str, Item]) -> Recommendation:
    name = say(f"story.recommendation.{rule.id}")
    missing = [items[need] for need in rule.needs if need in items and items[need].status != "confirmed"]
    if not missing or not items.keys() >= set(rule.needs):
        return Recommendation(rule.id, say(NOT_ASKED, name=name), shown=False)
    key = "answer.omitted.stale" if any(item.status == "stale" for item in missing) else "answer.omitted.lacks"
    text = say(key, name=name, needs=tuple(item.label for item in missing))
    # An answer that hides a gap does not mention what fell with it.
    return Recommendation(rule.id, text, shown=not any(item.misleads for item in missing))
