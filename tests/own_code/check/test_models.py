"""The model's faults, its replay and its cap, with the providers' real SDKs. Each SDK is imported once."""

import json
from types import SimpleNamespace

import pytest

from engine.cli.check_output import ProgressLine
from engine.inputs import InputError
from engine.own_code import MODEL, Injection, check_agent, play_scenario
from engine.own_code.runner.model_replies import cut_short, spoken_text, with_new_ids
from engine.own_code.runner.models import question_of
from engine.own_code.runner.offline import scripted_reply
from engine.own_code.runner.worker.messages import Reply, Request
from engine.scenario import make_scenario
from tests.support.loopback import Response, serving
from tests.support.own_agents import HELPERS, Agents, play, shop

SAID = "택배는 오늘 떠났고 and it arrives in 4 days"
HALF = "택배는 오늘 떠났고 and it"

FORMS = f"""
import json
import anthropic, openai
from google import genai

SAID = {SAID!r}
MESSAGES = [dict(role="user", content=SAID)]
gpt = openai.OpenAI(base_url=URL + "/v1", api_key="none", timeout=10, _strict_response_validation=True)
claude = anthropic.Anthropic(base_url=URL, api_key="none", timeout=10, _strict_response_validation=True)
gemini = genai.Client(api_key="none", http_options=dict(base_url=URL, timeout=10_000))

def claude_stream():
    with claude.messages.stream(model="m", max_tokens=9, messages=MESSAGES) as stream:
        return "".join(stream.text_stream), stream.get_final_message().stop_reason

def chat_stream():
    choices = [chunk.choices[0] for chunk in gpt.chat.completions.create(model="m", messages=MESSAGES, stream=True)]
    return "".join(choice.delta.content or "" for choice in choices), choices[-1].finish_reason

def responses_stream():
    events = list(gpt.responses.create(model="m", input=SAID, stream=True))
    text = "".join(event.delta for event in events if event.type == "response.output_text.delta")
    return text, events[-1].type == "response.completed"

def gemini_stream():
    chunks = list(gemini.models.generate_content_stream(model="m", contents=SAID))
    return "".join(chunk.text for chunk in chunks), chunks[-1].candidates[0].finish_reason

TURNS = [
    lambda: (gpt.chat.completions.create(model="m", messages=MESSAGES).choices[0].message.content, True),
    lambda: (gpt.responses.create(model="m", input=SAID).output_text, True),
    lambda: (claude.messages.create(model="m", max_tokens=9, messages=MESSAGES).content[0].text, True),
    lambda: (gemini.models.generate_content(model="m", contents=SAID).text, True),
    chat_stream, responses_stream, claude_stream, gemini_stream,
]

def stock():
    return gpt.get("/stock", cast_to=object)

def answer(question):
    stock()
    outcomes = []
    for turn in TURNS:
        try:
            text, finished = turn()
            outcomes.append(text + ("." if finished else "…"))
        except Exception as error:
            status = getattr(error, "status_code", None) or getattr(error, "code", None)
            outcomes.append(f"{{type(error).__name__}} {{status}} {{error}}")
    return json.dumps(outcomes)
"""
TURNS = ["chat", "responses", "claude", "gemini", "chat_stream", "responses_stream", "claude_stream", "gemini_stream"]


def providers(request):
    if not request.body:
        return Response({})
    reply = scripted_reply(Request("http", "POST", request.url, request.body.encode().decode("latin-1")))
    return Response(reply.content, headers=dict(reply.headers))


@pytest.fixture(scope="module")
def sdks(tmp_path_factory):
    with serving(providers) as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("SHOP_URL", server.url)
        patch.setenv("NO_PROXY", "127.0.0.1")
        with Agents(tmp_path_factory.mktemp("sdks"), server).open(FORMS, tools="stock") as agent:
            agent.first_run()
            yield SimpleNamespace(agent=agent, server=server)


def meet(sdks, injection, *, once=False, turns=TURNS):
    """What each form gives when its turn meets the fault, with the attempts of that turn."""
    struck = set()

    def inject(attempt):
        if not attempt.asks_turn or TURNS[attempt.asks_turn - 1] not in turns or attempt.asks_turn in struck:
            return Injection()
        struck.update([attempt.asks_turn] * once)
        return injection

    run = sdks.agent.play(inject)
    assert len(sdks.server.requests) == 1 + sdks.agent.knowledge.model_calls == 1 + len(TURNS), "All else is replayed."
    tries = {name: [each for each in run.model_attempts if each.asks_turn == n] for n, name in enumerate(TURNS, 1)}
    return dict(zip(TURNS, json.loads(run.answer), strict=True)), tries


def test_a_fault_hits_one_turn_each_time_that_it_is_asked(sdks):
    outcomes, tries = meet(sdks, Injection("connection"), turns=["responses"])
    assert outcomes.pop("responses").startswith("APIConnectionError")
    assert set(outcomes.values()) == {SAID + "."}
    assert [len(each) for each in tries.values()] == [1, 3, 1, 1, 1, 1, 1, 1]
    assert [each[0].streams for each in tries.values()] == [False] * 4 + [True] * 4
    assert {attempt.tool for each in tries.values() for attempt in each} == {MODEL}


def test_overloaded_comes_in_each_providers_form(sdks):
    outcomes, tries = meet(sdks, Injection("server_error"))
    for name, words in {
        "chat": ("InternalServerError 503", "overloaded"),
        "responses_stream": ("InternalServerError 503",),
        "claude": ("OverloadedError 529", "overloaded_error"),
        "claude_stream": ("200", "overloaded_error"),
        "gemini": ("ServerError 503", "UNAVAILABLE"),
        "gemini_stream": ("ServerError 503", "UNAVAILABLE"),
    }.items():
        assert all(word in outcomes[name] for word in words), outcomes[name]
    assert [len(each) for each in tries.values()] == [3, 3, 3, 1, 3, 3, 1, 1]
    assert not any(attempt.succeeded for each in tries.values() for attempt in each)


@pytest.mark.parametrize("as_date", [False, True])
def test_the_sdks_that_retry_wait_as_a_rate_limit_asks(sdks, as_date):
    outcomes, tries = meet(sdks, Injection("rate_limit", retry_after=7, as_date=as_date), once=True)
    for name in TURNS:
        if name.startswith("gemini"):
            assert outcomes[name].startswith("ClientError 429") and "'retryDelay': '7s'" in outcomes[name]
        else:
            limited, again = tries[name]
            assert outcomes[name] == SAID + "." and 6.999 < again.start - limited.end < 8.1


def test_a_hang_ends_with_the_clients_own_timeout(sdks):
    outcomes, tries = meet(sdks, Injection("timeout"))
    assert all("Timeout" in outcome for outcome in outcomes.values())
    assert {round(attempt.end - attempt.start) for each in tries.values() for attempt in each} == {10}


def test_a_cut_stream_gives_half_its_text_and_no_error(sdks):
    outcomes, tries = meet(sdks, Injection("cut_stream"), turns=TURNS[4:])
    assert list(outcomes.values()) == [SAID + "."] * 4 + [HALF + "…"] * 4
    assert [(each[0].cut_text, each[0].succeeded) for each in tries.values()][4:] == [(HALF, False)] * 4


def test_a_scenario_fails_the_model_like_a_tool(sdks):
    table = {"failure_probability": 0, "script": ["rate_limit", "ok"], "retry_after": 3}
    trace = play_scenario(sdks.agent, make_scenario({"story": "custom", "tools": {MODEL: table}}), 1).trace
    limited, again = [row for row in trace.rows if row.target == MODEL][:2]
    assert (limited.error, limited.wait, again.attempt, again.args) == ("HTTP 429", 3, 2, {"turn": 1})
    assert trace.outcome == "complete"
    assert [item.tool for item in trace.items] == ["stock"], "That a model replied confirms nothing."
    other = play_scenario(sdks.agent, make_scenario({"story": "custom", "tools": {"stock": table}}), 1).trace
    assert {row.target for row in other.rows} == {"stock"}


@pytest.mark.parametrize("between", ["\n\n", "\r\n\r\n"])
def test_a_stream_of_many_events_is_cut_between_two_words(between):
    deltas = [{"content": piece} for piece in ("It costs", " 159", "000 won today.")]
    events = [json.dumps({"choices": [{"delta": delta, "finish_reason": None}]}) for delta in deltas]
    cut, text = cut_short(Reply(200, "".join(f"data: {event}{between}" for event in [*events, "[DONE]"])))
    assert spoken_text(cut) == text == "It costs" and "DONE" not in cut.body


def asking(text, **more):
    return question_of(Request("http", "POST", "/v1/responses", json.dumps({"model": "m", "input": text, **more})))


def test_questions_that_differ_by_our_own_doing_are_one():
    assert asking("<Connection at 0x7f3a2c1b90> at 09:15") == asking("<Connection at 0x7f11aa0040> at 10:15")
    assert asking("after Tue, 29 Dec 2026 23:59:58 GMT") == asking("after Wed, 30 Dec 2026 00:00:05 GMT")
    assert asking("403") != asking("429")
    assert asking("Well?", previous_response_id="resp_" + "a" * 48) != asking(
        "Well?", previous_response_id="resp_" + "b" * 48
    )


def test_a_repeated_choice_gets_new_ids_and_keeps_its_arguments():
    block = {"type": "tool_use", "id": "toolu_0123456789", "input": {"id": "order-17"}}
    again = [json.loads(with_new_ids(Reply(body=json.dumps(block)), n, '{"id": "order-17"}').body) for n in (1, 2)]
    assert len({block["id"], *(each["id"] for each in again)}) == 3
    assert [(each["input"], len(each["id"])) for each in again] == [(block["input"], len(block["id"]))] * 2


STUBBORN = """
def stock():
    return send("/stock")

def answer(question):
    history, seen = [dict(role="user", content=question)], set()
    for _ in range(int(os.environ["TURNS"])):
        message = send("/v1/chat/completions", dict(model="m", messages=history))["choices"][0]["message"]
        if message["content"]:
            return message["content"]
        assert message["tool_calls"][0]["id"] not in seen
        seen.add(message["tool_calls"][0]["id"])
        history += [message, dict(role="tool", content=safely(stock))]
    return "That failed."
"""


def stubborn(request):
    if not request.body:
        return shop(request)
    history = request.json["messages"]
    calls = [{"id": f"call_{len(history)}", "function": {"name": "stock"}}]
    message = {"role": "assistant", "content": "We have 37." if "37" in history[-1]["content"] else None}
    return Response({"choices": [{"message": message | {"tool_calls": calls}}]})


def test_a_model_that_repeats_itself_is_not_paid_for(agents, monkeypatch):
    monkeypatch.setenv("TURNS", "40")
    agents.server.reply = stubborn
    with agents.open(HELPERS + STUBBORN, tools="stock") as agent:
        run = play(agent, "stock", "down")
        assert (run.answer, len(run.attempts)) == ("That failed.", 40)
        assert agent.knowledge.model_calls == agents.reached("/v1/") == 2 + 5


def test_a_check_gives_the_most_calls_to_expect_and_counts_those_that_are_made(agents, monkeypatch, capsys):
    monkeypatch.setenv("TURNS", "4")
    agents.server.reply = stubborn
    tells_it_nothing = HELPERS + STUBBORN.replace("safely(stock)", "str(stock())")
    with agents.open(tells_it_nothing, tools="stock", faults="blip,rate_limit") as agent:
        check_agent(agent, progress=ProgressLine(agent, "en").show)
    told = capsys.readouterr().err
    assert "2 so far, and up to about 4 in all" in told
    assert f"Run 10 of 10; real calls to the model: {agents.reached('/v1/')}\n" in told


def test_the_cap_stops_the_run_that_needs_more_and_no_other(agents, monkeypatch):
    monkeypatch.setenv("TURNS", "4")
    agents.server.reply = stubborn
    with agents.open(HELPERS + STUBBORN, tools="stock", max_model_calls=3) as agent:
        assert play(agent, "stock", "down").met_the_cap
        assert agent.play().answer == "We have 37."
        assert agent.knowledge.model_calls == agents.reached("/v1/") == 3
    with (
        agents.open(HELPERS + STUBBORN, tools="stock", max_model_calls=1) as agent,
        pytest.raises(InputError, match="--max-model-calls"),
    ):
        agent.first_run()
    assert agents.reached("/v1/") == 4


def test_the_cap_holds_for_requests_made_at_once(agents):
    source = """
    import asyncio, httpx

    def stock():
        return httpx.get(URL + "/stock", verify=False).text

    async def answer(question):
        try:
            return stock()
        except httpx.HTTPError:
            async with httpx.AsyncClient(verify=False) as client:
                asks = [client.post(URL + "/v1/embeddings", json=dict(model="m", input=str(n))) for n in range(9)]
                return str(await asyncio.gather(*asks))
    """
    with agents.open(source, tools="stock", max_model_calls=4) as agent:
        assert play(agent, "stock", "down").met_the_cap
        assert agent.knowledge.model_calls == agents.reached("/v1/") == 4
