import base64
import random
import zlib

import pytest

from engine.inputs import MAX_TOKEN_LENGTH, InputError, pack
from engine.presets import presets
from engine.scenario import make_scenario, scenario_from_token, scenario_token

# Made by the first release. It must open for ever.
FIRST_FORMAT = (
    "1.eNodjkEKwjAQRa9SZp2NoAjZeBCREtNpDW0yNZkoUgK9gSuXHsCdeKyidzDt8j_--_wBLuiDIQdyJSAw-RtI6L3RCAI65ZqoGs"
    "yopZwDYgVyK-AcMfBiwe9xLzbF9B6nz-v7HHe55pHnmQEUM9qeA8h1EsBEXZhxQOX1qbzicUnam55B7oGNRYqcF6iFQ8pKhTU6jY"
    "tllW_L6DS52ng7H6lVFzClP9wkRtU"
)


@pytest.mark.parametrize("name", presets())
def test_every_preset_survives_a_short_link(name):
    token = scenario_token(presets()[name].scenario)
    assert scenario_from_token(token) == presets()[name].scenario
    assert len(token) < 1_500


def test_a_link_of_the_first_format_opens_whole():
    scenario = scenario_from_token(FIRST_FORMAT)
    assert (scenario.story, scenario.language, scenario.seed, scenario.question) == ("price", "ko", 7, "핏 5 가격은?")
    assert scenario.tool("search_web").script == ("timeout", "ok")
    assert (scenario.tool_policy("search_web").attempts, scenario.defences.mark_unconfirmed) == (4, False)


def test_custom_tools_keep_their_order():
    scenario = make_scenario({"story": "custom", "tools": {"하": {}, "b": {}, "a": {}}})
    assert scenario_from_token(scenario_token(scenario)).tool_names == ["하", "b", "a"]


def test_secrets_are_not_in_the_link_even_once_it_is_inflated():
    token = scenario_token(make_scenario({"question": "Fit 5 stock? password=hunter2-blue"}))
    assert b"hunter2" not in zlib.decompress(base64.urlsafe_b64decode(token[2:] + "=="))


def test_a_link_cut_short_anywhere_is_refused():
    token = scenario_token(presets()["first-look"].scenario)
    for length in range(len(token)):
        with pytest.raises(InputError, match="damaged"):
            scenario_from_token(token[:length])


def packed(content):
    return "1." + base64.urlsafe_b64encode(zlib.compress(content)).decode()


@pytest.mark.parametrize(
    ("token", "cause"),
    [
        ("1.한글", "damaged"),
        (packed(b"[1]"), "damaged"),
        (packed(b"\xff\xfe\xfd"), "damaged"),
        (packed(b"[" * 100_000), "damaged"),
        (packed(b'{"question": "' + b"a" * 3_000_000 + b'"}'), "damaged"),
        (packed(b'{"seed": -1}'), "seed"),
        ("2.abc", "newer"),
        ("1." + "A" * MAX_TOKEN_LENGTH, "longer"),
    ],
    ids=["not-base64", "a-list", "not-text", "nested", "inflates", "invalid", "newer", "oversized"],
)
def test_a_bad_link_is_refused_with_its_cause(token, cause):
    with pytest.raises(InputError, match=cause):
        scenario_from_token(token)


def test_no_link_is_made_that_would_not_open():
    with pytest.raises(InputError, match="too long for a link"):
        pack({"question": random.Random(0).randbytes(MAX_TOKEN_LENGTH).hex()})
