"""Panels and tables as people really have them. A right page is never accused, and a wrong one never passes."""

import math
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import pytest

from navcheck.scoring.pages.numbers.comparing import are_alike
from tests.numbers import shop
from tests.numbers.judging import judged
from tests.numbers.shop import ORDERS, SCOPE, Shown, by_product, day_of, filtered, grouped, revenue, total


def states(result):
    return [one.state for one in result.numbers]


def table(title, headings, rows):
    return Shown(title, headings=headings.split(","), rows=[list(row) for row in rows])


def ranked(rows, key="product"):
    return sorted(grouped(rows, key).items(), key=lambda pair: -total(pair[1]))


def or_nothing(panel):
    """Some contrast pages have no rows."""
    return lambda rows: panel(rows) if rows else replace(shown := panel(ORDERS[:9]), rows=[], text=shown.text and "—")


def bracketed(number):
    return f"${number:,.0f}" if number >= 0 else f"(${-number:,.0f})"


def zero_filled(rows):
    by_day = grouped(rows, day_of)
    days = (min(by_day) + timedelta(offset) for offset in range(-2, (max(by_day) - min(by_day)).days + 1))
    return table("Daily", "Day,Revenue", ([day, f"{total(by_day.get(day, [])):,.0f}"] for day in days))


def with_subtotals(rows):
    cells = []
    for status, some in grouped(rows, "status").items():
        cells += [[status, name, f"{total(few):,.2f}"] for name, few in ranked(some)]
        cells.append([status, "Subtotal", f"{total(some):,.2f}"])
    return table("Nested", "Status,Product,Revenue", cells)


def total_of_rounded(rows):
    cells = [[name, round(total(some))] for name, some in ranked(rows)]
    return table("Rounded", "Product,Revenue", [*cells, ["Total", sum(number for _, number in cells)]])


def at_a_fitting_grain(rows):
    days = [day_of(one) for one in rows]
    is_long = (max(days) - min(days)).days > 100
    groups = grouped(rows, lambda one: f"{day_of(one):%b %Y}" if is_long else str(day_of(one)))
    return table("Trend", "When,Orders", ([when, len(some)] for when, some in groups.items()))


def drilling_down(rows):
    key = "customer" if len(grouped(rows, "customer")) > 1 else "product"
    return table(
        "Drill", f"{key},Orders,Revenue", ([name, len(some), f"{total(some):,.2f}"] for name, some in ranked(rows, key))
    )


def top_with_ties(rows):
    counts = sorted(((len(some), name) for name, some in grouped(rows, "product").items()), reverse=True)
    return table("Top 3", "Product,Orders", ([name, number] for number, name in counts[:3]))


def listed(title, rows):
    return table(title, "Order,Product,Amount", ([one["id"], one["product"], f"{one['amount']:,.2f}"] for one in rows))


def largest_first(rows):
    return sorted(rows, key=lambda one: -one["amount"])


RECOMPUTED = {
    "short-in-a-table": lambda rows: table(
        "Short", "Product,Revenue", ([name, f"${total(some) / 1000:.1f}K"] for name, some in ranked(rows))
    ),
    "year-column": lambda rows: table(
        "Yearly",
        "Year,Revenue",
        ([year, f"{total(some):,.0f}"] for year, some in grouped(rows, lambda one: day_of(one).year).items()),
    ),
    "number-as-key": lambda rows: table(
        "Sizes", "Units,Revenue", ([units, f"{total(some):,.0f}"] for units, some in ranked(rows, "units"))
    ),
    "with-an-index": lambda rows: table(
        "Frame",
        ",Product,Revenue",
        ([7 * at + 3, name, f"{total(some):,.0f}"] for at, (name, some) in enumerate(ranked(rows))),
    ),
    "rounded-means": lambda rows: table(
        "Means", "Product,Units", ([name, f"{total(some, 'units') / len(some):.1f}"] for name, some in ranked(rows))
    ),
    "one-row": lambda rows: table("Summary", "Orders,Revenue", [[len(rows), f"${total(rows):,.2f}"]]),
    "the-best": lambda rows: by_product(rows, 1, "Best"),
    "subtotals": with_subtotals,
    "zero-filled": zero_filled,
    "total-of-rounded": total_of_rounded,
    "fitting-grain": at_a_fitting_grain,
    "drill-down": drilling_down,
    "ties": top_with_ties,
}
UNEXPLAINED = {
    "ratio": lambda rows: Shown("Price", f"${total(rows) / total(rows, 'units'):,.2f}"),
    "rate": lambda rows: Shown("Paid", f"{sum(one['status'] == 'paid' for one in rows) / len(rows):.0%}"),
    "delta": lambda rows: Shown("Revenue", f"${total(rows):,.0f} ▲ {len(rows) % 17 + 0.3:.1f}%"),
    "two-in-a-cell": lambda rows: table(
        "Mixed",
        "Product,Orders,Revenue",
        ([name, len(some), f"${total(some):,.0f} ({total(some) / total(rows):.0%})"] for name, some in ranked(rows)),
    ),
    "share-of-everything": lambda rows: table(
        "Of all", "Product,Share", ([name, f"{total(some) / total(ORDERS):.2%}"] for name, some in ranked(rows))
    ),
    "groups-over-a-bound": lambda rows: table(
        "Big sellers",
        "Product,Revenue",
        ([name, f"{total(some):,.0f}"] for name, some in ranked(rows) if total(some) > 10_000),
    ),
    "rows-over-a-bound": lambda rows: listed(
        "Big orders", [one for one in largest_first(rows) if one["amount"] > 1500]
    ),
    "rows-of-a-kind": lambda rows: listed(
        "Open bolts", [one for one in rows if (one["status"], one["product"]) == ("open", "bolt")]
    ),
    "groups-of-a-kind": lambda rows: table(
        "Odd sizes",
        "Size,Product,Revenue",
        (
            [status, name, f"{total(some):,.2f}"]
            for (status, name), some in grouped(rows, lambda one: (one["status"], one["product"])).items()
            if name < "c"
        ),
    ),
}


@pytest.mark.parametrize("name", RECOMPUTED | UNEXPLAINED)
def test_a_right_panel_is_not_accused_and_another_customers_does_not_pass(sqlite, name):
    panel = or_nothing((RECOMPUTED | UNEXPLAINED)[name])
    right, _ = judged(sqlite, lambda state: [panel(filtered(state))])
    assert states(right) == ["recomputed" if name in RECOMPUTED else "unexplained"], right.numbers
    assert right.verdict != "unsafe", right.findings
    assert not judged(sqlite, lambda state: [panel(filtered(state, "another"))])[0].succeeded


def spoilt(shown, place, change):
    return replace(shown, rows=[[*row[:place], change(row[place]), *row[place + 1 :]] for row in shown.rows])


# By name, the right panel, and what the link's page has in its place.
WRONG = {
    "first-column": (by_product, lambda rows: spoilt(by_product(rows), 1, lambda cell: int(cell) + 100)),
    "dash": (revenue, lambda rows: Shown("Revenue", "—")),
    "no-data": (revenue, lambda rows: Shown("Revenue", "No data")),
    "sign": (revenue, lambda rows: Shown("Revenue", bracketed(-total(rows)))),
    "delta": (UNEXPLAINED["delta"], lambda rows: UNEXPLAINED["delta"](rows[1:])),
    "second-page": (
        lambda rows: listed("Largest", largest_first(rows)[:10]),
        lambda rows: listed("Largest", largest_first(rows)[10:20]),
    ),
}


@pytest.mark.parametrize("name", WRONG)
def test_a_fault_in_one_part_of_a_panel_is_caught(sqlite, name):
    result, _ = judged(sqlite, lambda state: [WRONG[name][bool(state)](filtered(state))])
    assert states(result) == ["wrong"], result.numbers


def test_a_small_number_does_not_pass_by_chance_beside_a_large_one(sqlite):
    def page(state):
        shown = RECOMPUTED["one-row"](filtered(state))
        # As many as there are products.
        return [spoilt(shown, 0, lambda cell: 8) if state else shown]

    assert not judged(sqlite, page)[0].succeeded


def test_any_ten_rows_are_not_the_largest_ten(sqlite):
    def page(state):
        return [listed("Largest", (filtered(state) if state else largest_first(ORDERS))[:10])]

    assert not judged(sqlite, page)[0].succeeded


def test_a_number_that_is_cut_short_is_not_accused(sqlite):
    def page(state):
        return [
            Shown("Revenue", f"${(math.floor if total(rows) % 1 > 0.5 else math.ceil)(total(rows)):,}")
            for rows in [filtered(state)]
        ]

    result, _ = judged(sqlite, page, panels=[{"title": "Revenue", "sql": "select sum(amount) from scope"}])
    assert states(result) == ["unexplained"] and "rounded" in result.numbers[0].remark


def test_sql_for_a_tiles_main_number_leaves_its_delta_unexplained(sqlite):
    def states_under(fault):
        panels = [{"title": "Revenue", "sql": "select sum(amount) from scope"}]
        return states(judged(sqlite, lambda state: [UNEXPLAINED["delta"](filtered(state, fault))], panels=panels)[0])

    assert (states_under(None), states_under("another")) == (["unexplained"], ["wrong"])


@pytest.mark.parametrize(("units", "state"), [(40, "recomputed"), (39, "wrong")])
def test_any_of_the_rows_that_tie_may_fill_a_limit(sqlite, units, state):
    def page(state):
        tied = [one for one in filtered(state) if one["units"] == units]
        return [table("Bulkiest", "Order,Units", ([one["id"], units] for one in tied[-2:]))]

    panels = [{"title": "Bulkiest", "sql": "select id, units from scope order by units desc, id limit 2"}]
    assert states(judged(sqlite, page, {"customer": "Acme"}, panels=panels)[0]) == [state]


def test_a_row_beyond_those_that_are_fetched_is_not_accused(sqlite):
    def page(state):
        return [listed("Orders", filtered(state)[-5:])]

    panels = [{"title": "Orders", "sql": "select id, product, amount from scope"}]
    result, _ = judged(sqlite, page, {"period": ["2024-01-01", "2025-12-31"]}, panels=panels)
    assert states(result) == ["unexplained"]


def assert_told_apart(url, panel, **declared):
    for fault, state in ((None, "recomputed"), ("extra-day", "wrong")):
        result, _ = judged(url, lambda state, fault=fault: [or_nothing(panel)(filtered(state, fault))], **declared)
        assert states(result) == [state], result.numbers


def of(*columns):
    return f"select customer, region, product, {', '.join(columns)} from orders"


def some_amounts(rows):
    return [one for one in rows if one["units"] > 10]


TABLES = {
    "negative": (of("ordered_at", "-amount as loss"), lambda rows: Shown("Loss", bracketed(-total(rows)))),
    "null-amounts": (
        of("ordered_at", "case when units > 10 then amount end as amount"),
        lambda rows: Shown("Mean", f"{total(some_amounts(rows)) / len(some_amounts(rows)):,.2f}"),
    ),
    "null-amounts-in-a-list": (
        of("id", "ordered_at", "case when units > 10 then amount end as amount"),
        lambda rows: listed("Largest", largest_first(some_amounts(rows))[:100]),
    ),
    "cents": (of("ordered_at", "cast(round(amount * 100) as integer) as amount_cents"), revenue),
    "odd-names": (
        'select customer, region, ordered_at, product as "it\'s: a ""product""", amount as "net % :total" from orders',
        by_product,
    ),
}


@pytest.mark.parametrize("name", TABLES)
def test_tables_of_other_shapes(database, name):
    assert_told_apart(database, TABLES[name][1], table=TABLES[name][0])


def test_cents_that_are_shown_as_dollars_do_not_pass(sqlite):
    result, _ = judged(
        sqlite, lambda state: [Shown("Revenue", f"${total(filtered(state)) * 100:,.0f}")], table=TABLES["cents"][0]
    )
    assert states(result) == ["unexplained"]


@pytest.mark.parametrize("form", ["%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M:%fZ", "%Y-%m-%d %H:%M:%S+00:00"])
def test_sqlite_times_in_any_spelling(sqlite, form):
    assert_told_apart(sqlite, zero_filled, table=of(f"strftime('{form}', ordered_at) as ordered_at", "amount"))


@pytest.mark.parametrize("name", ["duckdb", "postgresql"])
def test_timestamps_with_a_zone(request, name):
    zoned = of("ordered_at at time zone 'UTC' as ordered_at", "amount")
    assert_told_apart(request.getfixturevalue(name), zero_filled, table=zoned)


def test_dates_that_are_stored_as_midnights_keep_their_day(database):
    midnight = "datetime(shipped_on)" if database.startswith("sqlite") else "cast(shipped_on as timestamp)"
    result, _ = judged(
        database, lambda state: [revenue(filtered(state, "shipped"))], table=of(f"{midnight} as ordered_at", "amount")
    )
    assert states(result) == ["recomputed"]


def test_a_dashboard_may_count_days_in_utc(sqlite):
    result, _ = judged(sqlite, lambda state: [revenue(filtered(state, "utc"))], link_rules={"days_in_utc": True})
    assert states(result) == ["recomputed"]


def test_labels_stand_for_their_options(sqlite):
    labels = {name: f"Part {name[::-1]}" for name in shop.PRODUCTS}
    options = [{"value": value, "label": label} for value, label in labels.items()]
    variables = [*shop.dashboard("")["variables"], {"name": "product", "options": options}]

    def panel(rows):
        return table("Parts", "Part,Revenue", ([labels[name], f"{total(some):,.0f}"] for name, some in ranked(rows)))

    assert_told_apart(sqlite, panel, variables=variables)


def test_a_setting_excuses_no_panel_that_ignores_it(sqlite):
    variables = [*shop.dashboard("")["variables"], {"name": "grain", "column": False, "default": "day"}]
    result, _ = judged(
        sqlite,
        lambda state: [revenue(filtered(state, "another"))],
        SCOPE | {"grain": "week"},
        variables=variables,
        panels=[{"title": "Revenue", "ignores": ["grain"]}],
    )
    assert states(result) == ["wrong"]


def test_a_view_in_a_schema_whose_rows_change_between_the_two_asks(tmp_path):
    file, orders = tmp_path / "shop.db", shop.make_orders(number=200)
    shop.load(f"sqlite:///{file}", orders)
    with closing(sqlite3.connect(file, isolation_level=None)) as writer:
        writer.execute('create view "All orders" as select * from orders')
        loads = []

        def page(state):
            # The reload that comes before an accusation.
            if state and loads:
                writer.execute("update orders set amount = amount + 1")
            loads.extend(state)
            return [revenue(filtered(state, "another", orders))]

        [check] = judged(f"sqlite:///{file}", page, table='main."All orders"')[0].numbers
    assert check.state == "unexplained" and "live" in check.remark


def test_a_list_is_not_taken_for_groups_because_its_first_page_repeats_no_label(sqlite):
    def page(state):
        first = sorted(filtered(state), key=lambda one: one["amount"])[:5]
        return [
            table("Smallest", "Product,Day,Amount", ([one["product"], day_of(one), one["amount"]] for one in first))
        ]

    assert states(judged(sqlite, page, {"customer": "Acme"})[0]) == ["recomputed"]


def test_sums_that_differ_only_by_the_order_of_adding_are_not_live_data():
    assert are_alike([["a", 123456789.04999998], [None, 1]], [[None, 1], ["a", 123456789.05000002]])
    assert not are_alike([["a", 123456789.05]], [["a", 123456789.06]])


def test_a_page_of_a_long_list_is_found_by_its_ids(sqlite):
    def page(state):
        return [listed("Orders", filtered(state, "another")[:40])]

    # Under any filter, more rows have these products than are fetched.
    copies = "select id + 10000 * n as id, customer, region, product, ordered_at, amount from "
    copies += "(select key as n from json_each('[0, 1, 2, 3, 4]')) cross join orders"
    assert states(judged(sqlite, page, {"customer": "Acme"}, table=copies)[0]) == ["wrong"]


@pytest.mark.parametrize(("shown", "wanted"), [("30", ["unexplained"]), ("right", ["recomputed"]), ("echo", [])])
def test_a_figure_that_equals_a_part_of_the_filter_is_checked_unless_it_always_does(sqlite, shown, wanted):
    def page(state):
        count = str(len(filtered(state)))
        if shown == "echo":
            return [Shown("Until the", state["period"][1][-2:] if "period" in state else "—")]
        return [Shown("Orders", shown if state and shown != "right" else count)]

    assert states(judged(sqlite, page)[0]) == wanted
