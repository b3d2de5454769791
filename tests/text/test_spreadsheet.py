import csv
import io

import pytest

from engine.text import original_text, to_csv


def read_back(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_korean_comes_with_the_mark_that_excel_needs():
    content = to_csv(["도구"], [["검색, 두 줄\n째"]])
    assert content.startswith(b"\xef\xbb\xbf")
    assert read_back(content) == [["도구"], ["검색, 두 줄\n째"]]


@pytest.mark.parametrize("text", ["=1+1", "+82", "-2+3", "@SUM(A1)", "\t=1", " =1", "'=1"])
def test_text_that_looks_like_a_formula_stays_text_and_can_be_read_back(text):
    ((heading,), (cell,)) = read_back(to_csv([text], [[text]]))
    assert heading == cell == "'" + text
    assert original_text(cell) == text


def test_numbers_and_ordinary_text_are_left_alone():
    assert read_back(to_csv(["a", "b"], [[-1.5, "'tis"]]))[1] == ["-1.5", "'tis"]
    assert original_text("'tis") == "'tis"
