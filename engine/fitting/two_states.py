"""Tells outages from bad luck: a hidden Markov model of a service that is either up or down.

Attempts go badly with one chance while it is up, and with a higher one while it is down. At random moments, on
average `memory` seconds apart, the state is drawn afresh. The likelihood does not depend on why attempts came when
they did, so bursts, pauses and a client's retries do not bias it.
"""

import math
from typing import NamedTuple

import numpy as np

from ..simulation import Flags, Floats

# Standard errors by which neighbours must resemble each other before a model is worth fitting.
SUSPICIOUS = 3.0
# The gain in log-likelihood that three more parameters must bring. Chance does so about once in 1,000 logs.
CONVINCING = 8.0
# A pause says nothing more once it is this many memories long.
LONGEST_PAUSE = 5
_SURE = 9.0


class TwoStates(NamedTuple):
    bad_when_up: float
    bad_when_down: float
    share_down: float
    memory: float


class History(NamedTuple):
    """One likely course of events: the state at each attempt, and how long the service was down and up each time."""

    down: Flags
    outages: Floats
    between: Floats


def close_pairs(gaps: Floats) -> list[Flags]:
    """The closest hundredth of neighbouring attempts, the closest tenth, and all."""
    return [gaps <= longest for longest in np.quantile(gaps, (0.01, 0.1, 1))]


def clustering(bad: Flags, pairs: list[Flags]) -> float:
    """In standard errors, how much an attempt resembles the one before, in the group of `pairs` where it does most."""
    if (rate := bad.mean()) in (0, 1):
        return 0.0
    together = (bad[1:] - rate) * (bad[:-1] - rate) / (rate * (1 - rate))
    groups = (together[group] for group in pairs)
    return max(float(group.sum()) / math.sqrt(len(group)) for group in groups)


def fit_two_states(bad: Flags, gaps: Floats) -> TwoStates | None:
    """By maximum likelihood. None if chance alone explains the attempts about as well."""
    if len(bad) < 3 or clustering(bad, close_pairs(gaps)) < SUSPICIOUS:
        return None
    rate = float(bad.mean())

    def score(point: tuple[float, ...]) -> float:
        return _log_likelihood(_model(point), bad, gaps)

    memories = np.linspace(math.log(np.quantile(gaps, 0.1) + 1e-3), math.log(gaps.sum() / 10 + 1e-3), 8)
    highs = (1 - (1 - rate) / 30, min(3 * rate, (1 + rate) / 2))
    starts = [(*map(_logit, (rate / 2, high, rate / (2 * high - rate))), each) for high in highs for each in memories]
    best, point = max((score(start), start) for start in starts)
    # One parameter at a time, in steps that shrink once none helps.
    step = 1.0
    while step > 0.1:
        before = best
        for axis, move in ((axis, sign * step) for axis in range(4) for sign in (1, -1)):
            while (tried := score(moved := (*point[:axis], point[axis] + move, *point[axis + 1 :]))) > best + 0.02:
                best, point = tried, moved
        step /= 2 if best - before < 0.2 else 1
    by_chance = len(bad) * (rate * math.log(rate) + (1 - rate) * math.log(1 - rate))
    model = _model(point)
    return model if best - by_chance > CONVINCING and model.bad_when_down > model.bad_when_up else None


def draw_history(model: TwoStates, bad: Flags, gaps: Floats, luck: np.random.Generator) -> History:
    """Where attempts are close together, they decide it. Across a pause, the model fills in what is plausible."""
    gaps = np.minimum(gaps, LONGEST_PAUSE * model.memory)
    kept = np.exp(-gaps / model.memory)
    down = _draw_states(model, bad, kept, luck)
    times = np.concatenate([[0], np.cumsum(gaps)])

    # The gaps in which the state was drawn afresh. Between two close attempts that agree, it is taken to have held.
    same, chance = down[1:] == down[:-1], np.where(down[1:], model.share_down, 1 - model.share_down)
    held = luck.random(len(gaps)) < kept / (kept + (1 - kept) * chance)
    redrawn = np.flatnonzero(~(same & (held | (gaps < model.memory / 4))))
    # The last draw in such a gap gave the state of the attempt after it. Any earlier ones are free.
    last = gaps[redrawn] + model.memory * np.log1p(-luck.random(len(redrawn)) * (1 - kept[redrawn]))
    earlier = np.repeat(np.arange(len(redrawn)), luck.poisson(np.maximum(0, last) / model.memory))
    moments = np.concatenate(
        [[0], times[redrawn] + last, times[redrawn[earlier]] + luck.random(len(earlier)) * last[earlier]]
    )
    states = np.concatenate([down[:1], down[redrawn + 1], luck.random(len(earlier)) < model.share_down])

    order = np.argsort(moments, kind="stable")
    moments, states = moments[order], states[order]
    changes = np.concatenate([[0], np.flatnonzero(states[1:] != states[:-1]) + 1])
    lengths = np.diff(moments[changes], append=times[-1])
    return History(down, lengths[states[changes]], lengths[~states[changes]])


def _draw_states(model: TwoStates, bad: Flags, kept: Floats, luck: np.random.Generator) -> Flags:
    """Forwards, the chance of being down given the attempts so far. Backwards, a state for each attempt."""
    share, chances, chance = model.share_down, [], 0.0
    if_up, if_down = _chances_of(bad, model)
    for keep, up, down in zip([0.0, *kept.tolist()], if_up.tolist(), if_down.tolist(), strict=True):
        chance = share + keep * (chance - share)
        chance = chance * down / (chance * down + (1 - chance) * up)
        chances.append(chance)
    states = [False]
    for chance, keep, draw in zip(
        chances[::-1], [0.0, *kept[::-1].tolist()], luck.random(len(bad)).tolist(), strict=True
    ):
        afresh = (1 - keep) * (share if states[-1] else 1 - share)
        down, up = chance * (afresh + keep * states[-1]), (1 - chance) * (afresh + keep * (not states[-1]))
        states.append(draw * (down + up) < down)
    return np.array(states[:0:-1])


def _log_likelihood(model: TwoStates, bad: Flags, gaps: Floats) -> float:
    """The product of a 2 × 2 matrix for each attempt, taken in pairs so that NumPy can do the work."""
    kept, share = np.concatenate([[0], np.exp(-gaps / model.memory)]), model.share_down
    if_up, if_down = _chances_of(bad, model)
    to_up, to_down = (1 - kept) * (1 - share), (1 - kept) * share
    cells = np.array([(kept + to_up) * if_up, to_down * if_down, to_up * if_up, (kept + to_down) * if_down])
    total = 0.0
    while (count := cells.shape[1]) > 1:
        (a, b, c, d), (e, f, g, h) = cells[:, : count - 1 : 2], cells[:, 1::2]
        products = np.array([a * e + b * g, a * f + b * h, c * e + d * g, c * f + d * h])
        scale = products.sum(axis=0)
        total += float(np.log(scale).sum())
        cells = np.concatenate([products / scale, cells[:, count - count % 2 :]], axis=1)
    return total + math.log(cells[0, 0] + cells[1, 0])


def _chances_of(bad: Flags, model: TwoStates) -> tuple[Floats, Floats]:
    up, down = (np.where(bad, chance, 1 - chance) for chance in model[:2])
    return up, down


def _model(point: tuple[float, ...]) -> TwoStates:
    up, down, share = (1 / (1 + math.exp(-min(_SURE, max(-_SURE, logit)))) for logit in point[:3])
    return TwoStates(up, down, share, math.exp(point[3]))


def _logit(chance: float) -> float:
    return math.log(chance / (1 - chance))
