import pytest


@pytest.fixture(autouse=True)
def _keep_to_this_machine(tmp_path, monkeypatch):
    """No test writes to the user's data folder, finds their model, or searches the web."""
    monkeypatch.setenv("RESILIENCE_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("DDGS_PROXY", "http://127.0.0.1:1")
    for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY", "RESILIENCE_MODEL"):
        monkeypatch.delenv(name, raising=False)
