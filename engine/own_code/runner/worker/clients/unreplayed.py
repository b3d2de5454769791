"""Clients that can be neither failed nor replayed. Most open their sockets in C or Rust, so they ask the gate here."""

from typing import Any

from ..guard import HeldBackError, require
from ..messages import Request
from ..patching import Function, Installers, patch

_VERBS = ("get", "head", "options", "delete", "post", "put", "patch")
_CALL_KINDS = ("unary_unary", "unary_stream", "stream_unary", "stream_stream")
# libcurl's options go by number. Each of the four kinds of body makes a POST, and a WebSocket only connects.
_CURL_TEXTS = {10002: "url", 10036: "custom"}
_CURL_METHODS = {80: "GET", 46: "PUT", 54: "PUT"} | dict.fromkeys((47, 10015, 10024, 10165, 10269), "POST")
_CURL_CONNECT_ONLY = 141


def _require_http(method: object, url: object) -> None:
    require(Request("http", str(method).upper(), str(url)))


def _guard_primp(primp: Any) -> None:
    def guard(owner: Any, name: str) -> None:
        @patch(owner, name)
        def send(original: Function, *args: Any, **kwargs: Any) -> Any:
            given = list(args[1:] if isinstance(owner, type) else args)
            method = (kwargs.get("method") or given.pop(0)) if name == "request" else name
            url = str(kwargs.get("url") or given[0])
            base = getattr(args[0], "base_url", None) if isinstance(owner, type) else None
            _require_http(method, url if "://" in url else f"{base}/{url.lstrip('/')}")
            return original(*args, **kwargs)

    # Version 0 builds its other methods on `request`, in Python.
    is_old = hasattr(primp, "RClient")
    for owner in (primp.Client,) if is_old else (primp, primp.Client, primp.AsyncClient):
        for name in ("request",) if is_old else ("request", *_VERBS):
            guard(owner, name)


def _note_curl_option(handle: Any, option: int, value: Any) -> None:
    chosen = vars(handle).setdefault("_checked", {})
    if option in _CURL_TEXTS:
        chosen[_CURL_TEXTS[option]] = value.decode("latin-1") if isinstance(value, bytes) else value
    elif option in _CURL_METHODS and value != 0:
        chosen["method"] = _CURL_METHODS[option]
    elif option == _CURL_CONNECT_ONLY:
        chosen["socket"] = "CONNECT" if value else None


def _require_curl(handle: Any) -> None:
    chosen = vars(handle).get("_checked", {})
    _require_http(chosen.get("socket") or chosen.get("custom") or chosen.get("method", "GET"), chosen.get("url", ""))


def _guard_curl_cffi(curl_cffi: Any) -> None:
    @patch(curl_cffi.Curl, "setopt")
    def setopt(original: Function, handle: Any, option: int, value: Any) -> Any:
        _note_curl_option(handle, option, value)
        return original(handle, option, value)

    @patch(curl_cffi.Curl, "reset")
    def reset(original: Function, handle: Any) -> Any:
        vars(handle).pop("_checked", None)
        return original(handle)

    @patch(curl_cffi.Curl, "perform")
    def perform(original: Function, handle: Any, *args: Any, **kwargs: Any) -> Any:
        _require_curl(handle)
        return original(handle, *args, **kwargs)

    @patch(curl_cffi.AsyncCurl, "add_handle")
    def add_handle(original: Function, multi: Any, handle: Any) -> Any:
        _require_curl(handle)
        return original(multi, handle)


def _guard_pycurl(pycurl: Any) -> None:
    """Its classes are written in C and cannot be changed, so they are replaced with subclasses."""
    pycurl.Curl = type("Curl", (pycurl.Curl,), {})
    pycurl.CurlMulti = type("CurlMulti", (pycurl.CurlMulti,), {})

    @patch(pycurl.Curl, "setopt")
    def setopt(original: Function, handle: Any, option: int, value: Any, **kwargs: Any) -> Any:
        _note_curl_option(handle, option, value)
        return original(handle, option, value, **kwargs)

    def perform(original: Function, *handles: Any) -> Any:
        _require_curl(handles[-1])
        return original(*handles)

    for name in ("perform", "perform_rb", "perform_rs"):
        patch(pycurl.Curl, name)(perform)
    patch(pycurl.CurlMulti, "add_handle")(perform)


def _guard_grpc(module: Any) -> None:
    """Both kinds of channel hand out an object for each remote method, which is then called."""

    @patch(module.Channel, "__init__")
    def remember_target(original: Function, channel: Any, target: str, *args: Any, **kwargs: Any) -> None:
        vars(channel)["_checked_target"] = target.rpartition("/")[2]
        original(channel, target, *args, **kwargs)

    def hand_out(original: Function, channel: Any, *args: Any, **kwargs: Any) -> Any:
        return _RemoteMethod(original(channel, *args, **kwargs), channel._checked_target)

    for name in _CALL_KINDS:
        patch(module.Channel, name)(hand_out)


class _RemoteMethod:
    def __init__(self, method: Any, target: str) -> None:
        self._method, self._target = method, target

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """Google's clients look at it to tell a stream from a single reply."""
        return type(self._method)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        require(Request("socket", "", f"//{self._target}"))
        return self._method(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._method, name)
        return _RemoteMethod(found, self._target) if name in ("with_call", "future") else found


def _pretend_to_mail(smtplib: Any) -> None:
    """Mail that is held back seems to have gone, so that an alert about a fault does not change how the run ends."""

    @patch(smtplib.SMTP, "connect")
    def connect(original: Function, server: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            return original(server, *args, **kwargs)
        except HeldBackError:
            commands = ("ehlo", "helo", "starttls", "login", "noop", "quit")
            vars(server).update(dict.fromkeys(commands, lambda *_, **__: (250, b"OK")))
            vars(server).update(dict.fromkeys(("sendmail", "send_message"), lambda *_, **__: {}))
            vars(server)["docmd"] = lambda *_: (221, b"Bye")
            return 220, b"OK"


INSTALLERS: Installers = {
    "primp": _guard_primp,
    "curl_cffi": _guard_curl_cffi,
    "pycurl": _guard_pycurl,
    "grpc._channel": _guard_grpc,
    "grpc.aio._channel": _guard_grpc,
    "smtplib": _pretend_to_mail,
}
