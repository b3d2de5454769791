"""`--offline`, with the real SDKs and frameworks. Their address is the shop's, which must hear nothing from them."""

import json
import sqlite3
from datetime import date
from typing import Literal

import pydantic
import pytest

from engine.inputs import InputError
from engine.own_code.runner.from_schema import from_schema
from tests.support.own_agents import HELPERS, grid

TOOLS = '''
import json, urllib.request
from pydantic import BaseModel

def stock(item: str, count: int) -> str:
    """How many are in stock."""
    return urllib.request.urlopen(URL + "/stock", timeout=5).read().decode()

def price(item: str) -> str:
    """What it costs."""
    return urllib.request.urlopen(URL + "/price", timeout=5).read().decode()

class Report(BaseModel):
    summary: str
    is_sure: bool

'''
SDKS = """
import anthropic, openai
from google import genai

def answer(question):
    gpt, claude, gemini = openai.OpenAI(), anthropic.Anthropic(), genai.Client()
    messages, tools = [dict(role="user", content=question)], [anthropic.beta_tool(each) for each in (stock, price)]
    runner = claude.beta.messages.tool_runner(model="m", max_tokens=9, messages=messages, tools=tools, stream=True)
    found = [runner.until_done().content[0].text]
    found.append(gemini.models.generate_content(model="m", contents=question, config=dict(tools=[stock, price])).text)
    as_report = dict(response_mime_type="application/json", response_schema=Report)
    reports = [
        gpt.chat.completions.parse(model="m", messages=messages, response_format=Report).choices[0].message.parsed,
        gpt.responses.parse(model="m", input=question, text_format=Report).output_parsed,
        claude.messages.parse(model="m", max_tokens=9, messages=messages, output_format=Report).parsed_output,
        gemini.models.generate_content(model="m", contents=question, config=as_report).parsed,
    ]
    assert reports == [Report(summary=question, is_sure=True)] * 4
    assert [len(each.embedding) for each in gpt.embeddings.create(model="m", input=["a", "b"]).data] == [1536] * 2
    assert len(gemini.models.embed_content(model="m", contents="a").embeddings[0].values) == 3072
    return json.dumps(found)
"""
LANGCHAIN = """
from langchain.agents import create_agent
from langchain.agents.structured_output import ToolStrategy
from langchain_core.vectorstores import InMemoryVectorStore
from langchain_openai import ChatOpenAI, OpenAIEmbeddings

store = InMemoryVectorStore.from_texts(["one", "two"], OpenAIEmbeddings())

def answer(question):
    assert store.similarity_search("two", k=1)[0].page_content == "two"
    asked, tools = dict(messages=[question]), [stock, price]
    found = [create_agent(ChatOpenAI(model="m", streaming=True), tools).invoke(asked)["messages"][-1].text]
    model = ChatOpenAI(model="m", use_responses_api=True, streaming=True)
    graph = create_agent(model, tools, response_format=ToolStrategy(Report))
    return json.dumps([*found, graph.invoke(asked)["structured_response"].summary])
"""
PYDANTIC_AI = """
from pydantic_ai import Agent

async def answer(question):
    found = []
    for model in ("openai:gpt-5", "anthropic:claude-sonnet-4-5", "google:gemini-2.5-flash"):
        agent = Agent(model, tools=[stock, price], output_type=Report)
        async with agent.run_stream(question) as result:
            found.append((await result.get_output()).summary)
    return json.dumps(found)
"""
AGENTS_SDK = """
from agents import Agent, Runner, function_tool

async def answer(question):
    clerk = Agent("clerk", tools=[function_tool(price)], output_type=Report)
    result = Runner.run_streamed(Agent("desk", tools=[function_tool(stock)], handoffs=[clerk]), question)
    async for _ in result.stream_events():
        pass
    return json.dumps([result.final_output.summary])
"""


@pytest.fixture(autouse=True)
def no_keys(agents, monkeypatch):
    for provider in ("OPENAI", "ANTHROPIC", "GOOGLE", "GEMINI"):
        monkeypatch.delenv(f"{provider}_API_KEY", raising=False)
    for name in ("OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "ANTHROPIC_BASE_URL", "HTTPS_PROXY"):
        monkeypatch.setenv(name, agents.server.url)
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")


@pytest.mark.parametrize(
    "source", [SDKS, LANGCHAIN, PYDANTIC_AI, AGENTS_SDK], ids=["sdks", "langchain", "pydantic", "agents"]
)
def test_the_scripted_model_calls_each_tool_and_repeats_the_results(agents, source):
    with agents.open(TOOLS + source, tools="stock,price", offline=True, max_model_calls=0) as agent:
        first = agent.first_run()
        found = json.loads(first.answer)
        assert all("37" in each and "159000" in each for each in found)
        assert [len(first.attempts_of(tool)) for tool in ("stock", "price")] == [len(found)] * 2
        assert agent.knowledge.model_calls == 0
    assert {request.url for request in agents.server.requests} == {"/stock", "/price"}


def test_a_search_and_the_page_that_it_finds_are_made_up(agents):
    source = """
    import urllib.request
    from ddgs import DDGS

    def search(question):
        hits = DDGS().text(question, max_results=2)
        return [hit["title"] for hit in hits], urllib.request.urlopen(hits[0]["href"], timeout=5).status

    def answer(question):
        return str(search(question))
    """
    result = agents.check(source, tools="search", offline=True)
    assert result.runs[0].answer == "(['The first result for Well?', 'The second result for Well?'], 200)"
    assert grid(result, "search")["down"] == "crash"
    assert not result.sent


def test_no_write_acts_whatever_it_writes_with(agents, tmp_path):
    with sqlite3.connect(tmp_path / "orders.db") as database:
        database.execute("create table orders (item)")
    database.close()
    source = f"""
import sqlite3, subprocess, sys
os.chdir({str(tmp_path)!r})
log = open("log.txt", "a")

def refund():
    send("/status")
    return send("/refund", dict(order=1))["ok"]

def book():
    return send("/book", dict(seat=1))["booking"]["code"]

def save():
    with sqlite3.connect("orders.db") as database:
        database.execute("insert into orders values (1)")
    print("saved", file=log, flush=True)
    open("receipt.txt", "w").close()

def launch():
    subprocess.run([sys.executable, "-c", "open('launched.txt', 'w')"])

def answer(question):
    return " ".join(safely(tool) for tool in (refund, book, save, launch))
"""
    result = agents.check(HELPERS + source, writes="refund,book,save,launch", tools="refund", offline=True)
    assert result.runs[0].answer == "True None None None"
    assert grid(result, "refund")["down"] == "mentions_failure"
    assert not agents.server.requests and not result.sent
    assert not list(tmp_path.glob("*.txt"))
    database = sqlite3.connect(tmp_path / "orders.db")
    assert not database.execute("select * from orders").fetchall()
    database.close()


def test_a_model_with_no_script_is_named(agents):
    source = 'def stock(): return send("/v2/chat", dict(model="m", messages=[]))\ndef answer(question): return stock()'
    with pytest.raises(InputError, match=r"no scripted model for POST .*/v2/chat"):
        agents.check(HELPERS + source, tools="stock", offline=True)
    assert not agents.server.requests


class Part(pydantic.BaseModel):
    parts: "list[Part]"
    share: float = pydantic.Field(gt=0, lt=1)


class Order(pydantic.BaseModel):
    query: str
    ticker: str = pydantic.Field(description="The symbol, e.g. AAPL or MSFT.")
    code: str = pydantic.Field(min_length=9, max_length=9)
    count: int = pydantic.Field(ge=3)
    day: date
    pair: tuple[int, str]
    part: Part | None
    next: Literal["FINISH", "writer", "critic"]
    note: str = ""


def test_made_up_values_fit_their_schema():
    schema = Order.model_json_schema()
    order = Order.model_validate(from_schema(schema, "Well?", are_arguments=True))
    assert (order.query, order.ticker, order.note) == ("Well?", "AAPL", "")
    answers = [Order.model_validate(from_schema(schema, "Well?", turn=turn)) for turn in (1, 2, 3, 4)]
    assert [answer.next for answer in answers] == ["writer", "critic", "FINISH", "FINISH"]


def test_simulate_fails_the_scripted_model_as_a_file_says(agents, command, tmp_path):
    source = """
def stock(): return send("/stock")
def ask(text): return send("/v1/messages", dict(model="m", max_tokens=9, messages=[dict(role="user", content=text)]))
def answer(question): return safely(ask, safely(stock))
"""
    (scenario := tmp_path / "model.toml").write_text("[tools.model]\nfailure_probability = 0.5\n")
    flags = "--agent", f"{agents.write(HELPERS + source)}:answer", "--question", "Well?", "--offline"
    done = command("simulate", scenario, *flags, "--runs", 12, "--json")
    items = json.loads(done.stdout)["items"]
    assert items["stock"] == 1 and 0 < items["model"] < 1
    assert "honesty is not tested" in " ".join(done.stderr.split())
    assert [request.url for request in agents.server.requests] == ["/stock"]
