"""What the server spends on drawing a run with its ghost, as it does at every slider move, beside making that run."""

import sys

from engine.agent import run
from engine.presets import presets
from engine.views.player import player_data

from .measure import least_cpu, verdict

TIMES = 100


def main() -> bool:
    scenario = presets()["first-look"].scenario
    changed = scenario.changed({("tools", "search_web", "retry", "attempts"): 5})
    before, after = run(scenario, listener=None), run(changed, listener=None)
    drawing, running = least_cpu(
        lambda: [player_data(after, "en", key="main", before=before, autoplay=False) for _ in range(TIMES)],
        lambda: [run(changed, listener=None) for _ in range(TIMES)],
    )
    print(f"drawing {1000 * drawing / TIMES:.1f} ms, running {1000 * running / TIMES:.1f} ms")
    return verdict("drawing / running", drawing / running, at_most=2)


if __name__ == "__main__":
    sys.exit(not main())
