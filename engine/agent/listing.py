"""A live model may call one tool for several products and topics. The answer lists each, under its right name."""

from collections.abc import Sequence

from ..stories import Finding, Reading, Tool
from ..text import Message, say


def distinct(findings: Sequence[Finding], best: Finding | None) -> list[Finding]:
    """The latest on each subject, without those that another one covers. `best` always stays."""
    latest = {finding.about: finding for finding in findings}
    return [each for about, each in latest.items() if each is best or not any(about < other for other in latest)]


def label_of(findings: Sequence[Finding]) -> Message | None:
    labels = {label.key: label for finding in findings for label in finding.labels}
    return say("text.list", parts=tuple(labels.values())) if labels else None


def claim_of(reading: Reading, findings: Sequence[Finding]) -> Message:
    """What confirms an item, and how its products differ from those of the question."""
    parts = [_other_product(each) if reading.is_other_product(each) else each.text for each in findings]
    found = {product for each in findings for product in each.products}
    if found and (missing := tuple(product for product in reading.products if product not in found)):
        parts.append(say("live.answer.missing_product", products=missing))
    chosen = tuple(dict.fromkeys(each.products[0] for each in findings if len(each.products) == 1))
    if chosen and not reading.products:
        parts.append(say("live.answer.unnamed_product", products=chosen))
    return parts[0] if len(parts) == 1 else say("text.sentences", parts=tuple(parts))


def found_instead(reading: Reading, tool: Tool, finding: Finding) -> Message:
    """A finding that does not confirm the item."""
    if tool.writes:
        return say("live.answer.other_write", finding=finding.text)
    if reading.is_other_product(finding):
        return _other_product(finding)
    return say("live.answer.other_topic", label=label_of([finding]) or tool.item_label, finding=finding.text)


def _other_product(finding: Finding) -> Message:
    return say("live.answer.other_product", products=finding.products, finding=finding.text)
