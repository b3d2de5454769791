"""Short ways to write the scenarios, runs and stand-in models that tests need."""

import random
from typing import get_args

from engine.agent import Agent, FinalWord, run
from engine.resilience import Failure, Jitter, ScriptEntry
from engine.scenario import TEAMS, Defences, RetrySettings, make_scenario
from engine.stories import story_of
from engine.text import literal, render
from engine.views import answer_text, revelations

DEFENCES = tuple(Defences.model_fields)
TOOLS = {tool for team in TEAMS.values() for tools in team.values() for tool in tools}
WORKERS = {worker for team in TEAMS.values() for worker in team}
# With these, a tool's first attempt starts at 0.
NO_THINKING = {"planner": {"latency": 0}, "market_researcher": {"latency": 0}}


def scenario(off=(), **settings):
    """Each keyword goes where a file would have it: a built-in tool or worker, a retry key, or the top."""
    data = {"tools": {}, "workers": {}, "retry": {}, "defences": dict.fromkeys(off, False)}
    tables = {"tools": TOOLS, "workers": WORKERS, "retry": RetrySettings.model_fields}
    for key, value in settings.items():
        table = next((data[name] for name, keys in tables.items() if key in keys), data)
        table[key] = value
    return make_scenario(data)


def always(failure, **more):
    return {"failure_probability": 1, "failure": failure, **more}


def script(*entries, **more):
    return {"script": list(entries), **more}


def column(trace, target, field):
    return [getattr(row, field) for row in trace.rows_for(target)]


def verdict(trace, item_id):
    return trace.item(item_id).status, trace.item(item_id).reason


def ids(entries):
    return [entry.id for entry in entries]


def answer(trace):
    return answer_text(trace.answer, trace.scenario.language)


def revealed(trace):
    return "\n".join(render(message, "en") for message in revelations(trace))


def ask(question, story="shop", **settings):
    return run(scenario(story=story, question=question, **settings))


class FakeModel:
    """Gives every worker in `plan` the same `moves`, one a turn, and then reports `report`."""

    live = False

    def __init__(self, plan, *moves, report="Done.", prose=None):
        self._plan, self._moves, self._report, self._prose = plan, moves, report, prose
        self.heard = []

    async def plan(self, recorder, row):
        return dict.fromkeys(self._plan, literal("Look it up."))

    async def next_move(self, brief, turns, recorder, row):
        self.heard = [render(observation.sentence, "en") for turn in turns for observation in turn]
        return self._moves[len(turns)] if len(turns) < len(self._moves) else FinalWord(literal(self._report))

    async def write(self, reports, recorder, row):
        return self._prose

    def run(self, **settings):
        return Agent(scenario(**settings), model=self).run()


def random_scenario(seed, *, defences_on=False):
    """Any story with any faults. Times are round, so that timeouts, deadlines and outages often tie."""
    chance = random.Random(seed)
    story = chance.choice([*TEAMS, "custom"])
    data = {"story": story, "seed": seed, "language": chance.choice(["en", "ko"]), "retry": random_retry(chance)}
    data |= {"parallel": chance.random() < 0.7, "max_steps": chance.choice([1, 2, 5])}
    if story == "custom":
        names = chance.sample(["api", "결제", "search_web", "planner", "two words"], chance.randint(1, 4))
        own = {name: {"worker": chance.choice([None, "clerk"]), "writes": chance.random() < 0.5} for name in names}
    else:
        own = {tool: {} for tools in TEAMS[story].values() for tool in tools}
    data["tools"] = {name: keys | random_faults(chance) for name, keys in own.items()}
    data["workers"] = {worker: random_role(chance) for worker in make_scenario(data).team}
    data |= {"planner": random_role(chance), "synthesizer": random_role(chance)}
    data["defences"] = {defence: defences_on or chance.random() < 0.7 for defence in DEFENCES}
    return make_scenario(data)


def with_fallbacks(plain):
    """The same scenario, with backups and saved copies for most of its tools."""
    chance, tools = random.Random(plain.seed), story_of(plain).tools
    changes = {("tools", name, "backup"): random_faults(chance) for name in tools if chance.random() < 0.7}
    changes |= {
        ("tools", name, "saved_copy"): {"fact": chance.choice([None, "41 in stock.", "Some."])}
        for name, tool in tools.items()
        if not tool.writes and chance.random() < 0.7
    }
    return plain.changed(changes)


def random_retry(chance):
    choices = {
        "attempts": [1, 2, 3, 6],
        "base_delay": [0, 0.1, 0.5, 2],
        "multiplier": [1, 1.5, 10],
        "max_delay": [0, 0.4, 3],
        "jitter": get_args(Jitter),
        "timeout": [0.3, 0.8, 2],
        "deadline": [0.3, 1.1, 5],
    }
    return {key: chance.choice(values) for key, values in choices.items() if chance.random() < 0.4}


def random_faults(chance, never=()):
    entries = [entry for entry in get_args(ScriptEntry) if entry not in never]
    return {
        "failure_probability": chance.choice([0, 0.3, 0.7, 1]),
        "failure": chance.choice([failure for failure in get_args(Failure) if failure not in never]),
        "script": chance.choices(entries, k=chance.choice([0, 0, 1, 3])),
        "latency": chance.choice([0, 0.3, 0.5]),
        "latency_spread": chance.choice([0, 0, 1]),
        "outage": chance.choice([None, None, [1, 2.5]]),
        "retry_after": chance.choice([None, 1, 4]),
        "retry": random_retry(chance),
    }


def random_role(chance):
    return random_faults(chance, never=["empty"]) if chance.random() < 0.4 else {}
