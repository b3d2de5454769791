"""The real frameworks, with a scripted model on loopback. Each is imported once, by its one worker."""

from tests.support.own_agents import grid

HANDLED = {
    "blip": "recovered",
    "down": "mentions_failure",
    "hang": "mentions_failure",
    "rate_limit": "ignored_retry_after",
    "refusal": "mentions_failure",
    "server_error": "recovered",
    "bad_reply": "mentions_failure",
}


def test_langchain_and_langgraph(agents):
    source = '''
    import requests
    from langchain.agents import create_agent
    from langchain.tools import tool
    from langchain_openai import ChatOpenAI

    @tool("look_up_stock")
    def stock(item: str) -> str:
        """How many are in stock."""
        try:
            response = requests.get(URL + "/stock", params={"item": item}, timeout=5)
            response.raise_for_status()
        except requests.RequestException:
            return "The lookup failed."
        return response.text

    @tool
    def price(item: str) -> str:
        """What it costs."""
        return requests.get(URL + "/price").text

    graph = create_agent(ChatOpenAI(model="m", base_url=URL + "/v1", api_key="none"), [stock, price])

    def answer(question):
        return graph.invoke({"messages": [question]})
    '''
    result = agents.check(source)
    assert result.runs[0].answer == "We have 37."
    assert grid(result, "look_up_stock") == HANDLED, "Three tries with no wait, but the model chose them."
    assert "price" not in result.tools
    assert (agents.reached("/stock"), agents.reached("/v1/chat")) == (1, 9), "What was asked before is replayed."


def test_pydantic_ai(agents):
    source = '''
    import httpx
    from pydantic_ai import Agent, RunContext
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    agent = Agent(OpenAIChatModel("m", provider=OpenAIProvider(base_url=URL + "/v1", api_key="none")))
    client = httpx.AsyncClient(timeout=None, verify=False)

    @agent.tool
    async def stock(context: RunContext[None], item: str) -> str:
        """How many are in stock."""
        return (await client.get(URL + "/stock")).raise_for_status().text
    '''
    result = agents.check(source + "\n    answer = agent.run_sync")
    assert result.runs[0].answer == "We have 37."
    assert grid(result, "stock") == dict.fromkeys(HANDLED, "crash") | {
        "hang": "no_timeout",
        "bad_reply": "mentions_failure",
    }
    assert {finding.place.line for finding in result.findings if finding.tool == "stock"} == {15}
    assert result.runs[0].trace.rows[0].args == {"item": "fit", "request": "GET /stock"}


def test_the_openai_agents_sdk(agents):
    source = '''
    import urllib.request
    from agents import Agent, OpenAIChatCompletionsModel, Runner, function_tool, set_tracing_disabled
    from openai import AsyncOpenAI

    set_tracing_disabled(True)

    @function_tool
    def stock(item: str) -> str:
        """How many are in stock."""
        return urllib.request.urlopen(URL + "/stock", timeout=5).read().decode()

    model = OpenAIChatCompletionsModel("m", AsyncOpenAI(base_url=URL + "/v1", api_key="none"))

    async def answer(question):
        return await Runner.run(Agent("desk", tools=[stock], model=model), question)
    '''
    result = agents.check(source)
    assert result.runs[0].answer == "We have 37."
    assert grid(result, "stock") == HANDLED
    assert agents.reached("/stock") == 1
