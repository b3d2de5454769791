"""A script that runs the Python file named after it, with sleeps that move the clock on in place of waiting."""

import sys
import time
import traceback
from collections.abc import Callable
from pathlib import Path


def skip_sleeps() -> None:
    skipped = 0.0

    def sleep(seconds: float) -> None:
        nonlocal skipped
        if seconds < 0:
            raise ValueError("sleep length must be non-negative")
        skipped += seconds

    def moved_on(clock: Callable[[], float]) -> Callable[[], float]:
        return lambda: clock() + skipped

    clocks = {name: moved_on(getattr(time, name)) for name in ("time", "monotonic", "perf_counter")}
    vars(time).update(clocks, sleep=sleep)


def main(name: str) -> None:
    skip_sleeps()
    try:
        exec(compile(Path(name).read_text("utf-8"), name, "exec"), {"__name__": "__main__"})
    except Exception as error:
        # The reader is shown the lesson's own lines, without this script's.
        traceback.print_exception(type(error), error, error.__traceback__ and error.__traceback__.tb_next)
        sys.exit(1)


if __name__ == "__main__":
    main(sys.argv[1])
