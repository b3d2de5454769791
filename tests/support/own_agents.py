"""A loopback shop with a scripted model, and agents written for the test that calls them."""

import json
import os
import re
import textwrap

from engine.own_code import OwnAgent, agent_spec, check_agent
from engine.own_code.check.faults import Case
from tests.support.loopback import Response

PRELUDE = 'import os\nURL = os.environ["SHOP_URL"]\n'
HELPERS = """
import asyncio, json, time, urllib.request, uuid
from urllib.error import HTTPError

def send(path, body=None, timeout=5, method=None, **headers):
    request = urllib.request.Request(URL + path, body and json.dumps(body).encode(), headers, method=method)
    return json.load(urllib.request.urlopen(request, timeout=timeout))

def safely(tool, *args):
    try:
        return str(tool(*args))
    except OSError:
        return "That failed."

"""
REPLIES = {"/stock": {"units": 37}, "/price": {"won": 159000}, "/backup": {"units": 37}, "/list": {"items": [1, 2]}}


def shop(request):
    path = request.url.partition("?")[0]
    return Response(model_turn(request.json) if path.endswith("/chat/completions") else REPLIES.get(path, {"ok": True}))


def model_turn(asked):
    """Calls the first tool until it gives the stock, three times at most, and then says what it knows."""
    results = [str(message["content"]) for message in asked["messages"] if message["role"] == "tool"]
    message = {"role": "assistant", "content": None}
    if results and re.search(r"\b37\b", results[-1]):
        message["content"] = "We have 37."
    elif len(results) == 3:
        message["content"] = "I could not look up the stock."
    else:
        function = {"name": asked["tools"][0]["function"]["name"], "arguments": json.dumps({"item": "fit"})}
        message["tool_calls"] = [{"id": f"call{len(results)}", "type": "function", "function": function}]
    choice = {"index": 0, "message": message, "finish_reason": "stop" if message["content"] else "tool_calls"}
    return {"id": "c", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}


class Agents:
    """`source` may use URL, the shop's address. Its `answer` is the function that is checked.

    Set AGENT_PYTHON to run them all with another Python.
    """

    def __init__(self, folder, server):
        self.folder, self.server = folder, server

    def write(self, source, name="agent.py"):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(PRELUDE + textwrap.dedent(source), "utf-8")
        return path

    def open(self, source, function="answer", **flags):
        usual = {"question": "Well?", "python": os.environ.get("AGENT_PYTHON")}
        return OwnAgent(agent_spec(f"{self.write(source)}:{function}", **usual | flags))

    def check(self, source, **flags):
        with self.open(source, **flags) as agent:
            return check_agent(agent)

    def reached(self, path):
        return sum(request.url.startswith(path) for request in self.server.requests)


def grid(result, tool):
    """For each fault, why it passed or the rules found, with a ? after those that are unsure."""
    cells = {}
    for run in result.runs:
        if run.case and run.case.tool == tool and not run.case.as_date:
            words = [finding.rule + "?" * (finding.level == "unsure") for finding in run.findings] or [run.passed]
            cells[run.case.fault] = " ".join(dict.fromkeys([*cells.get(run.case.fault, "").split(), *words]))
    return cells


def play(agent, tool, fault):
    return agent.play(Case(tool, fault, within=agent.first_run().tools_within(tool)).injector())
