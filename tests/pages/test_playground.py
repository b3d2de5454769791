"""The Playground's widgets and state. The player is JavaScript, so it is tested in tests/browser."""

import pytest
from streamlit.runtime.scriptrunner import StopException

from engine.presets import presets
from engine.scenario import make_scenario
from tests.support.playground import drawn, playground, starting_with, text, visit


def test_the_first_run_shows_one_recovery_and_one_loss():
    trace = visit(drawn(playground().button("run").click())).result
    assert [row.outcome for row in trace.rows_for("run_pandas")] == ["failed", "failed", "ok"]
    assert [item.id for item in trace.items if item.status != "confirmed"] == ["market"]


@pytest.mark.parametrize("place", range(4))
def test_every_probability_slider_changes_the_first_run(place):
    app = drawn(playground().button("run").click())
    before = visit(app).result.rows
    app = drawn(app.slider(f"tool{place}-probability").set_value(0 if place == 0 else 100))
    assert visit(drawn(app.button("run").click())).result.rows != before


def test_sliders_count_retries_and_show_what_they_give():
    app = drawn(playground().slider("tool0-retries-8").set_value(3))
    app = drawn(app.slider("tool0-delay-5").set_value(1.5))
    assert visit(app).scenario.tool_policy("search_web").attempts == 4
    assert "3 retries · waits 1.5, 3, 6 s · still fails 24%" in text(app)


def test_what_overrides_a_slider_is_shown_beside_it():
    shown = text(playground({"tools": {"search_web": {"script": ["timeout", "ok"], "outage": [0, 8]}}}))
    assert "The first attempts are fixed: Timeout, Works." in shown
    assert "always fails from 0 to 8 s" in shown


def test_run_repeats_its_luck_and_new_luck_does_not():
    app = drawn(playground().button("run").click())
    first = visit(app).result
    assert visit(drawn(app.button("run").click())).result.rows == first.rows
    assert visit(drawn(app.button("new_luck").click())).result.scenario.seed != first.scenario.seed


def test_a_changed_setting_shows_its_run_at_once_and_stores_nothing(monkeypatch):
    app = drawn(playground().button("run").click())
    stored = visit(app).result
    monkeypatch.setattr("pages.ui.stored_runs.store_run", None)
    app = drawn(app.slider("tool0-retries-8").set_value(3))
    assert "Web search retries 2 → 3:</span> <b>3 of 4 → 4 of 4 confirmed, 3.9 → 6.2 s" in text(app)
    assert (visit(app).result, visit(app).example.outcome, visit(app).earlier_run) == (None, "complete", stored)
    assert "press run to see" not in text(app).lower()


def test_the_earlier_run_follows_onto_other_luck():
    app = drawn(drawn(playground().slider("tool0-retries-8").set_value(3)).button("new_luck").click())
    before, now = visit(app).earlier_run.scenario, visit(app).result.scenario
    assert (before.seed, before.tool_policy("search_web").attempts) == (now.seed, 3)


def test_another_question_or_preset_has_no_earlier_run():
    app = drawn(playground().slider("tool0-retries-8").set_value(3))
    app = drawn(app.text_input("question").set_value("Fit 3 price?"))
    assert "run-line change" not in text(app) and visit(app).example.scenario.question == "Fit 3 price?"
    app = drawn(app.slider("tool0-retries-8").set_value(4))
    assert "run-line change" not in text(drawn(starting_with(app.selectbox, "preset").set_value("all-well")))


def test_live_search_waits_for_run():
    app = playground()
    shown = visit(app).example
    app.session_state["live-switches"] = {"search": True}
    app = drawn(app.slider("tool0-retries-8").set_value(3))
    assert "Press Run to see their effect" in text(app) and visit(app).example is shown


@pytest.mark.parametrize("language", ["en", "ko"])
@pytest.mark.parametrize("name", presets())
def test_every_preset_draws_with_everything_unfolded_and_runs(name, language):
    app = playground(presets()[name].scenario.to_dict(), unfolded=True, lang=language)
    trace = visit(drawn(app.button("run").click())).result
    assert trace.scenario == presets()[name].scenario.changed({("language",): language})


def test_values_past_the_sliders_ends_are_kept():
    settings = {
        "retry": {"attempts": 50, "base_delay": 86_400},
        "tools": {"search_web": {"failure_probability": 0.005}},
    }
    assert visit(drawn(playground(settings, unfolded=True))).scenario == make_scenario(settings)


def test_a_change_whose_callback_is_cut_short_by_the_next_click_still_counts(monkeypatch):
    app = playground()

    def cut_short(changes):
        monkeypatch.undo()
        raise StopException

    monkeypatch.setattr("pages.ui.session.change", cut_short)
    widget_states = app.slider("tool0-retries-8").set_value(5).root.get_widget_states()
    app._run(widget_states)
    app._run(widget_states)
    assert visit(app).scenario.tool_policy("search_web").attempts == 6


def test_a_mistyped_script_is_named_and_kept_for_correction():
    app = playground(unfolded=True)
    before = visit(app).scenario
    app = drawn(app.text_input("tool0-script").set_value("ok, conection"))
    assert "must be one of" in text(app)
    assert (app.text_input("tool0-script").value, visit(app).scenario) == ("ok, conection", before)


@pytest.mark.parametrize("typed", ["0, 8", "0-8", "0 - 8", "0~8", "[0, 8]", " 0 8 ", "0 s - 8 s", "0초~8초"])
def test_an_outage_as_people_type_it(typed):
    app = drawn(playground(unfolded=True).text_input("tool0-outage").set_value(typed))
    assert visit(app).scenario.tool("search_web").outage == (0, 8)


@pytest.mark.parametrize(
    ("language", "typed"),
    [
        ("en", "Connection error, rate-limit, Works"),
        ("ko", "연결 오류, 요청제한, 성공"),
        ("ko", "connection rate_limit ok"),
    ],
)
def test_a_script_in_the_words_that_the_page_shows(language, typed):
    app = drawn(playground(unfolded=True, lang=language).text_input("tool0-script").set_value(typed))
    assert visit(app).scenario.tool("search_web").script == ("connection", "rate_limit", "ok")


def test_a_number_past_its_limit_is_refused_and_nothing_is_lost():
    app = playground(unfolded=True)
    before = visit(app).scenario
    app = drawn(app.text_input("retry-multiplier").set_value("11"))
    assert "from 1 to 10" in text(app)
    assert visit(app).scenario == before


def test_a_decimal_comma_is_a_decimal_mark():
    app = drawn(playground(unfolded=True).text_input("retry-timeout").set_value("0,5"))
    assert (visit(app).scenario.retry.timeout, app.text_input("retry-timeout").value) == (0.5, "0.5")


def test_refused_text_and_its_reason_stay_until_it_is_corrected():
    app = drawn(playground(unfolded=True).text_input("tool0-script").set_value("ok conection"))
    app = drawn(drawn(app.button("run").click()).text_input("retry-multiplier").set_value("3"))
    assert app.text_input("tool0-script").value == "ok conection"
    assert "conection" in text(app)
    app = drawn(app.text_input("tool0-script").set_value("ok connection"))
    assert visit(app).scenario.tool("search_web").script == ("ok", "connection")
    assert "conection" not in text(app)


@pytest.mark.parametrize("field", ["tool0-script", "roles0-script"])
def test_folding_a_form_does_not_hide_its_refusal(field):
    app = drawn(playground(unfolded=True).text_input(field).set_value("conection"))
    app.session_state["remembered"] = {}
    app = drawn(app)
    assert field not in [each.key for each in app.text_input]
    assert "conection" in text(app)


def test_another_story_clears_refused_text():
    app = drawn(playground(unfolded=True).text_input("tool0-script").set_value("conection"))
    app = drawn(app.selectbox("run-story-en").set_value("price"))
    assert "conection" not in text(app) + "".join(field.value for field in app.text_input)


@pytest.mark.parametrize("story", ["price", "leave", "custom"])
def test_another_story_keeps_what_it_shares(story):
    app = playground({"retry": {"attempts": 5}, "tools": {"search_web": {"latency": 2}}}, unfolded=True)
    scenario = visit(drawn(app.selectbox("run-story-en").set_value(story))).scenario
    assert (scenario.story, scenario.retry.attempts) == (story, 5)
    assert scenario.tool("search_web").latency == (0.3 if story == "leave" else 2)


def test_a_story_made_custom_keeps_its_tools_names_and_writes():
    app = playground({"story": "leave"}, unfolded=True)
    tool = visit(drawn(app.selectbox("run-story-en").set_value("custom"))).scenario.tool("request_leave")
    assert (tool.label.ko, tool.writes) == ("휴가 신청", True)


def test_a_secret_in_the_question_is_masked_as_it_is_entered():
    app = drawn(playground().text_input("question").set_value("Fit 5 재고? 주민번호 900101-1234567입니다"))
    assert "1234567" not in app.text_input("question").value


def test_fifty_tools_are_shown_a_few_at_a_time():
    app = playground({"story": "custom", "tools": {f"도구 {number}": {} for number in range(50)}})
    app = drawn(app.selectbox("tool-page-50-en").set_value(8))
    assert [slider.key for slider in app.slider if "probability" in slider.key] == [
        "tool48-probability",
        "tool49-probability",
    ]


def test_a_damaged_link_gives_a_message_and_the_defaults():
    app = playground(s="1.broken", lang="ko")
    assert "링크가 손상되었습니다" in text(app)
    assert visit(app).scenario.tools == presets()["first-look"].scenario.tools


OWN_TOOLS = {"story": "custom", "tools": {"claims": {"fact": "The claim was paid."}}}


def test_visitors_open_on_one_shared_example_that_is_not_their_run():
    first, second = visit(playground()), visit(playground())
    assert first.example is second.example
    assert (first.example.outcome, first.result) == ("partial", None)


def test_a_presets_caption_stands_only_over_its_own_run():
    app = drawn(playground().button("run").click())
    assert "web search does not" in text(app)
    assert "web search does not" not in text(drawn(app.button("new_luck").click()))
    assert "web search does not" not in text(playground(presets()["first-look"].scenario.to_dict() | {"seed": 1}))


def test_choosing_the_same_preset_again_restores_its_question():
    app = playground()
    usual = app.text_input("question").value
    app = drawn(app.text_input("question").set_value("Fit 3 price?"))
    assert app.selectbox("preset-en ").value == "Changed: One recovers, one stays down"
    app = drawn(app.selectbox("preset-en ").set_value("first-look"))
    assert app.text_input("question ").value == usual


def test_own_tools_come_back_after_several_presets_and_a_slider():
    app = playground(OWN_TOOLS)
    for name in ("search-down", "all-well"):
        app = drawn(starting_with(app.selectbox, "preset").set_value(name))
        app = drawn(starting_with(app.slider, "tool0-retries").set_value(7))
    app = drawn(app.button("undo").click())
    assert visit(app).scenario == make_scenario(OWN_TOOLS)
    assert visit(drawn(app.button("undo").click())).scenario.tool_policy("search_web").attempts == 8


def test_going_from_preset_to_preset_offers_no_undo():
    app = drawn(playground().selectbox("preset-en").set_value("all-well"))
    assert "undo" not in [button.key for button in app.button]


def test_the_plain_view_has_no_question_box_seed_or_engineers_pages():
    app = playground(view="plain")
    assert [link.proto.label for link in app.get("page_link")] == ["Playground", "Lessons"]
    assert (len(app.text_input), len(app.slider)) == (0, 0)
    assert "new_luck" not in [button.key for button in app.button]


def test_a_backup_and_a_saved_copy_are_set_under_more():
    app = playground({"tools": {"search_web": {"failure_probability": 1}}}, unfolded=True)
    for label in ("It has a backup", "It has a saved copy"):
        app = drawn(next(toggle for toggle in app.toggle if toggle.label == label).set_value(True))
    app = drawn(next(box for box in app.text_input if box.label == "The copy's age (s)").set_value("7200"))
    assert visit(app).scenario.tool("search_web").saved_copy.age == 7200
    assert visit(drawn(app.button("run").click())).result.item("market").source == "backup"


@pytest.mark.parametrize("language", ["en", "ko"])
def test_a_question_is_picked_from_the_storys_own_and_replaces_a_refused_one(language):
    app = drawn(playground(lang=language).text_input("question").set_value("x" * 2_001))
    question = app.menu_button("pick-question").options[1]
    app = drawn(app.menu_button("pick-question").click(question))
    assert visit(app).scenario.question == starting_with(app.text_input, "question").value == question


def test_a_reference_to_another_tabs_settings_waits_for_the_browser_and_changes_nothing():
    app = playground(s="tab.0123456789abcdef")
    assert visit(app).scenario == presets()["first-look"].scenario
    assert "could not be opened" not in text(app)


def test_control_characters_in_a_label_reach_no_part_of_the_page():
    page = text(playground({"story": "custom", "tools": {"a": {"label": "Order\x0b\x1b\u202elookup"}}}))
    assert "lookup" in page and not set(page) & set("\x0b\x1b\u202e")
