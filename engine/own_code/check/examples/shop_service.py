"""A pretend shop for the example agents to call. It listens on this computer only, so they need no network."""

import json
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler
from socketserver import TCPServer
from typing import Any

REPLIES = {
    "/order": {"item": "Fit 5", "won": 159000},
    "/parcel": {"city": "Daejeon", "days": 2},
    "/refund": {"accepted": True},
}


class Shop(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response_only(200)
        self.end_headers()
        self.wfile.write(json.dumps(REPLIES[self.path]).encode())

    do_POST = do_GET


# Not HTTPServer, which looks up this computer's full name. That can take half a minute on macOS.
server = TCPServer(("127.0.0.1", 0), Shop)
threading.Thread(target=server.serve_forever, daemon=True).start()


def ask_shop(path: str, *, method: str = "GET", timeout: float | None = None, key: str | None = None) -> Any:
    headers = {"Idempotency-Key": key} if key else {}
    url = f"http://127.0.0.1:{server.server_address[1]}{path}"
    request = urllib.request.Request(url, headers=headers, method=method)
    without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with without_proxy.open(request, timeout=timeout) as reply:
        return json.load(reply)
