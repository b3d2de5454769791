"""Calls that fail however often they are tried, though their error looks like one that passes.

A request that always brings a 500 is one. Its retries would make the service seem worse than it is, and more retries
seem more use than they are.
"""

import numpy as np

from .attempts import Attempts
from .two_states import CONVINCING


def stuck_share(attempts: Attempts) -> float:
    """Of the first attempts that fail in a way that is retried, the share to count as permanent failures.

    If a share s of calls is stuck, and the others' attempts fail with the chance p, then n attempts succeed with the
    chance (1 − s)(1 − pⁿ). A permanent failure with the chance s(1 − p) at each attempt gives the very same.
    """
    if attempts.first.all():
        return 0.0
    named = attempts.take(attempts.call >= 0)
    tries = np.bincount(named.call)
    failures = np.bincount(named.call[named.transient], minlength=len(tries))
    always = np.bincount(failures[(tries > 0) & (failures == tries)])
    other_failures, passed = failures[failures < tries].sum(), (tries - failures).sum()
    others = np.count_nonzero(failures < tries)
    if not always.any() or not passed:
        return 0.0

    # The log-likelihood on a grid of both.
    stuck = np.concatenate([[0], np.geomspace(1e-4, 0.99, 400)])[:, np.newaxis]
    chance = 1 / (1 + np.exp(np.linspace(9, -6, 400)))
    scores = others * np.log(1 - stuck) + other_failures * np.log(chance) + passed * np.log(1 - chance)
    for length in np.flatnonzero(always).tolist():
        scores += always[length] * np.log(stuck + (1 - stuck) * chance**length + 1e-300)
    if scores.max() - scores[0].max() < CONVINCING:
        return 0.0
    row, column = np.unravel_index(scores.argmax(), scores.shape)
    s, p = float(stuck[row, 0]), float(chance[column])
    return s * (1 - p) / (s + (1 - s) * p)
