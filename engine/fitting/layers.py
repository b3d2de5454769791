"""Outages of one sort, as the two-state model finds them, and two such sorts taken together."""

from typing import NamedTuple

import numpy as np

from ..simulation import Flags, Floats
from .attempts import Attempts
from .curves import LARGE_SAMPLE
from .two_states import TwoStates, draw_history, fit_two_states

# More attempts than this would cost time and tell little more, so a part of the calls stands for them.
MOST_ATTEMPTS = 60_000
MOST_HISTORIES = 8
# Fewer runs of failures than this may only mean that the file was sorted by status.
FEWEST_RUNS = 5
NEARLY_ALL = 0.75


class Layer(NamedTuple):
    """Outages of one sort. `share` is that of fresh calls that meet one."""

    model: TwoStates
    down: Flags
    seen: int
    share: float
    share_of_time: float
    lasting: Floats
    between: Floats


def find_layer(attempts: Attempts, bad: Flags) -> Layer | None:
    gaps, luck = attempts.gaps, np.random.default_rng(0)
    if (model := fit_two_states(bad, gaps)) is None or not attempts.first.any():
        return None
    repeats = min(MOST_HISTORIES, max(1, MOST_ATTEMPTS // len(attempts)))
    histories = [draw_history(model, bad, gaps, luck) for _ in range(repeats)]
    down = histories[0].down
    lasting = np.concatenate([history.outages for history in histories])
    between = np.concatenate([history.between for history in histories])
    count = int(down[0] + np.count_nonzero(down[1:] & ~down[:-1]))
    share = float(np.mean([history.down[attempts.first].mean() for history in histories]))
    if down.all() or count < (1 if attempts.timed else FEWEST_RUNS) or not 0 < share < 1:
        return None
    return Layer(model, down, count, share, lasting.sum() / (lasting.sum() + between.sum()), lasting, between)


def are_total(*layers: Layer) -> bool:
    return all(layer.model.bad_when_down > NEARLY_ALL for layer in layers)


def joined(layer: Layer, hidden: Layer) -> Layer:
    """`hidden` was found among the attempts that `layer` left."""
    down = layer.down.copy()
    down[~layer.down] = hidden.down
    rates = np.array([layer.share / layer.lasting.mean(), (1 - layer.share) * hidden.share / hidden.lasting.mean()])
    sizes = np.ceil(LARGE_SAMPLE * rates / rates.sum()).astype(int)
    lasting = [
        np.quantile(each.lasting, (np.arange(size) + 0.5) / size)
        for each, size in zip((layer, hidden), sizes, strict=True)
    ]
    return Layer(
        layer.model,
        down,
        layer.seen + hidden.seen,
        1 - (1 - layer.share) * (1 - hidden.share),
        1 - (1 - layer.share_of_time) * (1 - hidden.share_of_time),
        np.concatenate(lasting),
        (layer, hidden)[int(rates.argmax())].between,
    )
