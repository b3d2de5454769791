import pytest

from engine.resilience import is_pause, kind_of, retry_after
from engine.resilience.errors import wait_named_in


@pytest.mark.parametrize(
    ("error", "message", "status", "kind"),
    [
        ("httpx.ConnectTimeout", "", None, "timeout"),
        ("ConnectionRefusedError", "", None, "connection"),
        ("RateLimitError", "Error code: 429 - insufficient_quota", None, "quota"),
        ("RateLimitError", "connection pool is busy", None, "rate_limit"),
        ("KeyError", "'timeout'", None, "bug"),
        ("HTTPError", "", 504, "timeout"),
        ("HTTPError", "503 Server Error", None, "connection"),
        ("429", "", None, "rate_limit"),
        ("", "HTTP 403", None, "refusal"),
        ("", "order 429 is odd", None, "other"),
        ("", "500 ms were not enough: timed out", None, "timeout"),
        ("ToolException", "timed out", None, "timeout"),
        ("ToolError", "", None, "refusal"),
        ("", "응답 시간 초과", None, "timeout"),
        ("ResourceNotFoundException", "", None, "refusal"),
        ("FileNotFoundError", "", None, "refusal"),
        ("", "getaddrinfo ENOTFOUND api.test", None, "connection"),
        ("", "503 Server Error: Service Unavailable for url: https://api.test/billing/quota", None, "connection"),
        ("", "HTTPSConnectionPool(host='quota.test', port=443): Read timed out.", None, "timeout"),
        ("", '{"url":"https://api.test/quota","error":"timeout"}', None, "timeout"),
        ("", "GET /network/timeouts was forbidden", None, "refusal"),
        ("", "the billing service timed out on a quotation", None, "timeout"),
        ("", "Check your plan and billing details", 429, "quota"),
        ("", "Quota exceeded for metric 'Requests per minute'", 429, "rate_limit"),
        ("", "분당 요청 한도 초과", None, "rate_limit"),
        ("", "일일 호출 한도 초과", 429, "quota"),
        ("", "429 RESOURCE_EXHAUSTED. " + "Over its quota. " * 40 + "quotaId: CallsPerMinute", None, "rate_limit"),
        ("", "Over its quota. " * 40 + "quotaId: CallsPerDay, retryDelay: 20s", 429, "quota"),
        ("", "Quota exceeded. Please retry in 3.5s", 429, "rate_limit"),
        ("", "Rate limit exceeded: free-models-per-day", 429, "quota"),
        ("", "Rate limit: 60 per minute and 1000 per day", 429, "rate_limit"),
        ("", "Resource has been exhausted (e.g. check quota).", 429, "rate_limit"),
        ("", "Your credit balance is too low", 400, "quota"),
        ("gaierror", "[Errno -3] Temporary failure in name resolution", None, "connection"),
        ("URLError", "<urlopen error [Errno -2] Name or service not known>", None, "connection"),
        ("", "dial tcp: lookup api.test: no such host", None, "connection"),
        ("SSLError", "Max retries exceeded with url: /" + "a" * 400 + " (CERTIFICATE_VERIFY_FAILED)", None, "bug"),
        ("ConnectError", "certificate has expired", None, "bug"),
        ("", "x509: certificate signed by unknown authority", None, "bug"),
        ("SSLEOFError", "EOF occurred in violation of protocol", None, "connection"),
        ("ConnectionError", "https://api.test/certificate-errors was reset", None, "connection"),
        ("", "", 501, "refusal"),
    ],
)
def test_kinds_of_failure(error, message, status, kind):
    assert kind_of(error, message, status) == kind


def test_a_pause_is_known_by_its_name():
    assert all(map(is_pause, ["langgraph.errors.GraphInterrupt", "GraphInterrupt((Interrupt(", "ApprovalRequired"]))
    assert not any(map(is_pause, ["InterruptedError", "KeyboardInterrupt", "GraphRecursionError", ""]))


@pytest.mark.parametrize(("text", "seconds"), [("12s", 12), ("1m30s", 90), ("250ms", 0.25), ("2 seconds", 2)])
def test_a_wait_with_units(text, seconds):
    assert retry_after({"Retry-After": text}) == seconds
    assert wait_named_in(f'{{"retryDelay": "{text}"}}') == wait_named_in(f"Please try again in {text}.") == seconds
