"""The errors of a model's server, as a run shows them. None holds the server's words, which may echo a key."""

import json
import re
from collections.abc import Mapping

from ..resilience import Diagnosis, Kind, QuotaError, RateLimitError, diagnose, diagnose_reply, kind_of, names_bad_key
from ..text import Message, say

_ERRORS: dict[Kind, type[Exception]] = {
    "connection": ConnectionError,
    "timeout": TimeoutError,
    "rate_limit": RateLimitError,
    "quota": QuotaError,
}
_STATUS_OF: dict[Kind, int] = {"timeout": 504, "rate_limit": 429, "quota": 402, "refusal": 400, "bug": 400}


class ModelError(Exception):
    """A failure that waiting cannot cure. `why` is for the asker."""

    def __init__(self, why: Message) -> None:
        super().__init__(why.key)
        self.why = why


class AuthenticationError(ModelError):
    """The server does not accept the key."""


class AddressError(ModelError):
    """The server's host does not exist, or its certificate is not trusted."""


class RequestError(ModelError):
    """The server does not accept the request, or does not know the model."""


class CutOffError(ModelError):
    """The server ended the reply early, so "costs 15" may be the start of "costs 159,000"."""


class ModelRefusalError(ModelError):
    """The model declined to answer. It would decline again."""

    def __init__(self) -> None:
        super().__init__(say("live.model.declined"))


class UnreadableReplyError(ModelError):
    """What came back is no chat completion, or has nothing in it."""

    def __init__(self) -> None:
        super().__init__(say("live.model.unreadable"))


class RefusalError(Exception):
    """The server's own error, as it came. `Chat` turns it into one that is safe to show."""

    def __init__(self, status: int, body: str) -> None:
        super().__init__(status)
        self.status, self.body = status, body

    @classmethod
    def inside_reply(cls, error: object) -> "RefusalError":
        """An error sent with a 200. Where it names no status and no known cause, the model's provider broke off."""
        body, fields = json.dumps(error), error if isinstance(error, dict) else {"message": error}
        codes = [str(fields[name]) for name in ("code", "status", "type") if name in fields]
        if status := next((code for code in codes if re.fullmatch("[45][0-9]{2}", code)), None):
            return cls(int(status), body)
        kind = "refusal" if names_bad_key(body) else kind_of(" ".join(codes), str(fields.get("message")))
        return cls(_STATUS_OF.get(kind, 502), body)


def error_for_refusal(refusal: RefusalError, headers: Mapping[str, str], *, offered_tools: bool) -> Exception:
    diagnosis = diagnose_reply(refusal.status, headers, refusal.body, idempotent=True)
    if diagnosis.kind in _ERRORS:
        return _of_known_kind(diagnosis)
    if refusal.status in (401, 403) or names_bad_key(refusal.body):
        return AuthenticationError(say("live.model.key_refused"))
    if refusal.status == 404:
        return RequestError(say("live.model.not_found"))
    return RequestError(say("live.model.bad_request" if offered_tools else "live.model.bad_plain_request"))


def error_for_no_reply(error: Exception) -> Exception:
    """For whatever the client raised when no whole reply came."""
    diagnosis = diagnose(error)
    if diagnosis.detail in ("unknown_host", "bad_certificate"):
        return AddressError(say(f"live.model.{diagnosis.detail}"))
    return TimeoutError() if diagnosis.kind == "timeout" else ConnectionError()


def explained(error: Exception) -> Message:
    if isinstance(why := vars(error).get("why"), Message):
        return why
    kind = diagnose(error).kind
    return say(f"live.model.{kind if kind in _ERRORS else 'connection'}")


def _of_known_kind(diagnosis: Diagnosis) -> Exception:
    error = _ERRORS[diagnosis.kind]()
    # A 503 may name a wait too, and the retry loop reads it from any error.
    vars(error)["retry_after"] = diagnosis.retry_after
    if diagnosis.kind == "connection":
        vars(error)["why"] = say("live.model.server_error")
    return error
