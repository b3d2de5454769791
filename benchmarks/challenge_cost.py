"""The CPU that a class's tries at each challenge take, against running every try on all its seeds."""

import random
import sys
import time
from statistics import median

from engine.lessons import Challenge, Picks, course, judge

from .measure import verdict

STUDENTS, TRIES = 30, 5


def cpu_seconds(challenge: Challenge, picks: Picks) -> float:
    started = time.process_time()
    judge(challenge, picks)
    return time.process_time() - started


def main() -> bool:
    shares, chance = [], random.Random(0)
    for challenge in course().challenges.values():
        sizes = [len(control.values) for control in challenge.file.controls]
        # As on the page, the same picks are judged once.
        different = {tuple(map(chance.randrange, sizes)) for _ in range(STUDENTS * TRIES)}
        each, whole = [cpu_seconds(challenge, picks) for picks in different], cpu_seconds(challenge, challenge.solution)
        shares.append(sum(each) / (STUDENTS * TRIES * whole))
        print(f"{challenge.id}: median {median(each):.3f} s, a pass {whole:.3f} s, the class {sum(each):.1f} s")
    return verdict("largest share of the CPU of judging every try in full", max(shares), at_most=0.25)


if __name__ == "__main__":
    sys.exit(not main())
