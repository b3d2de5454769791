from engine.agent import run
from engine.stories import friendly_name, story_of
from engine.text import render
from tests.support.scenarios import always, answer, ids, scenario, verdict


def custom(tools, **settings):
    return run(scenario(story="custom", tools=tools, **settings))


def test_every_tool_is_asked_by_a_worker_of_its_own_whatever_the_question():
    trace = custom({"api": {}, "결제 조회": {}}, question="What's the weather?")
    assert (trace.plan, ids(trace.items)) == (["api_worker", "결제 조회_worker"], ["api", "결제 조회"])
    assert trace.outcome == "complete"


def test_fixed_facts_are_not_passed_off_as_the_answer_to_another_question():
    own = {"default_question": {"en": "Where is order 1?", "ko": "주문 1은 어디 있나요?"}}
    other = custom({"api": {}}, question="Where is order 2?", **own)
    assert "whatever is asked. They were written for this question: Where is order 1?" in answer(other)
    for settings in (own, own | {"question": "주문 1은 어디 있나요?"}, {}):
        assert custom({"api": {}}, **settings).answer.notice is None


def test_a_question_typed_over_tools_that_have_none_of_their_own_is_said_to_be_unread():
    assert "the same fixed facts whatever is asked" in answer(custom({"api": {}}, question="Is the Fit 5 waterproof?"))


def test_the_tools_of_one_worker_run_in_the_files_order():
    trace = custom({"b": {"worker": "Clerk"}, "a": {"worker": " clerk"}})
    assert [(row.worker, row.target, row.start) for row in trace.rows if row.layer == "tool"] == [
        ("Clerk", "b", 1.0),
        ("Clerk", "a", 1.3),
    ]


def test_texts_follow_the_language_and_one_language_serves_for_both():
    tools = {"api": {"label": {"en": "Orders", "ko": "주문"}, "fact": {"en": "It shipped {today}."}}}
    assert "Orders: It shipped {today}." in answer(custom(tools))
    assert "주문: It shipped {today}." in answer(custom(tools, language="ko"))


def test_the_guess_is_what_gets_invented():
    trace = custom({"api": always("bug", fact="It shipped.", guess="It arrived.")}, off=["report_failures"])
    assert verdict(trace, "api") == ("invented", "permanent_error")
    assert "It arrived." in answer(trace) and "It shipped." not in answer(trace)


def test_only_a_tool_that_writes_leaves_an_effect():
    assert [effect.tool for effect in custom({"look": {}, "pay": {"writes": True}}).effects] == ["pay"]


def test_a_tool_may_share_its_name_with_a_role_and_keeps_its_own_script():
    trace = custom({"planner": {"worker": "planner", "script": ["bug"]}})
    assert [(row.layer, row.error) for row in trace.rows_for("planner")] == [
        ("planner", None),
        ("worker", None),
        ("tool", "KeyError"),
    ]


def test_a_target_goes_by_its_label_or_else_by_its_own_name():
    story = story_of(scenario(story="custom", tools={"api": {"label": "Orders"}}))
    targets = [("tool", "api"), ("worker", "api_worker"), ("tool", "other")]
    assert [render(friendly_name(story, *target), "en") for target in targets] == ["Orders", "Orders worker", "other"]


def test_the_apps_own_name_for_a_worker_is_translated_and_a_users_is_not():
    story = story_of(scenario(story="custom", tools={"a": {"worker": "assistant"}, "b": {"worker": "clerk"}}))
    assert [render(friendly_name(story, "worker", name), "ko") for name in story.team] == ["도우미", "clerk"]
