import subprocess
import sys

import pytest

from engine.cli import main
from tests.support.loopback import serving
from tests.support.own_agents import Agents, shop


@pytest.fixture
def agents(tmp_path, monkeypatch):
    with serving(shop) as server:
        monkeypatch.setenv("SHOP_URL", server.url)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))  # Or each new client reads all the certificates.
        monkeypatch.delenv("SSL_CERT_FILE", raising=False)
        yield Agents(tmp_path, server)


@pytest.fixture
def command(monkeypatch, capfd):
    """The command line in this process, which has already paid for the imports. The agent's worker is real."""

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["resilience-playground", *map(str, words)])
        with pytest.raises(SystemExit) as ended:
            main()
        return subprocess.CompletedProcess(sys.argv, ended.value.code, *capfd.readouterr())

    return run


@pytest.fixture(autouse=True)
def own_store(tmp_path, monkeypatch):
    monkeypatch.setenv("RESILIENCE_DATA_DIR", str(tmp_path))
