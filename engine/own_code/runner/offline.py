"""The replies that `--offline` makes up: a model's, a search's, that of a page which the search found, and a write's.

They hold no figure and no word of failure, so that they cannot decide a rule about the answer.
"""

import base64
import hashlib
import json
import random
import re
import struct
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ...inputs import InputError
from ...resilience import path_of
from ...text import say
from .from_schema import MADE_UP_HOST, Schema, from_schema
from .model_replies import event_stream, json_reply
from .models import body_of, is_model_request, is_streamed
from .traffic import destination, label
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


# The scripted model calls each tool that it is offered once, and then repeats the results. It has no state: a
# provider's request is read into an `_Asked`, `_decide` gives a `_Said`, and that is written in the same form.

Body = dict[str, Any]

# The frameworks' own tools that end an agent's work, and so are called after the others.
_CLOSING = re.compile(r"final_|transfer_|hand_?off|delegate", re.IGNORECASE)


@dataclass
class _Asked:
    """`said` has the user's messages, and `results` the tools'. `turns` counts all but the system's."""

    tools: dict[str, Schema]
    called: set[str] = field(default_factory=set)
    results: list[str] = field(default_factory=list)
    said: list[str] = field(default_factory=list)
    turns: int = 0
    must_call: bool = False
    one_at_a_time: bool = False
    answer_schema: Schema | None = None


@dataclass
class _Said:
    id: str
    text: str = ""
    # Each call's id, tool and arguments.
    calls: list[tuple[str, str, Any]] = field(default_factory=list)


def scripted_reply(request: Request) -> Reply:
    path, body = path_of(request.url), body_of(request)
    for ending, (read, write) in _CONVERSATIONS.items():
        if re.search(f"(?:{ending})$", path):
            said = _decide(read(body), hashlib.sha256(request.body.encode()).hexdigest()[:16])
            return write(said, body, is_streamed(request))
    for ending, answer in _OTHERS.items():
        if re.search(f"(?:{ending})$", path):
            return json_reply(answer(body))
    raise InputError(say("check.problem.offline_form", request=label(request)))


def _decide(asked: _Asked, reply_id: str) -> _Said:
    question = asked.said[-1] if asked.said else ""
    text = "\n".join(asked.results) or question
    # Results with no calls belong to a conversation that the provider holds.
    left = [name for name in asked.tools if name not in asked.called and (asked.called or not asked.results)]
    chosen = [name for name in left if not _CLOSING.match(name)] or left[:1]
    if asked.must_call:
        # The answer is a call too, of the tool that is offered last.
        chosen = chosen[:1] or list(asked.tools)[-1:]
    if not chosen:
        if asked.answer_schema is not None:
            text = json.dumps(from_schema(asked.answer_schema, text, turn=asked.turns), ensure_ascii=False)
        return _Said(reply_id, text)
    calls = []
    for number, name in enumerate(chosen[:1] if asked.one_at_a_time else chosen):
        # A tool that stands for a structured answer is named after its class.
        is_answer = bool(_CLOSING.match(name)) or (asked.must_call and name[0].isupper())
        schema, words = {"type": "object"} | asked.tools[name], text if is_answer else question
        arguments = from_schema(schema, words, turn=asked.turns, are_arguments=not is_answer)
        calls.append((f"call_{reply_id}{number}", name, arguments))
    return _Said(reply_id, calls=calls)


def _text_of(content: Any) -> str:
    """A message's content is text, or a list of parts."""
    if isinstance(content, list):
        return " ".join(filter(None, (part.get("text") if isinstance(part, dict) else str(part) for part in content)))
    return content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)


def _narrow(asked: _Asked, mode: str, only: list[str]) -> _Asked:
    """Applies the request's choice of tools."""
    asked.must_call = bool(only) or mode.lower() in ("required", "any")
    asked.tools = {name: schema for name, schema in asked.tools.items() if name in only or not only}
    if mode.lower() == "none":
        asked.tools = {}
    return asked


# OpenAI's chat completions. Ollama's requests have the same form.

_ANY_OBJECT: Schema = {"properties": {"answer": {"type": "string"}}}


def _read_openai(body: Body, answer_format: Body) -> _Asked:
    functions = [tool.get("function", tool) for tool in body.get("tools") or () if tool.get("type") == "function"]
    asked = _Asked({each["name"]: each.get("parameters") or {} for each in functions})
    asked.one_at_a_time = body.get("parallel_tool_calls") is False
    if answer_format.get("type", "text") != "text":
        asked.answer_schema = answer_format.get("json_schema", answer_format).get("schema", _ANY_OBJECT)
    choice = body.get("tool_choice") or "auto"
    if isinstance(choice, str):
        return _narrow(asked, choice, [])
    name = choice.get("function", choice).get("name")
    return _narrow(asked, "auto", [name] if name else [])


def _read_chat(body: Body) -> _Asked:
    asked = _read_openai(body, body.get("response_format") or {})
    for message in body["messages"]:
        asked.turns += message["role"] not in ("system", "developer")
        asked.called.update(call["function"]["name"] for call in message.get("tool_calls") or ())
        if message["role"] in ("tool", "user"):
            (asked.results if message["role"] == "tool" else asked.said).append(_text_of(message.get("content")))
    return asked


def _write_chat(said: _Said, body: Body, streams: bool) -> Reply:
    message: Body = {"role": "assistant", "content": None if said.calls else said.text}
    for index, (call_id, name, arguments) in enumerate(said.calls):
        call = {"id": call_id, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        message.setdefault("tool_calls", []).append(call | {"index": index} if streams else call)
    finish = "tool_calls" if said.calls else "stop"
    base = {"id": f"chatcmpl-{said.id}", "created": 1, "model": body.get("model", "")}
    usage = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
    if not streams:
        choice = {"index": 0, "message": message, "finish_reason": finish}
        return json_reply(base | {"object": "chat.completion", "choices": [choice], "usage": usage})
    choices = [{"index": 0, "delta": delta, "finish_reason": end} for delta, end in ((message, None), ({}, finish))]
    chunks = [base | {"object": "chat.completion.chunk", "choices": [choice]} for choice in choices]
    if (body.get("stream_options") or {}).get("include_usage"):
        chunks.append(chunks[0] | {"choices": [], "usage": usage})
    return event_stream(chunks, "data: [DONE]\n\n")


def _read_ollama(body: Body) -> _Asked:
    asked, wanted = _read_chat(body), body.get("format")
    asked.answer_schema = _ANY_OBJECT if wanted == "json" else wanted or None
    return asked


def _write_ollama(said: _Said, body: Body, streams: bool) -> Reply:
    calls = [{"function": {"name": name, "arguments": arguments}} for _, name, arguments in said.calls]
    base = {"model": body["model"], "message": {"role": "assistant", "content": ""}, "done": False}
    piece = base | {"message": {"role": "assistant", "content": said.text, "tool_calls": calls}}
    end = {"done": True, "done_reason": "stop"}
    if not streams:
        return json_reply(piece | end)
    return Reply(200, f"{json.dumps(piece)}\n{json.dumps(base | end)}\n", [("Content-Type", "application/x-ndjson")])


# OpenAI's responses.


def _read_responses(body: Body) -> _Asked:
    asked = _read_openai(body, (body.get("text") or {}).get("format") or {})
    items = body["input"] if isinstance(body["input"], list) else [{"role": "user", "content": body["input"]}]
    for item in items:
        asked.turns += item.get("role") not in ("system", "developer")
        if item.get("type") == "function_call":
            asked.called.add(item["name"])
        elif item.get("type") == "function_call_output":
            asked.results.append(_text_of(item["output"]))
        elif item.get("role") == "user":
            asked.said.append(_text_of(item["content"]))
    return asked


def _write_responses(said: _Said, body: Body, streams: bool) -> Reply:
    part: Body = {"type": "output_text", "text": said.text, "annotations": [], "logprobs": []}
    calls: list[Body] = [
        {
            "type": "function_call",
            "id": f"fc_{call_id}",
            "call_id": call_id,
            "name": name,
            "arguments": json.dumps(given),
        }
        for call_id, name, given in said.calls
    ]
    message: Body = {"type": "message", "id": f"msg_{said.id}", "role": "assistant", "content": [part]}
    output = [item | {"status": "completed"} for item in calls or [message]]
    usage: Body = dict.fromkeys(("input_tokens", "output_tokens", "total_tokens"), 0)
    usage["input_tokens_details"] = {"cached_tokens": 0, "cache_write_tokens": 0}
    usage["output_tokens_details"] = {"reasoning_tokens": 0}
    response: Body = {"id": f"resp_{said.id}", "object": "response", "created_at": 1, "model": body["model"]}
    response |= {"tools": [], "tool_choice": "auto", "parallel_tool_calls": True, "text": body.get("text")}
    whole = response | {"status": "completed", "output": output, "usage": usage}
    if not streams:
        return json_reply(whole)
    events: list[tuple[str, Body]] = [("created", {"response": response | {"status": "in_progress", "output": []}})]
    for index, item in enumerate(output):
        at: Body = {"output_index": index, "item_id": item["id"]}
        nothing_yet: Body = {"arguments": ""} if calls else {"content": []}
        events.append(("output_item.added", at | {"item": item | nothing_yet}))
        if calls:
            events.append(("function_call_arguments.delta", at | {"delta": item["arguments"]}))
            events.append(("function_call_arguments.done", at | {"arguments": item["arguments"], "name": item["name"]}))
        else:
            at |= {"content_index": 0, "logprobs": []}
            events.append(("content_part.added", at | {"part": part | {"text": ""}}))
            events.append(("output_text.delta", at | {"delta": said.text}))
            events.append(("output_text.done", at | {"text": said.text}))
            events.append(("content_part.done", at | {"part": part}))
        events.append(("output_item.done", at | {"item": item}))
    events.append(("completed", {"response": whole}))
    return event_stream(
        {"type": f"response.{name}", "sequence_number": number, **data} for number, (name, data) in enumerate(events)
    )


# Anthropic.


def _read_anthropic(body: Body) -> _Asked:
    asked = _Asked({tool["name"]: tool["input_schema"] for tool in body.get("tools") or () if "input_schema" in tool})
    choice = body.get("tool_choice") or {"type": "auto"}
    asked.one_at_a_time = bool(choice.get("disable_parallel_tool_use"))
    asked.answer_schema = ((body.get("output_config") or {}).get("format") or body.get("output_format") or {}).get(
        "schema"
    )
    for message in body["messages"]:
        asked.turns += 1
        blocks = message["content"] if isinstance(message["content"], list) else []
        asked.called.update(block["name"] for block in blocks if block["type"] == "tool_use")
        asked.results += [_text_of(block.get("content")) for block in blocks if block["type"] == "tool_result"]
        if message["role"] == "user" and (text := _text_of(message["content"])):
            asked.said.append(text)
    return _narrow(asked, choice["type"], [choice["name"]] if "name" in choice else [])


def _write_anthropic(said: _Said, body: Body, streams: bool) -> Reply:
    calls: list[Body] = [
        {"type": "tool_use", "id": call_id, "name": name, "input": given} for call_id, name, given in said.calls
    ]
    blocks: list[Body] = calls or [{"type": "text", "text": said.text}]
    usage = {"input_tokens": 0, "output_tokens": 0}
    message = {
        "id": f"msg_{said.id}",
        "type": "message",
        "role": "assistant",
        "model": body.get("model"),
        "usage": usage,
    }
    end = {"stop_reason": "tool_use" if calls else "end_turn", "stop_sequence": None}
    if not streams:
        return json_reply(message | end | {"content": blocks})
    events: list[Body] = [{"type": "message_start", "message": message | dict.fromkeys(end) | {"content": []}}]
    for index, block in enumerate(blocks):
        nothing_yet: Body = {"input": {}} if calls else {"text": ""}
        delta = {"type": "text_delta", "text": said.text}
        if calls:
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        events.append({"type": "content_block_start", "index": index, "content_block": block | nothing_yet})
        events.append({"type": "content_block_delta", "index": index, "delta": delta})
        events.append({"type": "content_block_stop", "index": index})
    return event_stream([*events, {"type": "message_delta", "delta": end, "usage": usage}, {"type": "message_stop"}])


# Gemini.


def _field(data: Body, *names: str) -> Any:
    """The first that it has. Google takes each name in camelCase or in snake_case."""
    plain = {name.replace("_", "").lower(): value for name, value in data.items()}
    return next((plain[name.lower()] for name in names if plain.get(name.lower())), None)


def _read_gemini(body: Body) -> _Asked:
    declared = [each for tool in body.get("tools") or () for each in _field(tool, "functionDeclarations") or ()]
    asked = _Asked({each["name"]: _field(each, "parametersJsonSchema", "parameters") or {} for each in declared})
    settings = _field(body, "generationConfig") or {}
    if _field(settings, "responseMimeType") == "application/json":
        asked.answer_schema = _field(settings, "responseJsonSchema", "responseSchema") or _ANY_OBJECT
    for content in body["contents"]:
        asked.turns += 1
        parts = content.get("parts") or []
        asked.called.update(call["name"] for part in parts if (call := _field(part, "functionCall")))
        asked.results += [
            _text_of(each.get("response")) for part in parts if (each := _field(part, "functionResponse"))
        ]
        if content.get("role") != "model" and (text := _text_of(parts)):
            asked.said.append(text)
    choice = _field(_field(body, "toolConfig") or {}, "functionCallingConfig") or {}
    return _narrow(asked, choice.get("mode", "auto"), _field(choice, "allowedFunctionNames") or [])


def _write_gemini(said: _Said, _: Body, streams: bool) -> Reply:
    calls: list[Body] = [{"functionCall": {"name": name, "args": arguments}} for _, name, arguments in said.calls]
    candidate = {
        "index": 0,
        "content": {"role": "model", "parts": calls or [{"text": said.text}]},
        "finishReason": "STOP",
    }
    usage = dict.fromkeys(("promptTokenCount", "candidatesTokenCount", "totalTokenCount"), 0)
    whole = {"responseId": said.id, "modelVersion": "scripted", "candidates": [candidate], "usageMetadata": usage}
    return event_stream([whole]) if streams else json_reply(whole)


# Embeddings, and what else is no conversation.


def _vector(text: object, size: int) -> list[float]:
    """The same for the same text. The size is the real model's, which a stored index insists on."""
    draws = random.Random(json.dumps(text))
    return [round(draws.gauss(0, size**-0.5), 6) for _ in range(size)]


def _texts(given: Any) -> list[Any]:
    """One text may be a list too, of tokens."""
    return given if isinstance(given, list) and not all(isinstance(each, int) for each in given) else [given]


def _openai_embeddings(body: Body) -> Body:
    size = body.get("dimensions") or (3072 if "3-large" in body.get("model", "") else 1536)
    vectors: list[Any] = [_vector(text, size) for text in _texts(body["input"])]
    if body.get("encoding_format") == "base64":
        vectors = [base64.b64encode(struct.pack(f"<{size}f", *vector)).decode() for vector in vectors]
    data = [{"object": "embedding", "index": index, "embedding": vector} for index, vector in enumerate(vectors)]
    return {
        "object": "list",
        "model": body.get("model"),
        "data": data,
        "usage": {"prompt_tokens": 0, "total_tokens": 0},
    }


def _gemini_embedding(body: Body) -> Body:
    return {"values": _vector(body["content"]["parts"], _field(body, "outputDimensionality") or 3072)}


_CONVERSATIONS: dict[str, tuple[Callable[[Body], _Asked], Callable[[_Said, Body, bool], Reply]]] = {
    "/chat/completions": (_read_chat, _write_chat),
    "/responses": (_read_responses, _write_responses),
    "/v1/messages": (_read_anthropic, _write_anthropic),
    ":generateContent|:streamGenerateContent": (_read_gemini, _write_gemini),
    "/api/chat": (_read_ollama, _write_ollama),
}
_OTHERS: dict[str, Callable[[Body], Body]] = {
    "(?<!/api)/embeddings": _openai_embeddings,
    ":embedContent": lambda body: {"embedding": _gemini_embedding(body)},
    ":batchEmbedContents": lambda body: {"embeddings": list(map(_gemini_embedding, body["requests"]))},
    "/api/embed": lambda body: {"embeddings": [_vector(text, 768) for text in _texts(body["input"])]},
    "/moderations": lambda _: {"results": [{"flagged": False, "categories": {}, "category_scores": {}}]},
    "/count_tokens|:countTokens": lambda _: {"input_tokens": 1, "totalTokens": 1},
}
