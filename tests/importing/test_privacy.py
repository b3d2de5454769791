import json

import pytest

from engine.fitting import fit_scenario
from engine.fitting.upload import worst_runs
from engine.importing import as_rows, summarise
from engine.inputs import InputError
from engine.scenario import dump_scenario
from tests.support.trace_files import Made, figures, flat_span, read

KEY, CARD = "sk-abcdef1234567890abcdef", "4111-1111-1111-1111"


def everything_shown(content):
    imported = read(content)
    tools = summarise(imported.calls)
    shown = (imported, tools, as_rows(imported.calls), worst_runs(imported.calls))
    return repr(shown) + dump_scenario(fit_scenario(tools).scenario)


def test_no_field_of_a_span_shows_a_secret():
    attributes = {
        "agent.name": f"agent {KEY}",
        "input.value": json.dumps({"password": "plainword", "deep": [{"card": 4111111111111111}], KEY: CARD}),
        "output.value": {"error": f"bad card {CARD}"},
    }
    span = flat_span(Made(f"pay {KEY}", error=f"Error {KEY}"), attributes=attributes, context={"trace_id": KEY})
    shown = everything_shown([span])
    assert "bad card [masked]" in shown
    assert not any(secret in shown for secret in (KEY, "4111", "plainword"))


@pytest.mark.parametrize("padding", range(50, 200, 9))
def test_a_secret_is_masked_before_its_text_is_cut(padding):
    assert "4111" not in everything_shown(f"tool,status,duration_ms,error\na,error,1,{'x' * padding} {CARD} end")


def test_a_refusal_does_not_quote_a_secret():
    with pytest.raises(InputError, match=r"\[masked\]") as refusal:
        read(f"tool,status,duration_ms\na,{KEY},1")
    assert KEY not in str(refusal.value)


def test_a_tool_that_is_named_like_a_secret_keeps_its_figures():
    assert figures("tool,status,duration_ms\nget_token,error,5") == {"get_token": (1, 1, 5)}


def test_rows_hold_nothing_that_a_browser_cannot_be_sent():
    span = flat_span(Made("a\ud800\x1b[31m\nb"), attributes={"input.value": {"x\udc00": float("nan")}})
    (row,) = as_rows(read([span]).calls)
    assert (row.target, row.args) == ("a? b", {"x?": "nan"})


def test_a_json_list_is_masked_by_its_keys_too():
    span = flat_span(Made("a"), attributes={"input.value": json.dumps([{"password": ["first", "second"], "n": 1}])})
    assert as_rows(read([span]).calls)[0].args == {"input": [{"password": "[masked]", "n": 1}]}
