"""A small HTTP server on loopback, whose every reply a test decides."""

import contextlib
import json
import threading
from dataclasses import dataclass, field
from http.client import HTTPMessage
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG = object()
RESET = object()


@dataclass
class Request:
    url: str
    headers: HTTPMessage
    body: str

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Response:
    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        request = Request(self.path, self.headers, body)
        self.server.requests.append(request)
        response = self.server.reply(request)
        with contextlib.suppress(ConnectionError):
            if response is HANG:
                # Returns when the client hangs up.
                self.rfile.read()
            elif response is not RESET:
                self.send(response)

    do_POST = do_PUT = do_GET

    def send(self, response):
        body = response.body if isinstance(response.body, str | bytes) else json.dumps(response.body)
        payload = body if isinstance(body, bytes) else body.encode()
        self.send_response_only(response.status)
        usual = {"Content-Type": "application/json; charset=utf-8", "Content-Length": len(payload)}
        for name, value in (usual | response.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128


@contextlib.contextmanager
def serving(reply):
    """`reply(request)` gives a Response, HANG or RESET. A test may replace `server.reply` at any time."""
    with Server(("127.0.0.1", 0), Handler) as server:
        server.reply, server.requests, server.url = reply, [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
