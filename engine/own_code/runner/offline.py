"""The replies that `--offline` makes up: a model's, a search's, that of a page which the search found, and a write's.

They hold no figure and no word of failure, so that they cannot decide a rule about the answer.
"""

import json

from .from_schema import MADE_UP_HOST
from .model_replies import json_reply
from .models import body_of, is_model_request
from .scripted_model import scripted_reply
from .traffic import destination
from .worker import values
from .worker.messages import Reply, Request

_TEXT = "This text was made up for an offline check."
_DONE = {"ok": True, "success": True, "id": "made-up", "status": "ok", "message": "Done."}


def made_up_reply(request: Request) -> Reply:
    if is_model_request(request):
        return scripted_reply(request)
    if request.client == "ddgs":
        return values.recorded(_search_results(request)) or Reply()
    if request.client == "mcp":
        return json_reply({"content": [{"type": "text", "text": "Done."}], "structuredContent": {"result": "Done."}})
    if destination(request)[0] == MADE_UP_HOST:
        page = f"<html><head><title>Made up</title></head><body><p>{_TEXT}</p></body></html>"
        return Reply(200, page, [("Content-Type", "text/html; charset=utf-8")])
    # Many services give back what they were sent.
    return json_reply(_DONE | body_of(request))


def _search_results(request: Request) -> object:
    """With the fields of every kind of search: text, news, images, videos and books."""
    args, kwargs = json.loads(request.body)
    query = next(iter([*args, *(kwargs[name] for name in ("query", "keywords", "url") if name in kwargs)]), "")
    if request.url.endswith("/extract"):
        return {"url": query, "content": _TEXT}
    results = []
    for name in ("first", "second", "third")[: kwargs.get("max_results")]:
        result = dict.fromkeys(("href", "url", "image", "thumbnail", "content"), f"https://{MADE_UP_HOST}/{name}")
        result |= dict.fromkeys(("source", "publisher", "author", "date"), "made up")
        result |= dict.fromkeys(("body", "description", "info"), _TEXT) | {"title": f"The {name} result for {query}"}
        is_text = request.url.endswith("/text")
        results.append({field: result[field] for field in ("title", "href", "body")} if is_text else result)
    return results
