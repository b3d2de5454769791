"""The rules about attempts: what was sent again, how soon, by which layer, and whether it should have been."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby, pairwise

from ...text import Message, literal, say
from ..runner import MODEL, Attempt, Run, credentials, idempotency_keys, unique_ids, wait_between
from .answers import tries_by_request
from .faults import RETRY_AFTER, Case
from .findings import Finding, found

# Seconds. Less than this is the event loop's rounding, and no wait.
SHORTEST_WAIT = 0.001

# Is given the tries of one request, from its first failure on.
_Rule = Callable[[list[Attempt], Run], Finding | None]


def retry_findings(case: Case, run: Run, first: Run) -> list[Finding]:
    """At most one for each rule, about the first request that shows it."""
    rules: dict[str, list[_Rule]] = {
        "down": [_no_backoff, partial(_stacked_retries, first=first)],
        "refusal": [_retried_permanent],
        "rate_limit": [_ignored_date if case.as_date else _ignored_retry_after],
    }
    findings = [repeated_write(run, first)]
    for rule in rules.get(case.fault, []):
        findings.append(next(filter(None, (rule(tries, run) for tries in _retried_requests(run, first))), None))
    return list(filter(None, findings))


def _retried_requests(run: Run, first: Run) -> Iterator[list[Attempt]]:
    """From each one's first failure on. A request that is sent twice with no fault is not retried by being so again."""
    usual = tries_by_request(first)
    for identity, tries in tries_by_request(run).items():
        before = [attempt for attempt in usual.get(identity, tries[:1]) if attempt.succeeded] or tries[:1]
        is_retried = len(tries) > len(before) or _most_in_one_call(tries) > _most_in_one_call(before)
        failed = next((index for index, attempt in enumerate(tries) if attempt.failure), None)
        if is_retried and failed is not None and tries[failed + 1 :]:
            yield tries[failed:]


def _most_in_one_call(attempts: list[Attempt]) -> int:
    return max(Counter(attempt.call for attempt in attempts).values())


def chosen_by_code(tries: list[Attempt], run: Run) -> list[list[Attempt]]:
    """The tries, split wherever a model chose to call the tool, or another agent of its team, again."""
    groups = [tries[:1]]
    for earlier, later in pairwise(tries):
        if _is_a_models_choice(earlier, later, run):
            groups.append([])
        groups[-1].append(later)
    return groups


def _is_a_models_choice(earlier: Attempt, later: Attempt, run: Run) -> bool:
    """In a team, it follows the reply to a new question. A run that starts over only asks the old ones again."""
    if later.turn != earlier.turn and not later.asks_a_model:
        return True
    replies = [turn for turn in run.turns() if earlier.start < turn.start < later.start]
    return later.call is not earlier.call and any(is_at_once(reply, later, run) for reply in replies)


def _no_backoff(tries: list[Attempt], run: Run) -> Finding | None:
    for group in chosen_by_code(tries, run):
        in_a_row = len({round(attempt.start, 6) for attempt in group})
        if in_a_row >= 3 and all(is_at_once(*pair, run) for pair in pairwise(group)):
            return found("no_backoff", tries[0].stack, tool=tries[0].tool, count=len(group))
    return None


def is_at_once(earlier: Attempt, later: Attempt, run: Run) -> bool:
    """Whether there is no wait between two attempts. Other requests made straight after the first are no wait."""
    for other in run.all_attempts:
        if earlier.start < other.start < later.start and wait_between(earlier, other) < SHORTEST_WAIT:
            earlier = other
    return wait_between(earlier, later) < SHORTEST_WAIT


def _stacked_retries(tries: list[Attempt], run: Run, first: Run) -> Finding | None:
    """The inner layer tries and gives up, and an outer one sets it going again from the same place.

    A loop that makes the request that often with no fault is no layer.
    """
    usual_count = len(tries_by_request(first).get(tries[0].identity, ()))
    for group in chosen_by_code(tries, run):
        layers = [attempt.caller.retried_in for attempt in group[1:]]
        turns = [layer for layer, _ in groupby(layers)]
        is_one_after_another = all(a.end is not None and a.end <= b.start for a, b in pairwise(group))
        if len(turns) < 3 or turns[2] != turns[0] or not is_one_after_another:
            continue
        inner_tries, outer_tries = 1 + layers.index(turns[1]), 1 + sum(layer != turns[0] for layer in layers)
        if group[inner_tries].stack == group[0].stack and outer_tries > usual_count:
            return found(
                "stacked_retries",
                group[0].stack,
                tool=group[0].tool,
                inner=_layer_name(turns[0]),
                inner_count=inner_tries,
                outer=_layer_name(turns[1]),
                outer_count=outer_tries,
                count=len(group),
            )
    return None


def _layer_name(layer: str) -> Message:
    return literal(layer) if layer else say("check.line.other_layer")


def _retried_permanent(tries: list[Attempt], run: Run) -> Finding | None:
    """A request with a new token is a changed one."""
    for group in chosen_by_code(tries, run):
        for earlier, later in pairwise(group):
            is_unchanged = credentials(earlier.request) == credentials(later.request)
            if is_unchanged and earlier.end is not None and later.start >= earlier.end:
                finding = found("retried_permanent", later.stack, tool=later.tool, count=len(tries))
                return finding.doubted("no_status") if later.request.client == "ddgs" else finding
    return None


def is_too_soon(wait: float, asked: float) -> bool:
    return wait <= asked - SHORTEST_WAIT


def _ignored_retry_after(tries: list[Attempt], _: Run, least: float = RETRY_AFTER) -> Finding | None:
    limited = tries[0]
    again = next((each for each in tries[1:] if limited.end is not None and each.start >= limited.end), None)
    if again is None or not is_too_soon(wait := wait_between(limited, again), least):
        return None
    finding = found("ignored_retry_after", again.stack, tool=again.tool, seconds=wait, asked=RETRY_AFTER)
    return finding if again.request.client == "http" else finding.doubted("no_status")


def _ignored_date(tries: list[Attempt], run: Run) -> Finding | None:
    """Dates are rare, and many sound clients fall back on their own backoff. Only no wait at all is a finding."""
    return _ignored_retry_after(tries, run, least=2 * SHORTEST_WAIT)


def repeated_write(run: Run, first: Run) -> Finding | None:
    usual = tries_by_request(first)
    for done, again in run.written_twice(first):
        between = [each for each in run.all_attempts if done.start <= each.start < again.start]
        if done.acted_unseen:
            after_a_loss = "new_key" if idempotency_keys(done.request) else "repeated_write"
            wording = after_a_loss if done.failure == "lost_reply" else "after_502"
            return _sent_again(done, again, between, first, wording)
        # A failure from before the write, as in a `gather`, may be acted on only after it.
        suspects = [each for each in run.all_attempts if each.start < again.start] if done.identity in usual else []
        failed = next((each for each in (*between, *suspects) if each.failure), None)
        if failed is None:
            continue
        # A different request to the same address, such as an apology, is no repeat unless a model has reworded it.
        is_reworded = failed in between and failed.asks_a_model and between[-1].asks_a_model and between[-1].succeeded
        if done.identity == again.identity or is_reworded:
            return _sent_again(
                done, again, [], first, "started_over", failed=MODEL if failed.asks_a_model else failed.tool
            )
    return None


def _sent_again(
    done: Attempt, again: Attempt, between: list[Attempt], first: Run, wording: str, **values: str
) -> Finding:
    keys = idempotency_keys(done.request)
    key = say("check.line.new_key" if keys else "check.line.no_key")
    finding = found("repeated_write", again.stack, wording=wording, tool=again.tool, key=key, **values)
    # An id that the first run sent too, such as an order's, was not made for this write.
    old_ids = {each for attempt in first.attempts for each in unique_ids(attempt.request)}
    if not keys and (unique_ids(done.request) & unique_ids(again.request)) - old_ids:
        return finding.doubted("same_id")
    return finding.doubted("looked_first") if _looked_elsewhere(done, between, first) else finding


def _looked_elsewhere(lost: Attempt, since: list[Attempt], first: Run) -> bool:
    """Whether another tool was asked in between, and got a reply from before the write. Starting over is no look."""
    usual = {tuple(attempt.stack) for attempt in first.attempts}
    return any(
        attempt.tool != lost.tool
        and not (attempt.writes or attempt.asks_a_model)
        and (attempt.turn > lost.turn or tuple(attempt.stack) not in usual)
        for attempt in since
    )
