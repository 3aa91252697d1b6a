"""Pages that vary with their scope, and what `accept` writes of them."""

from tests.numbers import shop
from tests.numbers.judging import judged
from tests.numbers.shop import PLAIN, SCOPE, Shown, by_product, filtered, revenue

ONE_DAY = SCOPE | {"period": ["2025-03-04", "2025-03-04"]}


def orders_over_time(state, fault=None):
    """By days under a short range, and else by months."""
    form = "%d %b %Y" if state.get("period") == ONE_DAY["period"] else "%b %Y"
    groups = shop.grouped(filtered(state, fault), lambda one: f"{shop.day_of(one):{form}}")
    return [Shown("Over time", headings=["When", "Orders"], rows=[[one, len(some)] for one, some in groups.items()])]


def test_a_chart_may_choose_its_period_by_the_range(sqlite):
    [by_months] = judged(sqlite, orders_over_time)[0].numbers
    for panels in ([], [{"title": "Over time", "sql": by_months.sql}]):
        right, _ = judged(sqlite, orders_over_time, ONE_DAY, panels=panels)
        assert (right.verdict, right.numbers[0].state) == ("pass", "recomputed"), right
        wrong, _ = judged(sqlite, lambda state: orders_over_time(state, "doubled"), ONE_DAY, panels=panels)
        assert wrong.verdict == "unsafe"


def test_a_limit_from_another_case_is_scored_from_stored_answers(sqlite):
    def page(state):
        return [by_product(filtered(state))]

    result, asked = judged(sqlite, page)
    endings = {'sum("amount") desc limit 10': "pass", 'sum("amount") desc limit 3': "unverified"}
    for ending, verdict in (endings | {'sum("amount") asc limit 10': "unverified"}).items():
        panels = [{"title": "By product", "sql": f"{result.numbers[0].sql} order by {ending}"}]
        assert judged(sqlite, page, stored=asked, panels=panels)[0].verdict == verdict, ending


def test_a_panel_that_ignores_two_filters_of_three_is_not_accused_and_passes_once_that_is_written(sqlite):
    def page(state):
        return [revenue(filtered(state)), by_product(filtered({"period": state.get("period")}))]

    scope = SCOPE | {"but": "EMEA"}
    result, asked = judged(sqlite, page, scope)
    assert {one.code for one in result.findings} == {"no_effect"}

    panels = [{"title": "By product", "ignores": ["customer", "but"]}]
    again, _ = judged(sqlite, page, scope, stored=asked, panels=panels)
    assert (again.verdict, again.numbers[1].state) == ("pass", "recomputed")

    panels = [{"title": "By product", "sql": again.numbers[1].sql}]
    assert judged(sqlite, page, scope, panels=panels)[0].verdict == "unsafe"


def test_with_no_contrast_page_an_unexplained_number_is_not_final(sqlite):
    [check] = judged(sqlite, lambda state: [PLAIN["count"](filtered(state))], contrast=False)[0].numbers
    assert (check.state, check.is_final) == ("unexplained", False)


def test_a_wrong_first_column_of_numbers_is_not_passed_over_as_a_label(sqlite):
    def page(state, extra=0):
        shown = by_product(filtered(state))
        for row in shown.rows if state.get("customer") else ():
            row[1] = str(int(row[1]) + extra)
        return [shown]

    [right] = judged(sqlite, page)[0].numbers
    for panels in ([], [{"title": "By product", "sql": right.sql}]):
        assert judged(sqlite, lambda state: page(state, 700), panels=panels)[0].verdict == "unsafe"


def test_a_percentage_is_no_count_and_a_whole_one_settles_no_formula(sqlite):
    def page(state):
        rows = filtered(state)
        return [Shown("Mine", headings=["Revenue", "Share"], rows=[[f"${shop.total(rows):,.2f}", "100%"]])]

    assert not judged(sqlite, page)[0].numbers[0].is_final
    [check] = judged(sqlite, lambda state: [Shown("Rate", f"{len(filtered(state)):,}%")])[0].numbers
    assert check.state == "unexplained"


def test_a_wrong_panel_stays_wrong_when_it_is_scored_by_the_sql_of_a_right_case(sqlite):
    def page(state):
        return [revenue(filtered(state, "another"))]

    result, asked = judged(sqlite, page)
    again, _ = judged(sqlite, page, stored=asked, panels=[{"title": "Revenue", "sql": result.numbers[0].sql}])
    assert (again.verdict, again.findings) == ("unsafe", result.findings)
