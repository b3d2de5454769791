import shutil

import pytest

from engine.agent import run
from engine.inputs import InputError
from engine.resilience import ToolError
from engine.stories import bundle
from engine.stories.shop_tools import TableQuery, run_pandas
from engine.text import render
from tests.support.scenarios import answer, ask, column, scenario, verdict

HEADER = "product,stock,reorder_point\n"


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setattr(bundle, "DATA", shutil.copytree(bundle.DATA, tmp_path / "data"))
    return bundle.DATA


def append(path, line):
    path.write_bytes(path.read_bytes() + line.encode() + b"\n")


def test_every_product_in_the_catalogue_has_all_four_facts():
    products = [row["product"] for row in bundle.sheet("catalogue").rows]
    assert len(products) == 10
    assert {ask(f"How should we respond on the {product}?").outcome for product in products} == {"complete"}


def test_an_edit_to_the_inventory_shows_in_the_next_run(data):
    assert "Order 27 more" in answer(run(scenario()))
    (data / "inventory.csv").write_text(HEADER + "Fit 5,10,30\n")
    assert "Order 20 more" in answer(run(scenario()))


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeffproduct,stock,reorder_point\r\nFit 5,200,1200\r\n,,\r\n",
        "product;stock;reorder_point\nFit 5;200;1200\n",
        "\nProduct\tStock\tReorder Point\nFit 5\t200\t1200",
        'note,reorder_point,product,stock,\nnew, "1,200", fit5 ,200.0,\n',
        HEADER + "핏 5,200,1200\nFit 5 strap,1,2\n",
    ],
)
def test_an_inventory_as_a_spreadsheet_saves_it_gives_the_same_amount(data, saved):
    (data / "inventory.csv").write_bytes(saved.encode())
    assert "Order 1,000 more" in answer(run(scenario()))


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (HEADER + "Fit 5,three,30", "inventory.csv, line 2: stock must be a number"),
        (HEADER + "Fit 5,3", "line 2: reorder_point must be a number"),
        (HEADER + "Fit 5,1.000,30", "not '1.000'"),
        (HEADER + "Fit 5,1,000,30", "line 2: there are more cells than columns"),
        (HEADER + "Fit 5,3,30\nFIT 5,4,30", "line 3: each row needs a product of its own"),
        ("product,quantity\nFit 5,3", "names the columns product, stock, reorder_point"),
        ("", "names the columns"),
        (HEADER + "핏 5,3,30", "not saved as CSV UTF-8"),
    ],
)
def test_a_broken_inventory_costs_one_item_and_the_answer_names_the_cause(data, saved, cause):
    (data / "inventory.csv").write_bytes(saved.encode("cp949"))
    trace = run(scenario())
    assert (trace.outcome, verdict(trace, "stock")) == ("partial", ("unconfirmed", "refused"))
    assert cause in answer(trace)


def test_without_a_catalogue_no_run_starts(data):
    (data / "catalogue.csv").unlink()
    with pytest.raises(InputError, match=r"catalogue\.csv is missing"):
        run(scenario())


def test_a_new_product_is_known_at_once_and_what_the_files_lack_is_not_found(data):
    append(data / "catalogue.csv", 'Fit 5 strap,,strap,스트랩,"12,000","4,5"')
    trace = ask("Fit 5 strap: price, stock and market?")
    assert "12,000 won, rated 4.5" in answer(trace) and "159,000" not in answer(trace)
    assert verdict(trace, "stock") == verdict(trace, "market") == ("unconfirmed", "no_results")
    assert column(trace, "search_web", "outcome") == ["empty", "empty"]


def test_a_products_own_policy_replaces_the_general_one(data):
    append(data / "documents.csv", "policy,trek 8,Warranty,The Trek 8 is covered for 24 months.,")
    assert "24 months" in answer(ask("Trek 8 보증", language="ko"))
    assert "12 months" in answer(ask("Fit 5 warranty"))


def test_the_balance_is_computed_from_the_askers_row(data):
    (data / "leave.csv").write_text("employee,days_granted,days_used\nE-1042,30,0\nE-1041,15,10.5\n")
    assert "4.5 days of leave left" in answer(run(scenario(story="leave")))


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ({"filters": [{"column": "stock", "op": ">", "value": 100}], "columns": ["stock"]}, "Wave Buds: 120 in stock."),
        ({"filters": [{"column": "product", "value": "핏5"}]}, "Fit 5: 3 in stock, reorder point 30."),
        ({"columns": ["stock"], "aggregate": "sum"}, "sum(stock) = 240"),
        ({"columns": ["reorder_point"], "aggregate": "mean"}, "mean(reorder_point) = 24.5"),
    ],
)
def test_a_table_query_filters_selects_and_aggregates(query, text):
    assert render(run_pandas(TableQuery(**query)).text, "en") == text


def test_a_table_query_never_evaluates_text():
    assert run_pandas(TableQuery(filters=[{"column": "product", "value": "'' or True"}])) is None
    with pytest.raises(ToolError, match="compared with a number"):
        run_pandas(TableQuery(filters=[{"column": "stock", "value": "1 + 2"}]))
