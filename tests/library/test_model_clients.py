"""`safe_call` and the exported code around the providers' own SDKs, against a loopback server."""

import functools
import json
import struct
import zlib

import anthropic
import botocore.config
import botocore.session
import httpx2
import openai
import pytest
from google import genai

from engine import safe_call
from engine.exports import export_policy
from engine.scenario import Scenario
from tests.support.clients import NO_AUTHORITIES
from tests.support.loopback import RESET, Response

HELLO = [{"role": "user", "content": "hello"}]


@functools.cache
def aws_session():
    session = botocore.session.Session()
    session.set_credentials("none", "none")
    return session


def aws(service, url):
    once = botocore.config.Config(retries={"total_max_attempts": 1})
    return aws_session().create_client(service, "us-east-1", endpoint_url=url, config=once)


def bedrock(url):
    aws("bedrock-runtime", url).converse(modelId="m")


def bedrock_stream(url):
    list(aws("bedrock-runtime", url).converse_stream(modelId="m")["stream"])


def queue_a_message(url):
    aws("sqs", url).send_message(QueueUrl=url, MessageBody="pay")


def gemini_client(url):
    trust = {"verify": NO_AUTHORITIES, "ssl": NO_AUTHORITIES}
    return genai.Client(
        api_key="none", http_options={"base_url": url, "client_args": trust, "async_client_args": trust}
    )


def gemini(url):
    with gemini_client(url) as client:
        client.models.generate_content(model="m", contents="hello")


def gemini_stream(url):
    with gemini_client(url) as client:
        list(client.models.generate_content_stream(model="m", contents="hello"))


def client_of(kind, url):
    return kind(base_url=url, api_key="none", max_retries=0, http_client=httpx2.Client(verify=NO_AUTHORITIES))


def claude_stream(url):
    with client_of(anthropic.Anthropic, url) as client:
        list(client.messages.create(model="m", max_tokens=9, messages=HELLO, stream=True))


def openai_stream(url):
    with client_of(openai.OpenAI, url) as client:
        list(client.chat.completions.create(model="m", messages=HELLO, stream=True))


def google_error(code, *details):
    message = "You exceeded your current quota, please check your plan and billing details." if code == 429 else "No."
    return Response({"error": {"code": code, "message": message, "details": details}}, code)


def aws_error(status, code, message="No."):
    return Response({"message": message, "__type": code}, status, {"x-amzn-ErrorType": code})


def stream(error, start=""):
    return Response(f"{start}data: {json.dumps(error)}\n\n", headers={"Content-Type": "text/event-stream"})


def claude_error(kind):
    return stream({"type": "error", "error": {"type": kind, "message": "No."}}, "event: error\n")


def aws_stream_error(code):
    """One message of AWS's event stream: two lengths, a checksum, the headers, the payload and another checksum."""
    named = {b":message-type": b"exception", b":exception-type": code.encode()}
    headers = b"".join(
        bytes([len(name)]) + name + struct.pack(">BH", 7, len(text)) + text for name, text in named.items()
    )
    payload = b'{"message": "No."}'
    lengths = struct.pack(">II", len(headers) + len(payload) + 16, len(headers))
    message = lengths + struct.pack(">I", zlib.crc32(lengths)) + headers + payload
    return Response(message + struct.pack(">I", zlib.crc32(message)))


BY_THE_MINUTE = google_error(429, {"quotaId": "RequestsPerMinute"}, {"retryDelay": "20s"})
REPLIES = [
    (gemini, BY_THE_MINUTE, 3),
    (gemini, google_error(429, {"quotaId": "RequestsPerDay"}, {"retryDelay": "20s"}), 1),
    (gemini, google_error(503), 3),
    (gemini, google_error(500), 3),
    (gemini, google_error(400), 1),
    (gemini, RESET, 3),
    (gemini_stream, google_error(500), 3),
    (gemini_stream, stream({"error": {"code": 503, "message": "Overloaded"}}), 3),
    (gemini_stream, stream({"error": {"code": 500, "message": "Internal"}}), 3),
    (bedrock, aws_error(429, "ThrottlingException", "Too many requests, please wait before trying again."), 3),
    (bedrock, aws_error(429, "ThrottlingException", "Too many tokens per day, please wait."), 1),
    (bedrock, aws_error(400, "ThrottlingException"), 3),
    (bedrock, aws_error(500, "InternalServerException"), 3),
    (bedrock, aws_error(400, "ValidationException"), 1),
    (bedrock, RESET, 3),
    (bedrock_stream, aws_stream_error("throttlingException"), 3),
    (bedrock_stream, aws_stream_error("validationException"), 1),
    (claude_stream, claude_error("overloaded_error"), 3),
    (claude_stream, claude_error("api_error"), 3),
    (claude_stream, claude_error("invalid_request_error"), 1),
    (claude_stream, Response({}, 529), 3),
    (openai_stream, stream({"error": {"type": "server_error", "message": "No."}}), 3),
    (openai_stream, stream({"error": {"code": 502, "message": "No."}}), 3),
    (openai_stream, stream({"error": {"message": "The server is overloaded."}}), 3),
    (openai_stream, stream({"error": {"code": "insufficient_quota", "message": "No."}}), 1),
]


@pytest.fixture(scope="module")
def exported():
    module = {}
    exec(export_policy(Scenario(), "search_web", "tenacity").code, module)
    return module["policy"]


@pytest.mark.parametrize(("ask", "reply", "attempts"), REPLIES)
def test_safe_call_and_the_exported_code_retry_the_same(ask, reply, attempts, server, exported):
    server.reply = lambda _: reply
    result = safe_call(ask, server.url)
    assert (result["ok"], result["attempts"], len(server.requests)) == (False, attempts, attempts), result
    assert safe_call(exported, ask, server.url, tries=1)["error_type"] == result["error_type"]
    assert len(server.requests) == 2 * attempts


def test_gemini_s_wait_is_honoured(server, waits, exported):
    server.reply = lambda _: BY_THE_MINUTE
    safe_call(gemini, server.url)
    with pytest.raises(genai.errors.ClientError):
        exported(gemini, server.url)
    assert waits == [20] * 4


def test_an_aws_write_is_repeated_only_if_it_was_not_carried_out(server, closed_port):
    def attempts(reply):
        server.reply = lambda _: reply
        return safe_call(queue_a_message, server.url)["attempts"]

    assert [attempts(reply) for reply in (RESET, aws_error(500, "Oops"), aws_error(400, "RequestThrottled"))] == [
        1,
        1,
        3,
    ]
    assert safe_call(queue_a_message, closed_port)["attempts"] == 3
