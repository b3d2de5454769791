"""One chat completion from an OpenAI-compatible server, and the row that it leaves."""

import asyncio
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl

import openai

from ..inputs import InputError
from ..text import Message, literal, say
from ..trace import Recorder, Row
from .foreign_text import one_line
from .model_errors import RefusalError, UnreadableReplyError, error_for_no_reply, error_for_refusal, explained
from .replies import Reply, read_reply
from .settings import ModelServer

LARGEST_REPLY_BYTES = 1024 * 1024
# OpenAI refuses these in a request that offers no tools, as the planner's and the synthesizer's do.
TOOL_OPTIONS = ("tool_choice", "parallel_tool_calls")

Json = dict[str, Any]


class Chat:
    def __init__(self, server: ModelServer) -> None:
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
