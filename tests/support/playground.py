"""The Playground under Streamlit's AppTest."""

from streamlit.testing.v1 import AppTest

from engine.scenario import make_scenario, scenario_token
from tests.support.server import ROOT

SECTIONS = ("section-defences", "section-roles", "section-retry", "section-run", "section-file", "more-0")


def playground(scenario=None, *, unfolded=False, **query):
    app = AppTest.from_file(ROOT / "app.py", default_timeout=60)
    app.query_params.update(query | ({"s": scenario_token(make_scenario(scenario))} if scenario else {}))
    if unfolded:
        app.session_state["remembered"] = dict.fromkeys(SECTIONS, True)
    return drawn(app)


def drawn(app):
    app = app.run()
    assert not app.exception
    return app


def visit(app):
    return app.session_state["visit"]


def text(app):
    return " ".join(element.proto.body for element in app.get("html"))


def starting_with(widgets, key):
    """A widget that was changed from elsewhere has spaces after its key."""
    return next(widget for widget in widgets if widget.key.startswith(key))
