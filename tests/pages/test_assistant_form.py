"""Make it ours: the plain view's form for an organisation's own assistant."""

from engine.presets import presets, situations, starters
from engine.text import render
from tests.support.playground import drawn, playground, starting_with, text, visit


def typed(app, key, words):
    return drawn(starting_with([*app.text_input, *app.text_area], key).set_value(words))


def press(app, key):
    return drawn(app.button(key).click())


def labels(app):
    return [render(tool.label.as_message(), "en") for tool in visit(app).scenario.tools.values()]


def test_every_situation_plays_on_the_systems_that_were_typed():
    app = press(playground(view="plain"), "open-ours")
    app = press(typed(app, "ours0-name", "Claims system"), "remove-system-1")
    app = press(typed(press(app, "add-system"), "ours2-name", "Bank"), "play-ours")
    systems = ["Claims system", "Delivery booking", "Bank"]
    assert labels(app) == systems
    for name, situation in situations(visit(app).scenario).items():
        app = drawn(starting_with(app.pills, "situation").set_value(name))
        assert (visit(app).result.scenario, labels(app)) == (situation.scenario, systems)
    assert "undo" not in [button.key for button in app.button]


def test_the_rates_that_were_chosen_outlast_every_situation_and_travel_in_the_link():
    app = press(playground(view="plain"), "open-ours")
    app = press(drawn(starting_with(app.selectbox, "ours1-frequency").set_value(0.3)), "play-ours")
    app = drawn(starting_with(app.pills, "situation").set_value("maybe-sent"))
    own, played = visit(app).scenario, visit(app).result.scenario
    assert [tool.failure_probability for tool in own.tools.values()] == [0.1, 0.3, 0.1]
    assert played.tool("reschedule").failure == "lost_reply"
    linked = visit(playground(own.to_dict(), view="plain", situation="maybe-sent", questions="250"))
    assert (linked.scenario, linked.example.scenario, linked.questions_a_day) == (own, played, 250)


def test_a_mistake_is_named_and_loses_nothing():
    app = typed(press(playground(view="plain"), "open-ours"), "ours-contact", "Extension 204")
    app = press(typed(app, "ours0-name", ""), "play-ours")
    assert "System 1 needs a name" in text(app)
    assert visit(app).scenario == presets()["first-look"].scenario
    app = press(press(app, "close-ours"), "open-ours")
    app = press(drawn(starting_with(app.pills, "starter").set_value("refund")), "undo")
    assert starting_with(app.text_input, "ours-contact").value == "Extension 204"


def test_editing_keeps_failures_that_were_set_by_hand():
    own = starters()["delivery"].scenario.changed({("tools", "orders", "failure_probability"): 0.37})
    app = press(playground(own.to_dict(), view="plain"), "open-ours")
    scenario = visit(press(typed(app, "ours-name", "Parcel bot"), "play-ours")).scenario
    assert (scenario.assistant.name.en, scenario.tool("orders").failure_probability) == ("Parcel bot", 0.37)


def test_going_back_to_the_examples_can_be_undone():
    own = starters()["delivery"].scenario
    app = press(press(playground(own.to_dict(), view="plain"), "open-ours"), "examples")
    assert visit(app).scenario.story == "shop"
    assert visit(press(app, "undo")).scenario == own


def test_an_assistant_that_was_played_outlasts_undo():
    app = playground({"tools": {"search_web": {"failure_probability": 0.37}}}, view="plain")
    app = press(typed(press(app, "open-ours"), "ours-name", "Parcel bot"), "play-ours")
    app = press(app, "undo")
    assert visit(app).scenario.tool("search_web").failure_probability == 0.37
    assert starting_with(press(app, "open-ours").text_input, "ours-name").value == "Parcel bot"
    assert visit(press(press(app, "close-ours"), "undo")).scenario.assistant.name.en == "Parcel bot"


def test_a_removed_system_comes_back_and_so_does_what_was_typed_since():
    app = typed(press(playground(view="plain"), "open-ours"), "ours0-name", "Bank")
    app = press(typed(press(app, "remove-system-0"), "ours-name", "Teller"), "undo")
    assert starting_with(app.text_input, "ours0-name").value == "Bank"
    assert starting_with(press(app, "undo").text_input, "ours-name").value == "Teller"
