"""What a request to a model is. It changes nothing, so `safe_call` may repeat it and `check` lets it out.

It has a known provider's path, and the body that the provider expects there. Neither is enough alone: a broadcast has
`messages`, and a help desk has a `/chat`.
"""

import re
from collections.abc import Iterator
from typing import Literal
from urllib.parse import unquote, urlsplit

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
# Nothing but a model has these.
_UNMISTAKABLE = re.compile(r"(?:/chat/completions|:(?:streamG|g)enerateContent|:(?:batchE|e)mbedContents?)$")


def is_a_models_address(url: str, *, by_its_client: bool) -> bool:
    """For an error, which seldom keeps the body. Twilio's /Messages sends a text, so a model's own client vouches."""
    path = path_of(url)
    return any(forms_at(path)) and (by_its_client or bool(_UNMISTAKABLE.search(path)))


def path_of(url: str) -> str:
    return unquote(urlsplit(url).path).rstrip("/")


def forms_at(path: str) -> Iterator[tuple[Provider, set[str]]]:
    """Each provider that takes a POST there, with the fields that it expects at the top of the body."""
    for provider, paths in _FORMS.items():
        for ending, choices in paths.items():
            if re.search(ending + "$", path):
                yield from ((provider, fields) for fields in choices)
