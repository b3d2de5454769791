"""What a request to a model is, and when two of them ask the same.

It has a known provider's path, and the body that the provider expects there. Neither is enough alone: a broadcast has
`messages`, and a help desk has a `/chat`.
"""

import functools
import json
import re
from datetime import date, timedelta
from typing import Any, Literal
from urllib.parse import unquote, urlsplit

from .traffic import identity
from .worker.messages import Request

# The name of the model's row, and of its table in a scenario.
MODEL = "model"

Provider = Literal["openai", "anthropic", "google", "bedrock", "cohere", "ollama"]

# How a path ends, and the fields at the top of its body. Any one of the sets will do.
_FORMS: dict[Provider, dict[str, tuple[set[str], ...]]] = {
    # And all that copy it. At Azure the path names the model, as a deployment.
    "openai": {
        r"/chat/completions": ({"model", "messages"},),
        r"/completions": ({"model", "prompt"},),
        r"/(?:responses|embeddings|moderations)": ({"model", "input"},),
        r"/deployments/[^/]+/(?:chat/completions|completions|embeddings)": ({"messages"}, {"prompt"}, {"input"}),
    },
    "anthropic": {
        r"/v1/messages": ({"model", "messages", "max_tokens"},),
        r"/v1/messages/count_tokens": ({"model", "messages"},),
        r"/models/[^/]+:(?:rawPredict|streamRawPredict)": ({"messages"},),
    },
    "google": {
        r"/(?:models|tunedModels|endpoints)/[^/]+:(?:generateContent|streamGenerateContent|countTokens)": (
            {"contents"},
        ),
        r"/models/[^/]+:(?:embedContent|batchEmbedContents|predict)": ({"content"}, {"requests"}, {"instances"}),
    },
    # A model's id may hold a slash.
    "bedrock": {
        r"/model/.+/(?:invoke|invoke-with-response-stream|converse|converse-stream)": (
            {"messages"},
            {"prompt"},
            {"inputText"},
            {"texts"},
        ),
    },
    "cohere": {
        r"/v[12]/chat": ({"model", "messages"}, {"model", "message"}),
        r"/v[12]/embed": ({"model", "texts"}, {"model", "inputs"}, {"model", "images"}),
        r"/v[12]/rerank": ({"model", "query", "documents"},),
    },
    "ollama": {
        r"/api/chat": ({"model", "messages"},),
        r"/api/(?:generate|embeddings)": ({"model", "prompt"},),
        r"/api/embed": ({"model", "input"},),
    },
}
_CONVERSATION = ("messages", "contents", "input")
# What changes from run to run by our own doing: an object's address in an error's text, and the virtual clock.
_OUR_OWN = r"0x[0-9a-f]{6,}|[A-Z][a-z]{2}, \d\d [A-Z][a-z]{2} \d{4} #|(?<![\d:])\d\d?:\d\d(?![\d:])"


def provider_of(request: Request) -> Provider | None:
    if (request.client, request.method) != ("http", "POST"):
        return None
    path = path_of(request)
    for provider, paths in _FORMS.items():
        forms = [fields for ending, choices in paths.items() if re.search(ending + "$", path) for fields in choices]
        if any(fields <= body_of(request).keys() for fields in forms):
            return provider
    return None


def is_model_request(request: Request) -> bool:
    return provider_of(request) is not None


def is_streamed(request: Request) -> bool:
    """In events of text. Bedrock's binary frames are not, nor is Google's one long list."""
    provider = provider_of(request)
    if provider == "google":
        return "alt=sse" in request.url
    streams_by_default = provider == "ollama" and "embed" not in path_of(request)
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


def path_of(request: Request) -> str:
    return unquote(urlsplit(request.url).path).rstrip("/")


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
