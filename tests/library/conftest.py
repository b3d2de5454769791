import asyncio
import socket
import time

import pytest

from tests.support.loopback import Response, serving


@pytest.fixture(autouse=True)
def waits(tmp_path, monkeypatch):
    """The waits between attempts, which take no time."""
    slept, real_sleep = [], asyncio.sleep

    async def sleep(seconds):
        slept.extend([seconds] if seconds else [])
        await real_sleep(0)

    monkeypatch.setenv("RESILIENCE_DATA_DIR", str(tmp_path))
    monkeypatch.setattr(time, "sleep", slept.append)
    monkeypatch.setattr(asyncio, "sleep", sleep)
    return slept


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with serving(lambda _: Response()) as server:
        yield server


@pytest.fixture
def closed_port(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{closed.getsockname()[1]}/"
