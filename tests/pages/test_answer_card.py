import re

from engine.agent import run
from engine.packs import report_html
from engine.scenario import make_scenario
from engine.views.player.card import answer_card


def test_a_long_answer_leads_with_its_gaps_and_folds_their_guidance_but_not_on_paper():
    tools = {f"t{number}": {"failure_probability": int(number > 4)} for number in range(8)}
    trace = run(make_scenario({"story": "custom", "assistant": {"name": "Ari"}, "tools": tools}), listener=None)
    card, handout = answer_card(trace, "en", plain=True), report_html(trace, "en", plain=True)
    assert re.findall(r'<li class="(\w+)"', card) == ["doubt"] * 3 + ["fact"] * 5
    assert (card.count('class="folded"'), handout.count('class="folded"')) == (2, 0)
    assert "<h1>Ari: " in handout
