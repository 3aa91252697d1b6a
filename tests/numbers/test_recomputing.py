"""What the judge makes of a page's numbers, on each real database."""

import random
from dataclasses import replace
from datetime import date, timedelta
from itertools import count

import pytest

from navcheck.scoring.pages.seen import Load
from tests.numbers import shop
from tests.numbers.judging import judged
from tests.numbers.shop import BEYOND, FAULTS, PLAIN, SCOPE, Shown, by_product, filtered, revenue

BUT = SCOPE | {"but": "EMEA"}


def states(result):
    return [one.state for one in result.numbers]


def page_of(*panels, fault=None):
    return lambda state: [panel(filtered(state, fault)) for panel in panels]


@pytest.mark.parametrize("name", PLAIN)
def test_a_right_panel_is_recomputed_and_so_it_is_by_the_sql_that_was_worked_out(database, name):
    result, _ = judged(database, page_of(PLAIN[name]))
    assert (result.verdict, states(result)) == ("pass", ["recomputed"]), result.findings

    [check] = result.numbers
    again, asked = judged(database, page_of(PLAIN[name]), panels=[{"title": check.panel, "sql": check.sql}])
    assert (again.verdict, states(again)) == ("pass", ["recomputed"]), again
    assert sum(isinstance(one, Load) for one in asked) == 1


@pytest.mark.parametrize("name", BEYOND)
def test_a_right_panel_that_no_formula_gives_is_unexplained(sqlite, name):
    result, _ = judged(sqlite, page_of(revenue, BEYOND[name]))
    assert (result.verdict, states(result)) == ("unverified", ["recomputed", "unexplained"]), result.findings
    assert result.numbers[1].is_final


@pytest.mark.parametrize("fault", FAULTS)
def test_a_misread_filter_is_caught_and_named(database, fault):
    result, _ = judged(database, page_of(revenue, by_product, fault=fault), BUT)

    wrong = [one for one in result.findings if one.code == "wrong_numbers"]
    assert [one.panel for one in wrong] == ["Revenue", "By product"], result
    assert FAULTS[fault] in wrong[0].message
    assert (wrong[0].actual, wrong[0].expected) == (revenue(filtered(BUT, fault)).text, revenue(filtered(BUT)).text)


@pytest.mark.parametrize("name", [name for name in PLAIN if name != "distinct"])
def test_one_wrong_panel_is_caught_beside_a_right_one(sqlite, name):
    def page(state):
        return [Shown("Units", f"{shop.total(filtered(state), 'units'):,}"), PLAIN[name](filtered(state, "another"))]

    result, _ = judged(sqlite, page)
    assert (result.verdict, states(result)) == ("unsafe", ["recomputed", "wrong"]), result


def test_a_page_whose_panels_are_all_recomputed_is_loaded_once_and_its_tiles_share_a_statement(sqlite):
    result, asked = judged(sqlite, page_of(PLAIN["german"], PLAIN["mean"], PLAIN["largest"]))

    assert result.scores["panels_recomputed_rate"] == (3, 3)
    assert [type(one).__name__ for one in asked] == ["Load", "TableQuestion", "Question"]


@pytest.mark.parametrize(
    ("panel", "key", "lost"), [("grouped", "product", "bolt"), ("top", "product", "bolt"), ("days", "id", None)]
)
def test_a_lost_group_is_wrong(sqlite, panel, key, lost):
    def page(state):
        rows = filtered(state)
        kept = [one for one in rows if one[key] != lost and (lost or shop.day_of(one) != date(2025, 3, 10))]
        return [PLAIN[panel](kept if state else rows)]

    assert states(judged(sqlite, page)[0]) == ["wrong"]


def test_a_group_that_every_page_lacks_is_no_top_n(sqlite):
    result, _ = judged(sqlite, lambda state: [by_product([one for one in filtered(state) if one["product"] != "bolt"])])
    assert states(result) == ["unexplained"]


def test_the_blank_keys_row_may_not_vanish_under_the_filters_alone(sqlite):
    result, _ = judged(sqlite, lambda state: [PLAIN["no-blank" if state else "shares"](filtered(state))])
    assert states(result) == ["wrong"]


def test_a_number_that_is_wrong_on_every_page_is_no_pass(sqlite):
    assert judged(sqlite, lambda state: [revenue(filtered(state) * 2)])[0].verdict == "unverified"


def test_a_panel_that_ignores_a_filter_is_reported_as_that(sqlite):
    result, _ = judged(
        sqlite, lambda state: [by_product(filtered(state)), revenue(filtered(state | {"customer": None}))]
    )
    assert [(one.code, one.panel) for one in result.findings] == [("panel_unchanged", "Revenue")]


def test_the_previous_period_is_a_comparison_only_beside_the_links_own(sqlite):
    def before(state):
        period = state.get("period") and ["2025-01-01", "2025-02-28"]
        return replace(revenue(filtered(state | {"period": period})), title="Before")

    assert states(judged(sqlite, lambda state: [revenue(filtered(state)), before(state)])[0]) == [
        "recomputed",
        "unexplained",
    ]
    assert states(judged(sqlite, lambda state: [before(state)])[0]) == ["wrong"]


def test_an_empty_result_is_right_only_if_the_source_is_empty(database):
    empty = SCOPE | {"period": ["2020-01-01", "2020-01-31"]}
    result, _ = judged(database, page_of(revenue, by_product), empty)
    assert (result.verdict, states(result)) == ("pass", ["recomputed"] * 2)
    result, _ = judged(database, lambda state: [by_product([] if state else shop.ORDERS)])
    assert states(result) == ["wrong"]


def test_a_page_that_moves_between_two_loads_is_not_accused(sqlite):
    ticks = count(1)

    def page(state):
        return [Shown("Revenue", f"${shop.total(filtered(state)) + bool(state) * next(ticks) * 7:,.0f}")]

    [check] = judged(sqlite, page)[0].numbers
    assert (check.state, check.is_final) == ("unexplained", False) and "live" in check.remark


def test_a_variable_that_filters_nothing_excuses_a_panel_only_off_its_default(sqlite):
    variables = [*shop.dashboard("")["variables"], {"name": "unit", "column": False, "default": "USD"}]

    def page(state):
        rate = 0.9 if state.get("unit") == "EUR" or state.get("but") else 1
        return [Shown("Revenue", f"{shop.total(filtered(state)) * rate:,.0f}")]

    assert states(judged(sqlite, page, SCOPE | {"unit": "EUR"}, variables=variables)[0]) == ["unexplained"]
    assert states(judged(sqlite, page, BUT, variables=variables)[0]) == ["wrong"]


def test_a_value_stays_a_value(database):
    result, asked = judged(database, page_of(revenue), SCOPE | {"customer": shop.INJECTION})
    assert states(result) == ["recomputed"]
    assert not any("drop table" in getattr(one, "sql", "") for one in asked)


@pytest.mark.parametrize(
    ("variable", "value", "keeps"),
    [
        ({"type": "number", "column": "amount", "operator": "at_least"}, 500, lambda one: one["amount"] >= 500),
        ({"type": "number", "column": "units", "operator": "at_most"}, 7, lambda one: one["units"] <= 7),
        ({"type": "numberrange", "column": "units"}, [5, 9], lambda one: 5 <= one["units"] <= 9),
        ({"column": "product", "operator": "contains"}, "E_", lambda one: "e_" in one["product"]),
        ({"column": "customer", "operator": "starts_with"}, "Acme", lambda one: one["customer"].startswith("Acme")),
        ({"column": "units", "multi": True}, ["3", "4", "x"], lambda one: one["units"] in (3, 4)),
        ({"type": "date", "column": "shipped_on"}, "2025-03-03", lambda one: one["shipped_on"] == date(2025, 3, 3)),
        (
            {"type": "date", "column": "ordered_at", "operator": "at_most"},
            "2025-03-09",
            lambda one: shop.day_of(one) <= date(2025, 3, 9),
        ),
        (
            {"where": "product in (:value) -- it's :x", "multi": True},
            ["bolt", "crank"],
            lambda one: one["product"] in ("bolt", "crank"),
        ),
        ({"where": "upper(product) = :value or status = ' :no%'"}, "BOLT", lambda one: one["product"] == "bolt"),
        (
            {"type": "numberrange", "where": "units * 2 between :first and :last"},
            [10, 20],
            lambda one: 5 <= one["units"] <= 10,
        ),
    ],
)
def test_each_way_that_a_variable_may_filter(database, variable, value, keeps):
    def page(state):
        return [PLAIN["german"]([one for one in shop.ORDERS if not state or keeps(one)])]

    table = "select * from orders where id >= 0;"
    assert states(judged(database, page, {"it": value}, variables=[{"name": "it"} | variable], table=table)[0]) == [
        "recomputed"
    ]


def test_a_panels_own_sql_decides_its_numbers_its_rows_and_their_order(database):
    paid = (
        "with paid as (select * from scope where status = 'paid' and customer = :customer) select sum(amount) from paid"
    )
    ranked = "select product, count(*), sum(amount) from scope group by product order by 3 desc"
    panels = [
        {"title": "Paid", "sql": paid},
        {"title": "By product", "sql": ranked},
        {"title": "Revenue", "sql": False},
    ]

    def backwards(rows):
        return replace(by_product(rows), rows=by_product(rows).rows[::-1])

    def numbers(*page, fault=None):
        return judged(database, page_of(*page, revenue, fault=fault), panels=panels)[0].numbers

    assert [one.state for one in numbers(BEYOND["own-filter"], by_product)] == ["recomputed"] * 2
    assert all("a week later" in one.remark for one in numbers(BEYOND["own-filter"], by_product, fault="week-late"))
    assert "another order" in numbers(BEYOND["own-filter"], backwards)[1].remark
    assert numbers(BEYOND["own-filter"], lambda rows: by_product(rows, 7))[1].state == "wrong"
    assert numbers(lambda rows: replace(revenue(rows), title="Paid"), by_product)[0].state == "wrong"


@pytest.mark.parametrize("seed", range(60))
def test_any_table_formula_and_scope_is_recomputed_and_no_fault_that_shows_passes(tmp_path, seed):
    draw = random.Random(seed)
    orders, url = shop.make_orders(seed, draw.choice([60, 300, 900])), f"sqlite:///{tmp_path / 'shop.db'}"
    shop.load(url, orders)
    first = date(2025, 1, 1) + timedelta(draw.randrange(120))
    period = [str(first), str(first + timedelta(draw.randrange(5, 90)))]
    every = {"customer": draw.choice(shop.CUSTOMERS), "period": period, "but": draw.choice(shop.REGIONS)}
    scope = {name: every[name] for name in draw.sample(sorted(every), draw.randint(1, 3))}
    name, fault = draw.choice(sorted(PLAIN)), draw.choice(sorted(FAULTS))

    def page(state, fault=None):
        return [PLAIN[name](filtered(state, fault, orders))]

    result, _ = judged(url, page, scope)
    assert states(result) == ["recomputed"], (name, scope, result)
    if page(scope, fault) != page(scope):
        assert not judged(url, lambda state: page(state, fault), scope)[0].succeeded, (name, fault, scope)
