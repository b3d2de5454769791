import compileall
from pathlib import Path

import pytest


def pytest_sessionstart(session):
    """Where Python is told to write no bytecode, each process that a test starts would compile the engine anew."""
    if not hasattr(session.config, "workerinput"):
        compileall.compile_dir(Path(__file__).parents[1] / "engine", quiet=2)


def pytest_collection_modifyitems(items):
    """Browser tests come last: once Playwright is up, its event loop keeps other tests from starting theirs."""
    items.sort(key=lambda item: item.path.parent.name == "browser")


@pytest.fixture(autouse=True)
def _keep_to_this_machine(tmp_path, monkeypatch):
    """No test writes to the user's data folder, finds their model, or searches the web."""
    monkeypatch.setenv("RESILIENCE_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("DDGS_PROXY", "http://127.0.0.1:1")
    for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY", "RESILIENCE_MODEL"):
        monkeypatch.delenv(name, raising=False)
