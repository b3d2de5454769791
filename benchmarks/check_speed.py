"""`check` against really waiting: python -m benchmarks.check_speed

Every run of a check is repeated on the real clock, against a loopback service that really fails. Those runs go side by
side, and their times are added up. A dropped connection stands in for a refused one, so that it can be counted.
The hour that a check lets pass after an outage is not counted as waiting, though the check's time includes that run.
The command is judged by its wall time, so run this on a quiet machine.
"""

import compileall
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from engine.own_code import OwnAgent, agent_spec
from engine.own_code.runner.offline import scripted_reply
from engine.own_code.runner.worker.messages import Request
from tests.support.loopback import HANG, RESET, Response, serving

from .measure import verdict
from .own_agents import graph, plain

AGENTS = Path(__file__).parent / "own_agents"
TOOLS = "stock,price,parcel"
ROUNDS = 3
MODEL_PATH = "/v1/chat/completions"
ONCE = ("blip", "rate_limit", "dated", "server_error")

asked: Counter[str] = Counter()


class Cost(NamedTuple):
    seconds: float
    cpu: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.cpu:.2f} s of CPU"


def reply(request: Any) -> object:
    asked[request.url] += 1
    if request.url == MODEL_PATH:
        return Response(scripted_reply(Request("http", "POST", request.url, request.body)).content)
    _, question, tool = request.url.split("/")
    _, failing, fault = question.split("-")
    if tool != failing or (fault in ONCE and asked[request.url] > 1):
        return Response({tool: 37})
    return {
        "blip": RESET,
        "down": RESET,
        "hang": HANG,
        "rate_limit": Response({}, 429, {"Retry-After": 7}),
        "dated": Response({}, 429, {"Retry-After": formatdate(math.ceil(time.time() + 7), usegmt=True)}),
        "refusal": Response({}, 403),
        "server_error": Response("<html>Bad Gateway</html>", 502),
        "bad_reply": Response("<html>Sign in</html>"),
    }[fault]


def check(name: str, *flags: str, **environment: str) -> dict[str, Any]:
    command = [sys.executable, "-m", "engine", "check", f"{AGENTS / name}.py:answer", "--question", "check-no-fault"]
    done = subprocess.run(
        [*command, "--tools", TOOLS, "--json", *flags],
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        check=True,
    )
    report: dict[str, Any] = json.loads(done.stdout)
    return report


def checked(name: str, *flags: str, calls: int = 1) -> tuple[Cost, list[dict[str, Any]]]:
    """The whole command's least cost, and its runs."""
    costs = []
    for _ in range(ROUNDS):
        started, before = time.monotonic(), os.times()
        report = check(name, *flags, CALLS=str(calls))
        after = os.times()
        cpu = after.children_user + after.children_system - before.children_user - before.children_system
        costs.append(Cost(time.monotonic() - started, cpu))
    return min(costs), report["runs"]


def compare(name: str, answer: Callable[[str], str], at_least: float) -> bool:
    def really(run: dict[str, Any]) -> tuple[float, bool]:
        question, started = f"{name}-{run['tool']}-{run['fault']}", time.monotonic()
        same_answer = answer(question) == run["answer"]
        attempts = sum(asked[f"/{question}/{tool}"] for tool in (run["tool"] or TOOLS).split(","))
        return time.monotonic() - started, same_answer and attempts == run["attempts"]

    cost, runs = checked(name)
    # A tool's second rate limit gives its wait as a date.
    for earlier, run in pairwise(runs):
        run["fault"] = "dated" if earlier["fault"] == run["fault"] == "rate_limit" else run["fault"]
    with ThreadPoolExecutor(len(runs)) as pool:
        times, agreed = zip(*pool.map(really, runs), strict=True)
    print(f"{name}: {len(runs)} runs in {cost}; without fork, {checked(name, '--no-fork')[0]}")
    print(f"{name}: {sum(times):.0f} s on the real clock")
    is_fast = verdict(f"{name}, times as fast by wall time", sum(times) / cost.seconds, at_least=at_least)
    return verdict(f"{name}, runs with the same attempts and answer", sum(agreed), at_least=len(runs)) and is_fast


def scales() -> bool:
    (few_cost, few), (many_cost, many) = checked("plain"), checked("plain", calls=10)
    print(f"ten times the tool calls: {many_cost.cpu / few_cost.cpu:.2f} times the CPU")
    return verdict("ten times the tool calls, times the runs", len(many) / len(few), at_most=10)


def spares_the_model() -> bool:
    """Calls made one at a time cost more, since every turn after a failure is a new question."""
    calls = check("with_model")["model_calls"]
    is_counted = verdict(
        "requests that the model heard and the check did not count", asked[MODEL_PATH] - calls, at_most=0
    )
    print(f"with a model that calls one tool a turn: {check('with_model', ONE_AT_A_TIME='1')['model_calls']} requests")
    return verdict("three tools and a model, real requests to it", calls, at_most=30) and is_counted


def replay_rate(runs: int = 100) -> None:
    with OwnAgent(agent_spec(f"{AGENTS / 'plain.py'}:answer", question="check-no-fault", tools=TOOLS)) as agent:
        agent.first_run()
        started = time.monotonic()
        for seed in range(runs):
            agent.play(seed=seed)
    print(f"one more run of the plain agent: {1000 * (time.monotonic() - started) / runs:.0f} ms")


def main() -> None:
    compileall.compile_dir(Path(__file__).parents[1] / "engine", quiet=1)  # As installing it does.
    with serving(reply) as server, tempfile.TemporaryDirectory() as data:
        os.environ.update(SHOP_URL=server.url, NO_PROXY="127.0.0.1", RESILIENCE_DATA_DIR=data)
        met = [compare("plain", plain.answer, 30), compare("graph", graph.answer, 20), scales(), spares_the_model()]
        replay_rate()
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
