"""What a search service and a model server say, for the loopback server to say it."""

import json

from ddgs.http_client import HttpClient

from engine.scenario import TEAMS, make_scenario
from tests.support.loopback import Response

KEY = "plainwordsnobodywouldmask"
PAGES = [(f"Fit 5 at shop {number}", f"https://shop{number}.example/fit-5") for number in range(1, 7)]
GOOD_ARGUMENTS = {
    "get_product_info": {"name": "Fit 5"},
    "search_web": {"query": "Fit 5 price"},
    "search_docs": {"query": "Fit 5 battery"},
    "run_pandas": {"filters": [{"column": "product", "value": "Fit 5"}]},
    "request_leave": {"start": "2026-11-10", "days": 1},
}

_send = HttpClient.request


def request_without_tls(client, method, url, **options):
    """In place of ddgs's own, so that the loopback server, as DDGS_PROXY, can answer for every search service."""
    return _send(client, method, url.replace("https://", "http://", 1), **options)


def results(pages=PAGES):
    """DuckDuckGo has these pages, and the other services have none."""

    def reply(request):
        if "wikipedia" in request.url:
            return Response(["", [], [], []])
        if "grokipedia" in request.url:
            return Response({"results": []})
        hits = [
            f'<div class="result__body"><h2>{title}</h2><a href="{url}">Now 141,500 won.</a></div>'
            for title, url in (pages if "duckduckgo" in request.url else [])
        ]
        return Response(f"<html><body>{''.join(hits)}</body></html>")

    return reply


def says(content, calls=None):
    return Response({"choices": [{"message": {"role": "assistant", "content": content, "tool_calls": calls}}]})


def call(name, arguments, call_id="call_1"):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": text}}


def role_of(request):
    chat = request.json
    if "tools" in chat:
        return "worker"
    return "planner" if "JSON" in chat["messages"][0]["content"] else "synthesizer"


def model(**replies):
    """A model that does its job well, but for the roles named: each of those gives one reply, or has a function."""

    def reply(request):
        role, chat = role_of(request), request.json
        if role in replies:
            return replies[role](request) if callable(replies[role]) else replies[role]
        if role == "planner":
            lines = chat["messages"][0]["content"].splitlines()
            return says(json.dumps({line[2:].split(":")[0]: "Look it up." for line in lines if line[:2] == "- "}))
        if role == "synthesizer":
            return says("Here is what we found.")
        handed = handed_back(request)
        if len(handed) == len(chat["tools"]):
            return says(" ".join(handed))
        name = chat["tools"][len(handed)]["function"]["name"]
        return says(None, [call(name, GOOD_ARGUMENTS.get(name, {}))])

    return reply


def once(response):
    """A worker that makes one move, and reports when it has heard back."""
    return lambda request: says("Done.") if handed_back(request) else response


def handed_back(request):
    return [message["content"] for message in request.json["messages"] if message["role"] == "tool"]


def quick(story="price", **changes):
    """A scenario with no latency and no waits. A change's name is its path, as in tools__search_web__script."""
    brisk = {"latency": 0, "retry": {"base_delay": 0}}
    scenario = make_scenario(
        {"story": story, "planner": brisk, "synthesizer": brisk, "retry": {"base_delay": 0}}
        | {"workers": dict.fromkeys(TEAMS[story], brisk)}
        | {"tools": {tool: {"latency": 0} for tools in TEAMS[story].values() for tool in tools}}
    )
    return scenario.changed({tuple(name.split("__")): value for name, value in changes.items()})
