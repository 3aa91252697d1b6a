"""What a Superset chart's request and reply say that it was filtered by. The shapes are those of Superset 6.1.0."""

import json

import pytest

from navcheck.model.catalog import Variable
from navcheck.model.observation import Exchange
from navcheck.products.base import LinkContext
from navcheck.products.superset.queries import last_queries

CUSTOMER = Variable(name="customer", multi=True, column="cust")
PERIOD = Variable(name="period", type="daterange")
GRAIN = Variable(name="grain", column="__time_grain")
BASIS = Variable(name="basis", column="__time_col")
ACME = {"col": "cust", "op": "IN", "val": ["Acme"]}
ANY_TIME = {"col": "day", "op": "TEMPORAL_RANGE", "val": "No filter"}
QUARTER = "2025-10-01 : 2026-01-01"
UNKNOWN = "left out"


def exchange(*added, chart=1, own=(), time_range=None, row_limit=100, reply=None, **result):
    """By default the server applies every condition."""
    sent = [*added, *own]
    request = {
        "form_data": {"slice_id": chart, "extra_form_data": {"filters": list(added), "time_range": time_range}},
        "queries": [{"filters": sent, "time_range": time_range, "row_limit": row_limit}],
    }
    result = {"applied_filters": [{"column": one["col"]} for one in sent]} | result
    return Exchange("http://bi.test/api/v1/chart/data", json.dumps(request), reply or json.dumps({"result": [result]}))


def queries(*exchanges, variables=(CUSTOMER,)):
    return last_queries(exchanges, LinkContext(variables=variables))


def test_each_charts_last_request_counts():
    found = queries(exchange(), exchange(ACME, chart=2), exchange(ACME), exchange(chart=2), exchange(ACME, chart=None))
    assert {chart: query.asked for chart, query in found.items()} == {
        "1": {"customer": ["Acme"]},
        "2": {"customer": None},
    }


@pytest.mark.parametrize(
    ("one", "asked"),
    [
        pytest.param(exchange(own=[ACME]), None, id="the chart's own condition"),
        pytest.param(exchange(ACME | {"col": "region"}), None, id="another column"),
        pytest.param(exchange(ACME, applied_filters=[], rejected_filters=[{"column": "cust"}]), None, id="rejected"),
        pytest.param(exchange(ACME, applied_filters=[]), UNKNOWN, id="neither applied nor rejected"),
        pytest.param(exchange(ACME, reply='{"message": "no such column"}'), UNKNOWN, id="failed"),
        pytest.param(exchange(ACME, reply="<html>"), UNKNOWN, id="not JSON"),
        pytest.param(exchange(ACME | {"op": "NOT IN"}), {"filters": [ACME | {"op": "NOT IN"}]}, id="inverted"),
    ],
)
def test_only_a_condition_that_reached_the_sql_gives_the_value(one, asked):
    assert queries(one)["1"].asked.get("customer", UNKNOWN) == asked


@pytest.mark.parametrize(
    "variables",
    [(CUSTOMER, Variable(name="buyer", column="cust")), (Variable(name="customer"),)],
    ids=["two filters on one column", "no column in the catalog"],
)
def test_a_condition_that_may_be_any_filters_tells_nothing(variables):
    assert queries(exchange(ACME), variables=variables)["1"].asked == {}


@pytest.mark.parametrize(
    ("one", "asked"),
    [
        (exchange(own=[ANY_TIME], time_range=QUARTER), ["2025-10-01", "2025-12-31"]),
        (exchange(own=[ANY_TIME]), None),
        (exchange(time_range=QUARTER), UNKNOWN),
    ],
)
def test_a_time_range_needs_a_time_column(one, asked):
    assert queries(one, variables=[PERIOD])["1"].asked.get("period", UNKNOWN) == asked


def timed(added, query, result, **form):
    request = {"form_data": {"slice_id": 1, "extra_form_data": added, **form}, "queries": [query]}
    result = {"coltypes": [2, 0], "data": [{}]} | result
    return Exchange("http://bi.test/api/v1/chart/data", json.dumps(request), json.dumps({"result": [result]}))


def axis(grain):
    return {"columns": [{"columnType": "BASE_AXIS", "timeGrain": grain}], "extras": {"time_grain_sqla": "P1Y"}}


@pytest.mark.parametrize(
    ("query", "result", "asked"),
    [
        pytest.param(axis("P1Y"), {}, "P1Y", id="on its axis"),
        pytest.param(axis("P1M"), {}, "P1M", id="the axis keeps its own"),
        pytest.param(axis("P1Y"), {"coltypes": [1, 0]}, None, id="the axis is no time"),
        pytest.param({"extras": {"time_grain_sqla": "P1Y"}}, {}, None, id="no axis"),
    ],
)
def test_a_time_grain_counts_only_on_a_time_axis(query, result, asked):
    found = queries(timed({"time_grain_sqla": "P1Y"}, query, result), variables=[GRAIN])
    assert found["1"].asked == {"grain": asked}


@pytest.mark.parametrize(
    ("result", "form", "asked"),
    [
        pytest.param({"query": "GROUP BY due"}, {"x_axis": "day"}, "due", id="on its axis"),
        pytest.param({"query": "GROUP BY overdue"}, {"x_axis": "day"}, UNKNOWN, id="the axis keeps its own"),
        pytest.param({"query": "WHERE day >= 0", "from_dttm": 0}, {}, UNKNOWN, id="the range keeps its own"),
        pytest.param({"query": "GROUP BY day"}, {}, "due", id="a table with no range"),
    ],
)
def test_a_time_column_must_be_in_the_sql_of_an_axis_or_a_range(result, form, asked):
    one = timed({"granularity_sqla": "due"}, axis("P1M") | {"granularity": "due"}, result, **form)
    assert queries(one, variables=[BASIS])["1"].asked.get("basis", UNKNOWN) == asked


@pytest.mark.parametrize(
    ("sql", "asked"),
    [("WHERE due >= '2025-10-01' AND due < '2026-01-01'", ["2025-10-01", "2025-12-31"]), ("FROM sales", UNKNOWN)],
)
def test_a_time_range_on_a_chosen_column_must_be_in_the_sql(sql, asked):
    result = {"query": sql, "from_dttm": 1759276800000, "to_dttm": 1767225600000}
    one = timed({"time_range": QUARTER}, {"granularity": "due", "time_range": QUARTER}, result)
    assert queries(one, variables=[PERIOD])["1"].asked.get("period", UNKNOWN) == asked


@pytest.mark.parametrize(("row_limit", "complete"), [(100, True), (2, False)])
def test_rows_have_dates_and_know_when_they_were_cut(row_limit, complete):
    data = [{"day": 1759276800000.0, "amount": 80}, {"day": None, "amount": 1}]
    rows = queries(exchange(colnames=["day", "amount"], coltypes=[2, 0], data=data, row_limit=row_limit))["1"].rows
    assert (rows.columns, rows.cells) == ([["day"], ["amount"]], [["2025-10-01", 80], [None, 1]])
    assert rows.complete == complete
