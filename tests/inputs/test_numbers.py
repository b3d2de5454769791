import pytest

from engine.inputs import InputError, as_typed, number_between, typed_percent
from engine.scenario import parse_scenario
from engine.storm import make_storm


def seconds(text):
    return number_between(text, 0, 86_400, unit="seconds")


@pytest.mark.parametrize("text", ["0.5", " .5 ", "0,5", "0,500", "０．５", "500 ms", "0.5s", "0.5초", "5e-1"])
def test_half_a_second_as_people_type_it_in_a_box_or_a_file(text):
    assert seconds(text) == parse_scenario(f'[retry]\nbase_delay = "{text}"').retry.base_delay == 0.5
    assert make_storm({"model": "overload", "retry": {"base_delay": text}}).retry.base_delay == 0.5


@pytest.mark.parametrize("text", ["", "soon", "-5", "5%", "nan", "inf", "5 kg"])
def test_what_is_no_time_is_refused_with_the_limits(text):
    with pytest.raises(InputError, match="from 0 to 86,400"):
        seconds(text)


@pytest.mark.parametrize("line", ['attempts = "3 s"', 'multiplier = "2000 ms"', 'multiplier = "200%"'])
def test_a_unit_is_refused_where_it_means_nothing(line):
    with pytest.raises(InputError, match="must be a"):
        parse_scenario(f"[retry]\n{line}")


def test_a_probability_may_be_a_percentage():
    assert parse_scenario('[planner]\nfailure_probability = "70 %"').planner.failure_probability == 0.7


def test_a_comma_that_could_mean_either_is_not_guessed():
    with pytest.raises(InputError, match="thousands or decimals"):
        seconds("1,500")


@pytest.mark.parametrize("number", [0, 1e-7, 0.001, 1.234, 30, 86_400])
def test_what_a_box_shows_reads_back_the_same(number):
    assert seconds(as_typed(number)) == number


def test_a_percentage_may_have_its_sign_and_has_limits():
    assert [typed_percent(text) for text in ("25", "25 %", "0", "99,9%")] == [25, 25, 0, 99.9]
    with pytest.raises(InputError, match="from 1 to 100"):
        typed_percent("0.99", least=1)
