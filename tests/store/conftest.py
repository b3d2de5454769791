import os
import subprocess
import sys
from pathlib import Path

import pytest

from engine.agent import run
from engine.scenario import make_scenario
from engine.store.runs import Store

ROOT = Path(__file__).parents[2]


class Clock:
    now = 1_800_000_000.0

    def __call__(self):
        return self.now

    def pass_days(self, days):
        self.now += days * 86_400


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("RESILIENCE_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.delenv("RESILIENCE_STORE", raising=False)
    (tmp_path / "data").mkdir()
    return tmp_path / "data"


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def store(folder, clock):
    return Store(folder, clock=clock)


@pytest.fixture
def keep(store):
    """Runs a scenario, stores it, and gives the trace."""

    def keep(visit="ann", **settings):
        trace = run(make_scenario(settings), listener=None)
        assert store.keep(trace, visit=visit, source="playground")
        return trace

    return keep


@pytest.fixture
def python(folder):
    """Starts Python in the checkout, with this test's data folder."""
    started = []

    def start(*arguments):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.PIPE, "encoding": "utf-8"}
        started.append(subprocess.Popen([sys.executable, *map(str, arguments)], cwd=ROOT, env=os.environ, **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()
