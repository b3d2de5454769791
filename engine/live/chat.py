"""Chat completions from an OpenAI-compatible server, the rows that they leave, and a test of the connection."""

import asyncio
import contextlib
import time
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from ..inputs import InputError
from ..text import Message, literal, one_line, say
from ..trace import Recorder, Row
from .replies import (
    CutOffError,
    RefusalError,
    Reply,
    RequestError,
    UnreadableReplyError,
    error_for_no_reply,
    error_for_refusal,
    explained,
    read_reply,
)
from .settings import ModelServer, request_seconds

LARGEST_REPLY_BYTES = 1024 * 1024
# OpenAI refuses these in a request that offers no tools, as the planner's and the synthesizer's do.
TOOL_OPTIONS = ("tool_choice", "parallel_tool_calls")

Json = dict[str, Any]


class Chat:
    def __init__(self, server: ModelServer) -> None:
        import openai  # It is an extra, and takes a second to import.

        self._server = server
        # The client would put its path after a query such as Azure's ?api-version=…, whose key has its own header.
        address, _, query = server.address.partition("?")
        parameters = dict(parse_qsl(query))
        try:
            self._client = openai.AsyncOpenAI(
                base_url=address.rstrip("/").removesuffix("/chat/completions"),
                api_key=server.key,
                default_query=parameters,
                default_headers={"api-key": server.key} if "api-version" in parameters else None,
                # The agent retries and keeps time. A client that did so too would make requests that no row shows.
                max_retries=0,
                timeout=None,
            )
        except Exception:
            raise InputError(say("live.setup.bad_address")) from None
        self._completions: Any = self._client.chat.completions.with_streaming_response

    async def close(self) -> None:
        await self._client.close()

    async def ask(
        self,
        messages: list[Json],
        tools: list[Json],
        timeout: float | None,
        recorder: Recorder,
        parent: Row,
        *,
        needs_text: bool = False,
    ) -> Reply:
        """A failure is raised into `parent`, which is the one that is retried."""
        row = recorder.begin("model", self._server.model, step=recorder.next_step(), parent=parent)
        try:
            async with asyncio.timeout(timeout):
                reply = await self.complete(messages, tools, row)
            if needs_text and not reply.text:
                raise UnreadableReplyError
        except asyncio.CancelledError as cancellation:
            recorder.fail(row, cancellation, say("run.result.cancelled"), None)
            raise
        except Exception as error:
            recorder.fail(row, error, explained(error), None)
            raise
        recorder.succeed(row, _summary(reply))
        return reply

    async def complete(self, messages: list[Json], tools: list[Json], row: Row | None = None) -> Reply:
        """Raises only errors that are safe to show. A refusal's status is noted on `row`."""
        status, headers, body = await self._post(messages, tools)
        try:
            if status >= 400:
                raise RefusalError(status, body.decode(errors="replace"))
            return read_reply(body, self._server.key)
        except RefusalError as refusal:
            if row:
                row.note = say("live.note.status" if status >= 400 else "live.note.error_in_reply", status=status)
            raise error_for_refusal(refusal, headers, offered_tools=bool(tools)) from None

    async def _post(self, messages: list[Json], tools: list[Json]) -> tuple[int, Mapping[str, str], bytes]:
        import openai

        server, body = self._server, b""
        options = {name: value for name, value in server.options.items() if tools or name not in TOOL_OPTIONS}
        try:
            request = self._completions.create(
                model=server.model, messages=messages, tools=tools or openai.omit, extra_body=options
            )
            # The completion comes whole. Only its bytes are read in pieces, so that an endless one can be cut off.
            async with request as response:
                async for piece in response.iter_bytes():
                    body += piece
                    if len(body) > LARGEST_REPLY_BYTES:
                        break
        except openai.APIStatusError as refusal:
            return refusal.status_code, refusal.response.headers, refusal.response.content
        except Exception as error:
            raise error_for_no_reply(error) from None
        if len(body) > LARGEST_REPLY_BYTES:
            raise UnreadableReplyError
        return response.status_code, response.headers, body


def _summary(reply: Reply) -> Message:
    if reply.calls:
        return say("live.model.calls", tools=one_line(", ".join(call.tool for call in reply.calls), 160))
    return literal(one_line(reply.text, 160)) if reply.text else say("live.model.silent")


_MESSAGES: list[Json] = [{"role": "user", "content": "What does the Fit 5 cost? Call the tool to find out."}]
_TOOL: Json = {
    "type": "function",
    "function": {
        "name": "get_price",
        "description": "Get a product's price.",
        "parameters": {"type": "object", "properties": {"product": {"type": "string"}}, "required": ["product"]},
    },
}
# llama-server, with tool calling switched off, refuses tools with a 500.
_REFUSALS = (RequestError, ConnectionError)


class ConnectionTest(NamedTuple):
    """`text` holds neither the server's address nor its words."""

    works: bool
    text: Message


async def try_server(server: ModelServer) -> ConnectionTest:
    chat = Chat(server)
    try:
        async with asyncio.timeout(request_seconds()):
            return await _try_tools(chat)
    except Exception as error:
        return ConnectionTest(False, explained(error))
    finally:
        await chat.close()


async def _try_tools(chat: Chat) -> ConnectionTest:
    started = time.monotonic()
    try:
        reply = await chat.complete(_MESSAGES, [_TOOL])
    except _REFUSALS:
        # If the tool is not what it minds, this one fails too, and says what is.
        with contextlib.suppress(CutOffError):
            await chat.complete(_MESSAGES, [])
        try:
            # The first failure may have been a passing one.
            reply = await chat.complete(_MESSAGES, [_TOOL])
        except _REFUSALS:
            return ConnectionTest(False, say("live.connection.no_tools"))
    if not reply.calls:
        return ConnectionTest(False, say("live.connection.no_call"))
    return ConnectionTest(True, say("live.connection.works", seconds=round(time.monotonic() - started, 1)))
