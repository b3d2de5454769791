"""What a server's status, headers and body say."""

import pytest

from engine.resilience import diagnose_reply, kind_of_status, names_bad_key, retry_after
from engine.resilience.errors import wait_named_in


def test_the_kind_changes_at_400_and_at_500():
    assert [kind_of_status(status) for status in (399, 400, 499, 500)] == [None, "refusal", "refusal", "connection"]


@pytest.mark.parametrize(
    ("status", "headers", "body", "kind", "wait"),
    [
        (429, {"Retry-After": "3"}, '{"code": "insufficient_quota"}', "quota", None),
        (429, {"Retry-After": "3"}, "Quota exceeded", "rate_limit", 3),
        (429, {}, '{"code": "rate_limit_exceeded", "message": "Quota exceeded"}', "rate_limit", None),
        (429, {}, "Quota exceeded", "quota", None),
        (429, {}, "Slow down, and try again in 20s", "rate_limit", 20),
        (429, {"Retry-After": "3"}, "Slow down, and try again in 20s", "rate_limit", 3),
        (503, {}, '{"code": "insufficient_quota"}', "connection", None),
        (402, {}, "Your plan allows 60 requests per minute", "quota", None),
    ],
)
def test_a_code_is_believed_before_a_header_and_a_header_before_the_words(status, headers, body, kind, wait):
    diagnosis = diagnose_reply(status, headers, body, idempotent=True)
    assert (diagnosis.kind, diagnosis.retry_after) == (kind, wait)


@pytest.mark.parametrize(("status", "declined"), [(429, True), (503, True), (500, False), (504, False)])
def test_a_write_is_safe_to_repeat_only_if_the_server_declined_it(status, declined):
    assert diagnose_reply(status, {}, "", idempotent=False).safe_to_repeat == declined
    assert diagnose_reply(status, {}, "", idempotent=True).safe_to_repeat


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry-After-Ms": "1500", "Retry-After": "9"}, 1.5),
        ({"Retry-After-Ms": "-1", "Retry-After": "0.5"}, 0.5),
        ({"Retry-After": "0"}, 0),
        ({"Retry-After": "inf"}, None),
        ({"Retry-After": "Wed, 21 Oct 2015 16:28:30 +0900", "Date": "Wed, 21 Oct 2015 07:28:00 GMT"}, 30),
    ],
)
def test_milliseconds_come_first_and_a_date_counts_from_the_servers_own_clock(headers, seconds):
    assert retry_after(headers) == seconds


def test_words_name_a_wait_or_a_bad_key_only_when_they_say_so():
    assert wait_named_in("It took 20s") is None
    assert names_bad_key("API key not valid.") and not names_bad_key("The key 'model' is not valid.")
