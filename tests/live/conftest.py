import pytest
from ddgs.http_client import HttpClient

from engine.live import search, settings
from engine.live.settings import Allowance
from tests.support.live_services import KEY, model, request_without_tls, results
from tests.support.loopback import serving


@pytest.fixture(autouse=True)
def fresh_limits(monkeypatch):
    monkeypatch.setattr(search, "GATE", search.SearchGate())
    monkeypatch.setattr(settings, "MODEL_RUNS", Allowance(3600))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.delenv("RESILIENCE_MODEL_OPTIONS", raising=False)
    monkeypatch.delenv("RESILIENCE_LIVE_SECONDS", raising=False)
    monkeypatch.delenv("RESILIENCE_LIVE_RUNS_PER_HOUR", raising=False)


@pytest.fixture
def web(monkeypatch):
    with serving(results()) as server:
        monkeypatch.setenv("DDGS_PROXY", server.url)
        monkeypatch.setattr(HttpClient, "request", request_without_tls)
        yield server


@pytest.fixture
def llm(monkeypatch):
    with serving(model()) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("RESILIENCE_MODEL", "test-model")
        yield server
