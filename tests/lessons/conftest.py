from pathlib import Path

import pytest


@pytest.fixture
def sample():
    """The text of a teacher's lesson that is sound."""
    return (Path(__file__).parent / "fixtures" / "version-1.toml").read_text("utf-8")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The teacher's own folder, empty."""
    own = tmp_path / "my lessons"
    own.mkdir()
    monkeypatch.setenv("RESILIENCE_LESSONS_DIR", str(own))
    return own
