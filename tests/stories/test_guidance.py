import dataclasses
from typing import get_args

import pytest

from engine.agent import run
from engine.scenario import make_scenario
from engine.stories import guidance
from engine.text import LANGUAGES, render
from engine.trace import Reason
from tests.support.scenarios import always, scenario

OWN = {"reply": "Please try again later.", "next_step": "Ask once more.", "contact": "Extension 12"}


def told(trace, item, language="en"):
    return {part: render(text, language) for part, text in guidance(trace, trace.item(item))._asdict().items()}


def custom(tools, **settings):
    return run(make_scenario({"story": "custom", "tools": tools, **settings}))


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("reason", get_args(Reason))
def test_every_reason_has_its_guidance_for_a_lookup_and_for_a_write(reason, language):
    trace = run(scenario(story="leave"))
    trace.answer.items = [dataclasses.replace(item, status="unconfirmed", reason=reason) for item in trace.items]
    subjects = {"en": ("your leave balance", "your leave request"), "ko": ("남은 연차", "휴가 신청")}[language]
    for item, subject in zip(("balance", "request"), subjects, strict=True):
        assert subject in told(trace, item, language)["reply"]


@pytest.mark.parametrize("failure", ["connection", "bug", "refusal", "quota", "empty"])
def test_a_write_that_surely_failed_says_that_nothing_was_booked(failure):
    reply = told(run(scenario(story="leave", request_leave=always(failure))), "request")["reply"]
    assert "booked or changed" in reply and "check" not in reply


@pytest.mark.parametrize("refund", [{}, always("lost_reply")])
def test_no_gap_beside_a_write_that_may_have_happened_invites_the_whole_request_again(refund):
    words = told(custom({"Refund": refund | {"writes": True}, "notify": always("timeout")}, assistant=OWN), "notify")
    assert words["next_step"].startswith("Don't send the whole request again, because “Refund” could then happen twice")
    assert words["reply"].startswith("We sent your request but" if refund else "We have completed your request.")
    assert "don't send your request again" in words["reply"]
    assert OWN["reply"] not in words["reply"] and OWN["next_step"] not in words["next_step"]


def test_own_wording_beside_a_write_that_failed_says_so_in_one_reply():
    trace = custom({"a": always("connection"), "b": always("connection", writes=True)}, assistant=OWN)
    assert told(trace, "a")["reply"] == told(trace, "b")["reply"]
    assert told(trace, "a")["reply"].endswith("nothing was booked or changed for that. Please try again later.")


def test_own_wording_is_for_a_failed_lookup_and_never_for_a_write():
    assert OWN.items() <= told(custom({"orders": always("connection")}, assistant=OWN), "orders").items()
    words = told(custom({"pay": always("lost_reply", writes=True)}, assistant=OWN), "pay")
    assert "don't send your request again" in words["reply"] and words["contact"] == "Extension 12"


def test_a_customer_hears_the_topic_or_plain_words_and_never_a_systems_name():
    down = always("connection", label="Claims system")
    assert "We couldn't check your claim just now" in told(custom({"a": down | {"topic": "your claim"}}), "a")["reply"]
    assert "We couldn't check some of the details you need" in told(custom({"a": down}), "a")["reply"]


def test_of_two_writes_the_one_that_failed_is_not_called_the_whole_request():
    trace = custom({"a": {"writes": True}, "b": always("connection", writes=True)})
    assert "could not complete one part of your request" in told(trace, "b")["reply"]


def test_the_reply_from_a_saved_copy_gives_its_age():
    trace = custom({"a": always("connection", fact="It left.", saved_copy={"age": 90})}, assistant=OWN)
    assert told(trace, "a")["reply"].startswith("Our latest information is from 1.5 minutes ago: “It left.”")
