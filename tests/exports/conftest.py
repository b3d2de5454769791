"""A loopback service that fails as told, and a clock that only sleeping moves."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Handler(BaseHTTPRequestHandler):
    # A short body arrives with its headers. aiohttp raises without waiting for one that comes later.
    wbufsize = -1

    def do_GET(self):
        server = self.server
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = server.replies[min(server.requests, len(server.replies) - 1)]
        server.requests += 1
        if reply == "hang":
            server.closing.wait()
        if reply in ("hang", "drop"):
            return
        status, headers, body = reply if isinstance(reply, tuple) else (reply, {}, b"")
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *args):
        pass


@pytest.fixture
def service(monkeypatch):
    """Set `replies` to statuses, (status, headers, body), "drop" or "hang". The last one repeats."""
    monkeypatch.setenv("no_proxy", "*")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.replies, server.requests, server.closing = [503], 0, threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def waits(monkeypatch):
    """The sleeps of the test's own thread, which take no time but move `time.monotonic`."""
    slept, real_sleep, real_clock, thread = [], time.sleep, time.monotonic, threading.current_thread()

    def sleep(seconds):
        if threading.current_thread() is not thread:
            real_sleep(seconds)
        elif seconds:
            slept.append(seconds)

    monkeypatch.setattr(time, "sleep", sleep)
    monkeypatch.setattr(time, "monotonic", lambda: real_clock() + sum(slept))
    return slept
