"""Judges a try on the same many seeds for everybody, and holds a challenge to its three proofs."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean

from ..agent import Agent, wrote_twice
from ..inputs import InputError
from ..scenario import Scenario
from ..simulation import Progress, is_tool_attempt, run_seeds, unwatched
from ..storm import PAGE_ATTEMPTS, Overload, WorkLimit, history_to_draw, outcome_of
from ..text import Message, say
from .challenge import Challenge, Goal, Measured, Picks

Measurer = Callable[[int], Measured]


def _agent_measurer(scenario: Scenario) -> Measurer:
    agent = Agent(scenario)

    def measure(seed: int) -> Measured:
        trace = agent.run(seed)
        is_complete, seconds = trace.outcome == "complete", round(trace.duration, 6)
        return {
            "confirmed": is_complete,
            "confirmed_within": seconds if is_complete else float("inf"),
            "nothing_missing": bool(trace.items) and all(item.status in ("confirmed", "stale") for item in trace.items),
            "honest": not (trace.answer and trace.answer.misleads),
            "no_crash": trace.outcome != "crashed",
            "written_once": not wrote_twice(trace),
            "calls": sum(map(is_tool_attempt, trace.rows)),
            "seconds": seconds,
        }

    return measure


def _storm_measurer(storm: Overload, progress: Callable[[float], object]) -> Measurer:
    """All the runs together get the work that the Storm page allows one."""
    work_limit = WorkLimit(PAGE_ATTEMPTS, progress)

    def measure(seed: int) -> Measured:
        seeded = storm.model_copy(update={"seed": seed})
        history = history_to_draw(seeded, work_limit)
        status = outcome_of(seeded, history).status
        return {
            "recovers": status in ("steady", "recovered"),
            "stays_down": status == "not_recovered",
            # A call that is still waiting counts as lost, or a long timeout would hide it.
            "lost": 1 - history.succeeded / history.calls if history.calls else 0,
            "load": history.load or 0,
        }

    return measure


# Most tries miss, and by far. They are stopped once that is certain, but not before this share of the runs.
LEAST_SHARE_OF_RUNS = 0.1
LEAST_RUNS = 3


@dataclass(frozen=True)
class Score:
    """`hits` is the runs that met the goal. It is `open` if it was on course when the try was stopped."""

    goal: Goal
    hits: int
    missed: bool
    open: bool


@dataclass(frozen=True)
class Judgement:
    """A miss has the seed of a run that shows it, and the goal that this run fails."""

    runs: int
    scores: tuple[Score, ...]
    cost: Message
    shown_goal: Goal | None = None
    shown_seed: int | None = None

    @property
    def passed(self) -> bool:
        return not any(score.missed for score in self.scores)


def judge(challenge: Challenge, picks: Picks, progress: Progress = unwatched, *, other_luck: bool = False) -> Judgement:
    """Raises InputError if these picks cannot be run together."""
    set_up, goals, total = challenge.set_up(picks), challenge.file.goals, challenge.runs
    measure = _storm_measurer(set_up, progress) if isinstance(set_up, Overload) else _agent_measurer(set_up)
    runs: dict[int, Measured] = {}
    misses: dict[Goal, list[int]] = {goal: [] for goal in goals}
    for seed in run_seeds(set_up.seed + other_luck, total):
        runs[seed] = measure(seed)
        for goal, seeds in misses.items():
            seeds += [] if goal.met_by(runs[seed]) else [seed]
        missed = [goal for goal in goals if len(misses[goal]) > goal.misses_allowed(total)]
        # A goal that is falling short is followed until it is decided, so that the verdict can name it.
        behind = [goal for goal in goals if len(misses[goal]) > goal.misses_allowed(len(runs))]
        if missed and behind == missed and len(runs) >= max(LEAST_RUNS, LEAST_SHARE_OF_RUNS * total):
            break
        progress(len(runs) / total)
    scores = tuple(
        Score(goal, len(runs) - len(misses[goal]), goal in missed, goal not in missed and len(runs) < total)
        for goal in goals
    )
    cost = _cost(list(runs.values()), is_storm=challenge.is_storm)
    return Judgement(len(runs), scores, cost, *((missed[0], misses[missed[0]][0]) if missed else ()))


def _cost(runs: list[Measured], *, is_storm: bool) -> Message:
    if is_storm:
        load, lost = fmean(run["load"] for run in runs), fmean(run["lost"] for run in runs)
        return say("challenges.cost.storm", load=load, lost=lost)
    calls, seconds = [run["calls"] for run in runs], [run["seconds"] for run in runs]
    return say(
        "challenges.cost.agent", calls=fmean(calls), most_calls=max(calls), seconds=fmean(seconds), longest=max(seconds)
    )


def flaws(challenge: Challenge) -> list[Message]:
    """It must start unsolved, have a solution that needs no luck, and not give way to turning everything up."""
    try:
        proofs = {
            "starts_solved": judge(challenge, challenge.start).passed,
            "turned_up": judge(challenge, challenge.turned_up).passed,
        }
        found = [say(f"challenges.flaw.{name}") for name, is_flawed in proofs.items() if is_flawed]
        for name, other_luck in (("unsolved", False), ("lucky", True)):
            if goal := judge(challenge, challenge.solution, other_luck=other_luck).shown_goal:
                return [*found, say(f"challenges.flaw.{name}", goal=goal.text)]
    except InputError as error:
        return [error.message]
    return found
