import json
import logging

import pytest

from engine import Recording, ToolError
from engine.cli.output import complain
from engine.cli.trace_output import print_trace
from engine.store import shared_store
from engine.text import printable_json
from engine.views import trace_as_csv

UNPRINTABLE = "\x00\x0b\x1b\x7f\x9b\ud800\u202e\u2066\ufffe"
PASTED = f"주문{UNPRINTABLE}lookup"


@pytest.fixture
def trace(caplog):
    def tool(order):
        raise ToolError(PASTED)

    tool.__name__ = PASTED
    with caplog.at_level(logging.DEBUG, "agent"), Recording(PASTED) as recording:
        recording.call(tool, PASTED)
    return shared_store().find(recording.trace_id).trace


def is_harmless(text):
    return "주문" in text and "lookup" in text and set(text).isdisjoint(UNPRINTABLE)


@pytest.mark.parametrize("as_json", [False, True])
def test_none_reaches_the_terminal(trace, capsys, as_json):
    print_trace(trace, as_json=as_json)
    complain(PASTED)
    assert all(map(is_harmless, capsys.readouterr()))


def test_none_reaches_the_log_or_a_spreadsheet(trace, caplog):
    assert is_harmless("".join(record.getMessage() for record in caplog.get_records("setup")))
    assert is_harmless(trace_as_csv(trace, "en").decode())


def test_json_spells_them_out_and_loses_none():
    text = printable_json({PASTED: [PASTED]})
    assert is_harmless(text) and json.loads(text) == {PASTED: [PASTED]}
