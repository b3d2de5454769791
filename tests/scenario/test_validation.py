import unicodedata

import pytest

from engine.inputs import MAX_FILE_BYTES, InputError
from engine.resilience import Policy
from engine.scenario import ROLE_POLICY, Scenario, limits, load_scenario, parse_scenario
from engine.text import render
from tests.support.scenarios import scenario

CUSTOM = 'story = "custom"\n'
CLEAN = 'story = "price"\nparallel = false\n[retry]\nattempts = 4\njitter = "full"\n[tools.search_web]\nlatency = 1\n'


def refusal(source):
    with pytest.raises(InputError) as refused:
        parse_scenario(source)
    assert render(refused.value.message, "ko") != str(refused.value)
    return str(refused.value)


def test_an_empty_file_has_the_documented_defaults():
    settings = parse_scenario("")
    assert (settings.story, settings.language, settings.seed, settings.max_steps) == ("shop", "en", 0, 5)
    assert settings.tool_policy("search_web") == Policy(3, 0.5, 2, 30, "none", 10, None)
    assert (settings.tool("search_web").latency, settings.planner.latency) == (0.3, 0.5)


def test_a_tools_retry_table_overrides_key_by_key_and_roles_inherit_nothing():
    settings = scenario(attempts=5, base_delay=2, search_web={"retry": {"base_delay": 0}})
    assert settings.tool_policy("search_web") == Policy(attempts=5, base_delay=0)
    assert settings.planner.retry.over(ROLE_POLICY) == Policy(attempts=2, base_delay=3, timeout=None)


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace('"price"', '" Price "').replace("search_web", '" Search_Web"').replace("[retry]", "[RETRY]"),
        CLEAN.replace("full", "ｆｕｌｌ"),
        CLEAN.replace("4", '"4"').replace("false", '"False"'),
        CLEAN.replace("4", "4.0") + "[tools.get_product_info]\n",
    ],
)
def test_a_file_as_people_save_and_type_it_equals_a_clean_one(typed):
    assert parse_scenario(typed.encode()) == parse_scenario(CLEAN)


def test_korean_stored_letter_by_letter_is_composed():
    source = CUSTOM + 'question = "재고"\n[tools."결제"]'
    assert parse_scenario(unicodedata.normalize("NFD", source)) == parse_scenario(source)


@pytest.mark.parametrize(
    ("source", "told"),
    [
        (
            "[tools.search_web]\nfailure_probability = 60",
            "search_web.failure_probability: must be a number from 0 to 1",
        ),
        ("[retry]\nattempts = 0", "retry.attempts: must be a whole number from 1 to 50, not 0"),
        ("[retry]\nattempts = 2.5", "whole number"),
        ("[retry]\nattempts = true", "not true"),
        ("[retry]\nbase_delay = nan", "base_delay: must be a number from 0 to 86,400"),
        ("[retry]\nmax_delay = inf", "max_delay"),
        ('[retry]\nbase_delay = "1 kg"', "not '1 kg'"),
        ("[retry]\ntimeout = 0", "above 0"),
        ("[retry]\nmultiplier = 0.5", "from 1 to 10"),
        ('[retry]\njitter = "some"', "one of none, full, equal, decorrelated"),
        ("[retry]\nbase_dalay = 1", "Did you mean base_delay?"),
        ("[retry]\nseed = 1", "belongs at the top of the file"),
        ("[defenses]", "Did you mean defences?"),
        ("retry = 3", "retry: must be a table"),
        ("[[tools]]", "tools: must be a table"),
        ("seed = -1", "seed: must be a whole number"),
        ("seed = 1\nSeed = 2", "given twice"),
        ("seed = 0x" + "f" * 5_000, "seed: must be a whole number"),
        ("question = 2026-11-10", "must be text in quotes, not 2026-11-10"),
        ("question = " + "[" * 400 + "]" * 400, "question: must be text"),
        ("live_search = true", "unknown key 'live_search'"),
        ("version = 2\nnew_key = 1", "A newer file needs a newer release"),
        ("[tools.serch_web]", "Its tools are: search_web, run_pandas, search_docs, get_product_info"),
        ("[tools.api]", 'put story = "custom"'),
        ("[workers.assistant]", "Its workers are: market_researcher"),
        ("[tools.search_web]\n[tools.SEARCH_WEB]", "given twice"),
        ("[tools.search_web]\nwrites = true", 'tools.search_web.writes is only for story = "custom"'),
        ('[tools.search_web]\nscript = ["ok", "oops"]', "script[2]: must be one of ok, connection"),
        ('[tools.search_web]\nscript = "ok"', "must be a list"),
        ("[tools.search_web]\noutage = [8, 0]", "in that order"),
        ("[tools.search_web]\noutage = 8", "a start and an end"),
        ('[planner]\nscript = ["empty"]', "for tools only"),
        (CUSTOM, "at least one tool"),
        (CUSTOM + '[tools." "]', "at least one character"),
        (CUSTOM + '[tools.a]\nlabel = {fr = "x"}', "The keys here are: en, ko"),
        ("seed = 1\nstory =", "line 2"),
        ("\n\nstory = “shop”", "line 3"),
        ('question = """never closed\n\n', "line 1"),
        ("seed = 1\nstory =\xa0'shop'", "Line 2 has a character that looks like a space or like nothing (U+00A0)"),
        ("seed = 1\n\u200b", "U+200B"),
        ('\nquestion = "재고"'.encode("cp949"), "not UTF-8 text (line 2)"),
        ("seed = 1".encode("utf-16"), "not UTF-8"),
        ('question = "\ud800"', "not UTF-8"),
        ("a = " + "[" * 50_000, "nested too deeply"),
        ("a." * 100_000 + "a = 1", "nested too deeply"),
        ("x = {" + '"a" . ' * 30_000, "nested too deeply"),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_bad_input_names_the_place_and_what_is_allowed(source, told):
    assert told in refusal(source)


def test_several_mistakes_are_told_together():
    assert refusal("seed = -1\nparallel = 2\n[retry]\nattempts = 0").count("must be") == 3


@pytest.mark.parametrize("source", ['story = "password=hunter2"', "password = hunter2", '[tools."token=hunter2"]'])
def test_a_refusal_does_not_repeat_a_secret(source):
    assert "hunter2" not in refusal(source)


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda size: "#" * size, MAX_FILE_BYTES),
        (lambda size: f'question = "{"가" * size}"', limits.MAX_QUESTION_LENGTH),
        (lambda size: CUSTOM + "".join(f"[tools.t{number}]\n" for number in range(size)), limits.MAX_TOOLS),
        (lambda size: f"{CUSTOM}[tools.{'t' * size}]", limits.MAX_NAME_LENGTH),
        (lambda size: f"[retry]\nattempts = {size}", limits.MAX_ATTEMPTS),
        (lambda size: f"[retry]\ndeadline = {size}", limits.MAX_SECONDS),
        (lambda size: f"seed = {size}", limits.MAX_SEED),
    ],
)
def test_a_limit_is_allowed_and_one_more_is_not(make, limit):
    assert isinstance(parse_scenario(make(limit)), Scenario)
    refusal(make(limit + 1))


def test_attempts_in_two_layers_multiply_towards_the_limit_on_rows():
    workers = "".join(f"[workers.{name}.retry]\nattempts = 50\n" for name in scenario().team)
    assert "could make 10,204 rows" in refusal("[retry]\nattempts = 50\n" + workers)


def test_a_missing_file_or_a_folder_is_named(tmp_path):
    for path in (tmp_path / "missing.toml", tmp_path):
        with pytest.raises(InputError, match="Cannot read"):
            load_scenario(path)


def test_a_changed_copy_is_validated_and_none_restores_a_default():
    before = scenario(attempts=5)
    assert before.changed({("retry", "attempts"): None, ("seed",): 3}) == scenario(seed=3)
    with pytest.raises(InputError, match="attempts"):
        before.changed({("retry", "attempts"): 0})
    assert before == scenario(attempts=5)


def test_a_change_leaves_other_tools_as_they_are_unless_they_share_its_outage():
    down = {"outages": {"shared": "gateway"}}
    before = scenario(story="custom", tools={"first": down, "second": {"latency": 2}, "third": down})
    after = before.changed({("tools", "second", "latency"): None})
    assert after == scenario(story="custom", tools={"first": down, "second": {}, "third": down})
    assert after.tool_names == before.tool_names and after.tool("first") is before.tool("first")
    assert before.changed({("tools", "first", "outages", "lasting"): 9}).tool("third").outages.lasting == 9


def test_a_change_can_reach_one_language_of_a_text_and_never_adds_a_tool_by_removing_a_key():
    before = scenario(story="custom", tools={"api": {"label": "Orders"}})
    after = before.changed({("tools", "api", "label", "ko"): "주문", ("tools", "gone", "latency"): None})
    assert after.to_dict()["tools"] == {"api": {"label": {"en": "Orders", "ko": "주문"}}}
