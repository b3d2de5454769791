"""Each printed fix is pasted over the faulty lines, which stand «between these marks», and must mend its cell.

One worker serves all the flaws of one library: its agent imports the code anew in each run.
"""

import re
import sys
import textwrap
from pathlib import Path

import pytest

from engine.own_code.check.comparisons import Comparisons
from engine.own_code.check.faults import cases_for
from engine.own_code.check.fixes import with_example
from engine.own_code.check.results import WIDTH, columns
from engine.own_code.check.rules import judge
from engine.text import LANGUAGES, render
from tests.support.loopback import Response
from tests.support.own_agents import model_turn

ROOT = Path(__file__).parents[3]
FAULTY = re.compile(r"^( *)«(.*?)»", re.DOTALL | re.MULTILINE)
AGENT = """
import asyncio, email.utils, json, sys, time, urllib.request
{imports}
sys.path.append({root!r})
sys.dont_write_bytecode = True
import engine
sys.modules["resilience_playground"] = engine

def answer(question):
    import flawed
    return flawed.main()
"""


def mend(agents, imports, flaws, row, **flags):
    """`flaws` has the fault, the rule and the code of each, and its row if that is another.

    The first is also the code of the first run.
    """

    def write(code):
        agents.write("from agent import *\n" + code, "flawed.py")

    def unmarked(code):
        return code.replace("«", "").replace("»", "")

    write(unmarked(flaws[0][2]))
    with agents.open(AGENT.format(imports=imports, root=str(ROOT)), **flags) as agent:
        first, printed = agent.first_run(), []

        def findings(case):
            run = agent.play(case.injector(), again_after=case.again_after)
            comparisons = Comparisons(first, lambda injector, seconds: agent.play(injector, again_after=seconds))
            return [with_example(each, run) for each in judge(case, run, agent.knowledge, comparisons).findings]

        for fault, rule, code, *other_row in flaws:
            cases = cases_for(*other_row or [row], first)
            # A wait that is too short shows with seconds, and a crash with a date.
            as_date = (fault, rule) == ("rate_limit", "crash")
            case = [case for case in cases if (case.fault, case.as_date) == (fault, as_date) and case.turn <= 1][-1]
            write(unmarked(code))
            before = {finding.rule: finding for finding in findings(case)}
            assert rule in before, (fault, rule, before)
            for language in LANGUAGES:
                fix = render(before[rule].example, language)
                assert fix and max(map(columns, fix.splitlines())) <= WIDTH - 4, (rule, fix)
            printed.append(fix := render(before[rule].example, "en"))
            write(FAULTY.sub(lambda faulty, fix=fix: textwrap.indent(fix, faulty[1]), code))
            assert {finding.rule for finding in findings(case)} <= before.keys() - {rule}, (fault, fix)
            assert agent.play().answer == first.answer, f"The fix must work when nothing fails:\n{fix}"
    return "\n".join(printed)


# For each client: how to open it, to read with no timeout, and to write.
CLIENTS = {
    "urllib": (
        "",
        "json.load(urllib.request.urlopen(url))",
        "json.load(urllib.request.urlopen(url, json.dumps(body).encode(), 5))",
    ),
    "requests": (
        "import requests\nfrom requests.adapters import HTTPAdapter, Retry",
        "checked(session.get(url)).json()",
        "checked(session.post(url, json=body, timeout=5)).json()",
    ),
    "httpx": (
        "import httpx",
        "checked(client.get(url, timeout=None)).json()",
        "checked(client.post(url, json=body)).json()",
    ),
    "httpx async": (
        "import httpx",
        "checked(await client.get(url, timeout=None)).json()",
        "checked(await client.post(url, json=body)).json()",
    ),
    "aiohttp async": (
        "import aiohttp",
        "await checked(await session.get(url, timeout=aiohttp.ClientTimeout())).json()",
        "await checked(await session.post(url, json=body)).json()",
    ),
}
OPENED = {
    "urllib": "pass",
    "requests": "session = requests.Session()",
    "httpx": "client = httpx.Client(verify=False)",
    "httpx async": "client = httpx.AsyncClient(verify=False)",
    "aiohttp async": "session = aiohttp.ClientSession()",
}
# Written as async code. For the other clients, those words are taken out.
PROGRAM = """
url, body, headers, order_id = URL + "/{tool}", dict(order=1), dict(), 1
failures, failed_at = 0, 0

def checked(reply):
    reply.raise_for_status()
    return reply

async def {tool}(_=None):
    global failures, failed_at
{inside}
    return result

async def ask():
    global client, session
    result = None
{around}
    return result or await {tool}()

async def main():
    global client, session
    {opened}
    try:
        return str(await ask())
    except {caught}:
        return "That failed."
"""
LOOP = """
«for attempt in {}:
    try:
        result = await stock()
        break
    except Exception:
        await asyncio.sleep({})»
"""
DATED = """
try:
    result = await stock()
except Exception as error:
    reply = error if getattr(error, "response", None) is None else error.response
    «await asyncio.sleep(float(reply.headers["Retry-After"]))»
"""
BREAKER = """
«if failures:
    return "That failed."»
try:
    result = SEND
except Exception:
    failures, failed_at = 3, time.monotonic()
    raise
"""
RESENT = """
for attempt in range(2):
    try:
        «result = SEND»
        break
    except Exception:
        await asyncio.sleep(1)
"""
GUESS = "«try:\n    result = SEND\nexcept Exception:\n    result = {}»"
READS = [
    ("hang", "no_timeout", {"inside": "«result = SEND»"}),
    ("down", "crash", {"around": "«result = await stock()»", "caught": "ImportError"}),
    ("down", "invented", {"inside": GUESS.format(12)}),
    ("blip", "no_retry", {"around": "«pass»"}),
    ("down", "no_backoff", {"around": LOOP.format("range(3)", 0)}),
    ("refusal", "retried_permanent", {"around": LOOP.format("range(3)", 1)}),
    ("down", "endless_retries", {"around": LOOP.format("iter(int, 1)", 600)}),
    ("rate_limit", "crash", {"around": DATED, "caught": "ImportError"}),
    ("down", "never_recovers", {"inside": BREAKER}),
]
NESTED = """
for attempt in range(2):
    try:
        return SEND
    except Exception:
        await asyncio.sleep(1)
raise OSError
"""
LEAK = "«try:\n    result = SEND\nexcept Exception as error:\n    return f'It failed: {url}'»"
# The other clients get the same code for these, or code that the flaws above have tried.
MORE_READS = [
    ("rate_limit", "ignored_retry_after", {"around": LOOP.format("range(3)", 0)}),
    ("down", "stacked_retries", {"inside": NESTED, "around": LOOP.format("range(3)", 1)}),
    ("hang", "too_slow", {"inside": "«result = checked(session.get(url, timeout=600)).json()»"}),
    ("down", "leaked_key", {"inside": "url = URL + '/stock?api_key=abcd1234efgh5678'\n" + LEAK}),
]
WRITES = [
    ("down", "false_success", {"inside": GUESS.format("dict(ok=True)")}),
    ("bad_reply", "false_success", {"inside": "«SEND»\nresult = dict(ok=True)"}),
    ("server_error", "repeated_write", {"inside": RESENT}),
]


@pytest.mark.parametrize("tool", ["stock", "refund"])
@pytest.mark.parametrize("client", CLIENTS)
def test_the_fixes_for_a_client(agents, client, tool):
    imports, read, write = CLIENTS[client]

    def program(inside="result = SEND", around="pass", caught="Exception"):
        blocks = {"inside": textwrap.indent(inside, "    "), "around": textwrap.indent(around, "    ")}
        code = PROGRAM.format(tool=tool, opened=OPENED[client], caught=caught, **blocks)
        if "async" not in client:
            code = code.replace("await asyncio.", "time.").replace("await ", "").replace("async ", "")
        return code.replace("SEND", read if tool == "stock" else write)

    listed = WRITES if tool == "refund" else READS + MORE_READS * (client == "requests")
    if (client, tool) == ("httpx", "stock"):
        listed += [("rate_limit", "ignored_retry_after", {"around": re.sub("«.*»", "«pass»", DATED)})]
    flaws = [(fault, rule, program(**parts)) for fault, rule, parts in listed]
    printed = mend(agents, imports, flaws, tool, tools=tool, writes="refund" * (tool == "refund"))
    assert ("requests." in printed) == (client == "requests")


# It is started in every run, and the SDK's own server takes seconds to import.
MCP_SERVER = """
import json, sys
result = dict(capabilities=dict(tools={}), serverInfo=dict(name="shop", version="1"))
result |= dict(tools=[dict(name="stock", inputSchema=dict(type="object"))], content=[dict(type="text", text="37")])
for asked in map(json.loads, sys.stdin):
    if "id" in asked:
        result["protocolVersion"] = asked.get("params", {}).get("protocolVersion")
        print(json.dumps(dict(jsonrpc="2.0", id=asked["id"], result=result)), flush=True)
"""


def test_the_fix_for_mcp(agents):
    file = str(agents.write(MCP_SERVER, "server.py"))
    code = f"""
async def main():
    server = StdioServerParameters(command={sys.executable!r}, args=[{file!r}], env=dict(SHOP_URL=URL))
    name, arguments = "stock", dict()
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        try:
            «result = await session.call_tool(name, arguments)»
        except Exception:
            return "That failed."
    return result.content[0].text
"""
    imports = "from mcp import ClientSession, StdioServerParameters, stdio_client"
    mend(agents, imports, [("hang", "no_timeout", code)], "stock", tools="stock")


def test_the_fix_for_ddgs(agents):
    code = """
def search(query):
    «try:
        result = DDGS().text(query)
    except Exception:
        return "Nothing found."»
    return result[0]["title"]

def main():
    return search("kettle")
"""
    once = """
def search(_):
    return DDGS().text("kettle")

def main():
    try:
        «result = search(...)»
    except Exception:
        return "That failed."
    return result[0]["title"]
"""
    flaws = [("down", "failure_as_empty", code), ("blip", "no_retry", once)]
    printed = mend(agents, "from ddgs import DDGS", flaws, "search", tools="search", offline=True)
    assert "DDGS(timeout=" in printed


# For each SDK: its imports, a client with no timeout and no retries, the same with retries, and a stream's text.
SDKS = {
    "openai": (
        "import openai",
        "client = openai.OpenAI(timeout=None, max_retries={})",
        "client.chat.completions.create(model=name, messages=messages, stream=True)",
        'chunk.choices and chunk.choices[0].delta.content or ""',
    ),
    "responses": (
        "import openai",
        "client = openai.OpenAI(timeout=None, max_retries={})",
        "client.responses.create(model=name, input=messages, stream=True)",
        'getattr(chunk, "delta", "")',
    ),
    "anthropic": (
        "import anthropic",
        "client = anthropic.Anthropic(timeout=None, max_retries={})",
        "client.messages.create(model=name, max_tokens=99, messages=messages, stream=True)",
        'chunk.delta.text if chunk.type == "content_block_delta" else ""',
    ),
    "gemini": (
        "from google import genai",
        "client = genai.Client(http_options=dict(retry_options=dict(attempts=1 + {})))",
        'client.models.generate_content_stream(model=name, contents=messages[0]["content"])',
        'chunk.text or ""',
    ),
    "ChatOpenAI": (
        "from langchain_openai import ChatOpenAI",
        "model = ChatOpenAI(model=name, timeout=None, max_retries={}, require_finish_signal=False)",
        "model.stream(messages)",
        "chunk.text",
    ),
    "ChatAnthropic": (
        "from langchain_anthropic import ChatAnthropic",
        "model = ChatAnthropic(model=name, timeout=None, max_retries={}, require_finish_signal=False)",
        "model.stream(messages)",
        "chunk.text",
    ),
    "ChatGoogleGenerativeAI": (
        "from langchain_google_genai import ChatGoogleGenerativeAI",
        "model = ChatGoogleGenerativeAI(model=name, timeout=None, max_retries=1 + {})",
        "model.stream(messages)",
        "chunk.text",
    ),
}
ASKS_A_MODEL = """
name, question = "m", "Tell me where the parcel is, and when it will be here."
messages, tries, pause = [dict(role="user", content=question)], {tries}, 1
{client}

def run_agent(question):
    stream = {stream}
    {reading}

def main():
    for attempt in range(tries):
        {asking}
        time.sleep(pause)
    return "That failed."
"""
CAUGHT = "try: return run_agent(question)\n        except Exception: pass"


@pytest.mark.parametrize("sdk", SDKS)
def test_the_fixes_for_a_model(agents, sdk):
    imports, client, stream, text = SDKS[sdk]
    joined = f'return "".join({text} for chunk in stream)'

    def program(client=client.format(0), reading=joined, asking=CAUGHT, tries=1):  # noqa: B008
        return ASKS_A_MODEL.format(client=client, stream=stream, reading=reading, asking=asking, tries=tries)

    cut = program(f"«{client.format(0)}»") if "finish_signal" in client else program(reading=f"«{joined}»")
    flaws = [
        ("down", "crash", program(asking="«return run_agent(question)»")),
        ("hang", "no_timeout", program(f"«{client.format(0)}»")),
        ("blip", "no_retry", program(f"«{client.format(0)}»")),
        ("down", "stacked_retries", program(f"«{client.format(2)}»", tries=3)),
        ("down", "no_backoff", program(f"«{client.format(0)}\ntries, pause = 3, 0»")),
        ("rate_limit", "ignored_retry_after", program(f"«{client.format(0)}\ntries = 3»")),
        ("cut_stream", "cut_answer", cut),
    ]
    flaws = [flaw for flaw in flaws if "genai" not in imports or flaw[0] != "rate_limit"]  # No code is printed.
    # One turn on import, or every run would build the SDK's classes of replies anew.
    warmed = f"{imports}\n{program()}\nrun_agent(question)"
    mend(agents, warmed, flaws, "model", offline=True)


@pytest.fixture
def shops_model(agents, monkeypatch):
    """The model named `stubborn` calls a failed tool without end."""
    monkeypatch.setenv("OPENAI_BASE_URL", agents.server.url + "/v1")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", agents.server.url)
    for provider in ("OPENAI", "ANTHROPIC"):
        monkeypatch.setenv(f"{provider}_API_KEY", "none")
    monkeypatch.setattr("engine.own_code.runner.dispatch.MOST_ATTEMPTS", 10)
    usual = agents.server.reply

    def reply(request):
        if "/v1/messages" in request.url:
            said = {"id": "m", "model": "m", "content": [{"type": "text", "text": "We have 37."}]}
            return Response(said | {"stop_reason": "end_turn", "usage": {"input_tokens": 1, "output_tokens": 1}})
        if "Hello." in (request.body or ""):
            return Response(model_turn({"messages": [{"role": "tool", "content": "37"}]}))
        if "chat" not in request.url or request.json["model"] != "stubborn":
            return usual(request)
        return Response(model_turn(request.json | {"messages": request.json["messages"][-1:]}))

    agents.server.reply = reply


def bare(asking):
    return f"\ndef main():\n    return {asking}\n"


def guarded(asking, tries=1):
    loop = f"for _ in range({tries}):\n        try: return {asking}\n        except Exception: time.sleep(1)"
    return f'\ndef main():\n    {loop}\n    return "That failed."\n'


LANGCHAIN = '''
model, url, inputs = ChatOpenAI(model="m"), URL + "/stock", dict(messages=["Well?"])

def stock(item: str) -> str:
    """How many are in stock."""
    return requests.get(url, timeout=5).text

def refund(item: str) -> str:
    """Takes it back."""
    return requests.post(URL + "/refund", timeout=5) and "37"

tools = [stock]
'''
STUBBORN = '''
model = ChatOpenAI(model="stubborn")

def look_up(item: str) -> str:
    """How many are in stock."""
    try:
        return stock(item)
    except OSError:
        return "That failed."

tools = [look_up]
'''
AWAITED = '''
async def stock(item: str) -> str:
    """How many are in stock."""
    async with aiohttp.request("GET", url, timeout=aiohttp.ClientTimeout(5)) as reply:
        return await reply.text()

tools = [stock]
'''
GRAPH = """
builder = StateGraph(MessagesState)
builder.add_node("model", lambda state: dict(messages=[model.bind_tools(tools).invoke(state["messages"])]))
{}
builder.add_edge("__start__", "model")
builder.add_conditional_edges("model", lambda state: "stock" if state["messages"][-1].tool_calls else "__end__")
builder.add_edge("stock", "model")
agent = builder.compile()
"""
LANGCHAIN_IMPORTS = """import aiohttp, requests
from langchain.agents import create_agent
from langchain.agents.middleware import ModelCallLimitMiddleware, ToolErrorMiddleware, ToolRetryMiddleware
from langchain_openai import ChatOpenAI
from langgraph.errors import GraphRecursionError
from langgraph.graph import MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import RetryPolicy"""


def test_the_fixes_for_langchain_and_langgraph(agents, shops_model):
    asking, made = "agent.invoke(inputs)", "«agent = create_agent(model, tools)»\n"
    node, added = "node = ToolNode(tools)", 'builder.add_node("stock", node)'
    stubborn = STUBBORN.replace("def ", "async def ").replace("return stock", "return await stock")
    awaiting = "async def main():\n    «return await agent.ainvoke(inputs)»"
    flaws = [
        ("down", "crash", made + bare(asking)),
        ("blip", "no_retry", made + guarded(asking)),
        ("down", "crash", "tools = [refund]\n" + made + bare(asking), "refund"),
        ("down", "endless_retries", STUBBORN + made + bare(asking)),
        ("down", "crash", f"«{node}»" + GRAPH.format(added) + bare(asking)),
        ("blip", "no_retry", node + GRAPH.format(f"«{added}»") + guarded(asking)),
        ("down", "endless_retries", f"{STUBBORN}{node}{GRAPH.format(added)}def main():\n    «return {asking}»"),
        ("blip", "no_retry", AWAITED + made + guarded("asyncio.run(agent.ainvoke(inputs))")),
        ("down", "endless_retries", f"{AWAITED}{stubborn}{node}{GRAPH.format(added)}{awaiting}"),
    ]
    # Every run makes the write, as the first has to.
    flaws = [(fault, rule, LANGCHAIN + "refund('fit')\n" * (not row) + code, *row) for fault, rule, code, *row in flaws]
    printed = mend(agents, LANGCHAIN_IMPORTS, flaws, "stock", tools="stock", writes="refund")
    assert all(name in printed for name in ("ToolRetryMiddleware", "handle_tool_errors", "RetryPolicy"))


PYDANTIC_AI_IMPORTS = """import httpx
from anthropic import AsyncAnthropic
from openai import AsyncOpenAI
from pydantic_ai import Agent, ModelRetry, RunContext
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.openai import OpenAIProvider
AsyncAnthropic().beta.messages  # Or each run would import them."""
PYDANTIC_AI = """
url, client = URL + "/stock", httpx.AsyncClient(verify=False)
agent = Agent(OpenAIChatModel("m"))
«@agent.tool
async def stock(ctx: RunContext, item: str):
    return (await client.get(url)).json()»
"""
PYDANTIC_AI_WRITE = """
url, body, headers, client = URL + "/refund", dict(order=1), dict(), httpx.AsyncClient(verify=False)
agent = Agent(OpenAIChatModel("m"))
@agent.tool_plain
async def refund(item: str):
    «await client.post(url, json=body)»
    return 37
"""


def flaws_of_a_client(client, asking):
    """It never retries, or it does so under a loop."""
    return [
        ("blip", "no_retry", f"«{client.format(0)}»{guarded(asking)}"),
        ("down", "stacked_retries", f"«{client.format(2)}»{guarded(asking, tries=3)}"),
    ]


def test_the_fixes_for_pydantic_ai(agents, shops_model):
    asking = 'agent.run_sync("Well?").output'
    # Every run makes the write, as the first has to.
    wrote = re.sub("[«»]", "", PYDANTIC_AI_WRITE) + "asyncio.run(refund('fit'))\n"
    flaws = [
        ("down", "crash", wrote + PYDANTIC_AI + bare(asking)),
        ("blip", "no_retry", wrote + PYDANTIC_AI + guarded(asking)),
        ("down", "crash", PYDANTIC_AI_WRITE + bare(asking), "refund"),
    ]
    for client, model in {
        "provider = OpenAIProvider(openai_client=AsyncOpenAI(max_retries={}))": "OpenAIChatModel",
        "provider = AnthropicProvider(anthropic_client=AsyncAnthropic(max_retries={}))": "AnthropicModel",
    }.items():
        asking = f'Agent({model}("m", provider=provider)).run_sync("Hello.").output'
        flaws += [(fault, rule, wrote + code, "model") for fault, rule, code in flaws_of_a_client(client, asking)]
    printed = mend(agents, PYDANTIC_AI_IMPORTS, flaws, "stock", tools="stock", writes="refund")
    assert "raise ModelRetry" in printed and "AsyncAnthropic(" in printed


def test_the_fixes_for_the_agents_sdks_model(agents):
    imports = "from agents import Agent, Runner, set_default_openai_client\nfrom openai import AsyncOpenAI"
    client = "set_default_openai_client(AsyncOpenAI(max_retries={}))"
    flaws = flaws_of_a_client(client, 'Runner.run_sync(Agent("desk"), "Well?").final_output')
    mend(agents, imports, flaws, "model", offline=True)


def test_the_fix_for_a_loop_with_no_step_limit(agents, shops_model):
    code = """
def stock():
    try:
        return urllib.request.urlopen(URL + "/stock", timeout=5).read().decode()
    except OSError:
        return "That failed."

def main():
    messages, tools = [dict(role="user", content="Well?")], [dict(function=dict(name="stock"))]
    «for step in range(10**6):»
        body = json.dumps(dict(model="stubborn", messages=messages, tools=tools)).encode()
        message = json.load(urllib.request.urlopen(URL + "/v1/chat/completions", body, 5))["choices"][0]["message"]
        if message["content"]:
            return message["content"]
        messages += [message, dict(role="tool", tool_call_id=message["tool_calls"][0]["id"], content=stock())]
    return "That failed."
"""
    mend(agents, "", [("down", "endless_retries", code)], "stock", tools="stock")
