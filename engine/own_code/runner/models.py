"""What a request to a model asks, and when two of them ask the same."""

import functools
import json
import re
from datetime import date, timedelta
from typing import Any

from ...resilience import Provider, forms_at, path_of
from .traffic import identity
from .worker.messages import Request

# The name of the model's row, and of its table in a scenario.
MODEL = "model"

_CONVERSATION = ("messages", "contents", "input")
# What changes from run to run by our own doing: an object's address in an error's text, and the virtual clock.
_OUR_OWN = r"0x[0-9a-f]{6,}|[A-Z][a-z]{2}, \d\d [A-Z][a-z]{2} \d{4} #|(?<![\d:])\d\d?:\d\d(?![\d:])"


def provider_of(request: Request) -> Provider | None:
    if (request.client, request.method) != ("http", "POST"):
        return None
    forms = forms_at(path_of(request.url))
    return next((provider for provider, fields in forms if fields <= body_of(request).keys()), None)


def is_model_request(request: Request) -> bool:
    return provider_of(request) is not None


def is_streamed(request: Request) -> bool:
    """In events of text. Bedrock's binary frames are not, nor is Google's one long list."""
    provider = provider_of(request)
    if provider == "google":
        return "alt=sse" in request.url
    streams_by_default = provider == "ollama" and "embed" not in path_of(request.url)
    return provider not in (None, "bedrock") and body_of(request).get("stream", streams_by_default) is True


def question_of(request: Request) -> str:
    """Equal for two requests that differ only in ids, times and today's date.

    An earlier response's id is kept, since it stands for a whole conversation that the provider holds.
    """
    days = "|".join(str(date.today() + timedelta(days)) for days in (-1, 0, 1))
    asked = re.sub(f"{_OUR_OWN}|{days}", "#", identity(request))
    return f"{asked} {body_of(request).get('previous_response_id')}"


def conversation_of(request: Request) -> str:
    """Equal for the turns of one conversation: its first message, and all that is no message, such as the tools."""
    body = body_of(request) | {"previous_response_id": ""}
    opening = {name: body[name][:1] for name in _CONVERSATION if isinstance(body.get(name), list)}
    return json.dumps([request.url, body | opening])


def body_of(request: Request) -> dict[str, Any]:
    """Not to be changed: a long conversation is parsed once, however often it is looked at."""
    return _parsed(request.body)


@functools.lru_cache(maxsize=4)
def _parsed(text: str) -> dict[str, Any]:
    try:
        body = json.loads(text.encode("latin-1"))
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}
