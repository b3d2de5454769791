import pytest

from engine import QuotaError, RateLimitError, ToolError, safe_call


def raising(error):
    raise error


def test_arguments_reach_the_function_and_its_value_comes_back():
    assert safe_call(int, "ff", base=16) == {"ok": True, "value": 255, "error": None, "error_type": None, "attempts": 1}


def test_waits_keep_doubling_and_none_follows_the_last_attempt(waits):
    result = safe_call(raising, ConnectionResetError("reset"), tries=5, base_delay=10)
    assert (result["ok"], result["error"], result["error_type"]) == (False, "reset", "ConnectionResetError")
    assert (result["attempts"], waits) == (5, [10, 20, 40, 80])


@pytest.mark.parametrize("error", [KeyError("id"), QuotaError(), ToolError("no"), OSError()])
def test_a_permanent_error_is_tried_once(error, waits):
    assert (safe_call(raising, error)["attempts"], waits) == (1, [])


def test_other_errors_can_be_named_as_transient():
    assert safe_call(raising, KeyError(), transient=LookupError)["attempts"] == 3


@pytest.mark.parametrize(("retry_after", "expected"), [("7", [7, 7]), ("soon", [0.5, 1]), (3600, [])])
def test_retry_after_is_honoured_ignored_if_senseless_and_never_a_hang(retry_after, expected, waits):
    safe_call(raising, RateLimitError(retry_after=retry_after))
    assert waits == expected


def test_an_error_s_message_is_masked():
    assert safe_call(raising, ValueError("bad key sk-abcdef1234567890abcdef"))["error"] == "bad key [masked]"


def test_an_interrupt_passes_through():
    with pytest.raises(KeyboardInterrupt):
        safe_call(raising, KeyboardInterrupt())


@pytest.mark.parametrize("option", [{"tries": 0}, {"base_delay": -1}, {"transient": ["KeyError"]}])
def test_a_senseless_option_is_refused_by_name(option):
    with pytest.raises((ValueError, TypeError), match=next(iter(option))):
        safe_call(int, **option)
