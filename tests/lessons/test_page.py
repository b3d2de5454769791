"""Every step of every lesson draws. What needs a browser is in tests/browser/test_lessons.py."""

from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from engine.lessons.folders import BUNDLED

APP = Path(__file__).parents[2] / "app.py"


@pytest.mark.parametrize("language", ["en", "ko"])
def test_one_button_leads_through_every_lesson(language):
    app = AppTest.from_file(APP, default_timeout=120).switch_page("pages/lessons.py")
    app.query_params["lang"] = language
    app.run()
    opened = []
    while True:
        assert not app.exception
        buttons = {button.key.strip(): button for button in app.button}
        if "lesson-skip" in buttons:
            opened.append(app.selectbox[0].value)
            buttons["predict-A"].click().run()
        elif "lesson-on" in buttons:
            buttons["lesson-on"].click().run()
        else:
            break
    assert opened == [path.stem[3:] for path in sorted(BUNDLED.glob("*.toml"))]
