"""Whether a request is a model's: it has a known provider's path, and the body that the provider expects there.

Neither is enough alone. A broadcast has `messages`, and a help desk has a `/chat`.
"""

import json
import re
from typing import Any
from urllib.parse import unquote, urlsplit

from .worker.messages import Request

# How a path ends, and the fields at the top of its body. Any one of the sets will do.
_FORMS: dict[str, tuple[set[str], ...]] = {
    # OpenAI, and all that copy it. At Azure the path names the model, as a deployment.
    r"/chat/completions": ({"model", "messages"},),
    r"/completions": ({"model", "prompt"},),
    r"/(?:responses|embeddings|moderations)": ({"model", "input"},),
    r"/deployments/[^/]+/(?:chat/completions|completions|embeddings)": ({"messages"}, {"prompt"}, {"input"}),
    # Anthropic.
    r"/v1/messages": ({"model", "messages", "max_tokens"},),
    r"/v1/messages/count_tokens": ({"model", "messages"},),
    # Google.
    r"/(?:models|tunedModels|endpoints)/[^/]+:(?:generateContent|streamGenerateContent|countTokens)": ({"contents"},),
    r"/models/[^/]+:(?:embedContent|batchEmbedContents|predict)": ({"content"}, {"requests"}, {"instances"}),
    r"/models/[^/]+:(?:rawPredict|streamRawPredict)": ({"messages"},),
    # Bedrock, where a model's id may hold a slash.
    r"/model/.+/(?:invoke|invoke-with-response-stream|converse|converse-stream)": (
        {"messages"},
        {"prompt"},
        {"inputText"},
        {"texts"},
    ),
    # Cohere.
    r"/v[12]/chat": ({"model", "messages"}, {"model", "message"}),
    r"/v[12]/embed": ({"model", "texts"}, {"model", "inputs"}, {"model", "images"}),
    r"/v[12]/rerank": ({"model", "query", "documents"},),
    # Ollama.
    r"/api/chat": ({"model", "messages"},),
    r"/api/(?:generate|embeddings)": ({"model", "prompt"},),
    r"/api/embed": ({"model", "input"},),
}


def is_model_request(request: Request) -> bool:
    if (request.client, request.method) != ("http", "POST"):
        return False
    path = unquote(urlsplit(request.url).path).rstrip("/")
    forms = [fields for ending, choices in _FORMS.items() if re.search(ending + "$", path) for fields in choices]
    return bool(forms) and any(fields <= _body(request).keys() for fields in forms)


def _body(request: Request) -> dict[str, Any]:
    try:
        body = json.loads(request.body.encode("latin-1"))
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}
