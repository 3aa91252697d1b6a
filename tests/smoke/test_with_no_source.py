"""The checks that need no source, on pages that are given as data. The zoo has one of each in a browser."""

from dataclasses import replace
from datetime import date, timedelta

import pytest

from navcheck import Case, Catalog
from navcheck.model.errors import InputError
from navcheck.model.json_data import encode
from navcheck.model.observation import Datum, Item, Observation, Reading, Rows, SeenPanel, Strength
from navcheck.model.run import CaseResult
from navcheck.model.settings import Settings
from navcheck.model.smoke import SubsetLine
from navcheck.model.validation import adapter, validate
from navcheck.products.sitemap import SiteMap
from navcheck.scoring.pages.judge import PageJudge
from navcheck.scoring.pages.plan import plan
from navcheck.scoring.pages.seen import Load, Seen

CITIES = ["Paris", "Lyon", "Nice", "Paris Nord"]
CITY = {"name": "city", "options": CITIES}
ROWS = [
    {
        "city": CITIES[n % 4],
        "to": CITIES[n // 4 % 3],
        "seats": 5 + n * 37 % 96,
        "day": str(date(2025, 11, 1) + timedelta(n % 30)),
        "amount": 1000 + n * n * 13,
    }
    for n in range(40)
]


def tile(title, text):
    return SeenPanel(kind="figure", strength=Strength.FIGURE, names=[title], data=[Datum("text", str(text))])


def table(headings, rows, title="Orders"):
    cells = [
        [f"${cell:,}" if name == "Amount" else str(cell) for name, cell in zip(headings, row, strict=True)]
        for row in rows
    ]
    data = [Datum("cell", cell, place) for row in cells for place, cell in enumerate(row)]
    rows = Rows(source="page", columns=[[one] for one in headings], cells=cells)
    return SeenPanel(kind="table", strength=Strength.MAIN, names=[title], data=data, rows=rows)


def listed(rows, *keys):
    keys = (*keys, "amount")
    return table([key.title() for key in keys], [[row[key] for key in keys] for row in rows])


def summed(rows, key, heading=None, label="{}"):
    sums = {value: total([row for row in rows if row[key] == value]) for value in sorted({row[key] for row in rows})}
    return table([heading or key.title(), "Amount"], [[label.format(value), one] for value, one in sums.items()])


def total(rows):
    return sum(row["amount"] for row in rows)


def revenue(rows, title="Revenue"):
    return tile(title, f"${total(rows):,}")


def of(city):
    return [row for row in ROWS if city in (None, row["city"])]


def judged(page, variable=CITY, value="Paris", pins=None, **observed):
    """The result for a page, which is a function from the variable's value to its panels."""
    scope, name = {variable["name"]: value}, variable["name"]
    catalog = Catalog.model_validate({"dashboards": [{"slug": "d", "route": "/d", "variables": [variable]}]})
    site = SiteMap(Settings(base_url="http://shop.example", base_url_explicit=True), catalog)
    link, case = site.write("d", scope), Case(prompt="p", expected_dashboard="d", expected_bindings=scope)
    answered = CaseResult(id="a", prompt="p", verdict="pass", status="ready", dashboard="d", bindings=scope, url=link)
    visit = plan(case, answered, link, SubsetLine(id="a", **pins or {}), site, {})

    def observe(load):
        given = site.read(site.locate(load.url), visit.context).values.get(name, variable.get("default"))
        items = tuple(Item(str(one or "")) for one in (given if isinstance(given, list) else [given]))
        controls = {name: [Reading(items=items)]}
        return Observation(
            url=load.url, final_url=load.url, status=200, controls=controls, panels=page(given), **observed
        )

    assert observe(Load(link)).panels
    return PageJudge(visit, site, Seen(observe), contrast=True).judge().result


def codes(*given, **named):
    return " ".join(sorted({fault.code for fault in judged(*given, **named).findings}))


def doubled(city):
    return [*of(city), of(city)[0]] if city else ROWS


def with_a_total(rows):
    return table(["To", "Amount"], [*([row["to"], row["amount"]] for row in rows), ["Total", total(rows)]])


def in_thousands(rows):
    return table(["To", "Sales"], [[row["to"], f"${row['amount'] / 1000:.1f}k"] for row in rows])


TOTALS = {
    "summed twice": (lambda city: [revenue(doubled(city)), listed(of(city))], "wrong_numbers"),
    "above a total row": (lambda city: [revenue(doubled(city)), with_a_total(of(city))], "wrong_numbers"),
    "another's": (lambda city: [revenue(of(city and "Nice")), listed(of(city))], "wrong_numbers"),
    "counted twice": (lambda city: [tile("Total orders", len(doubled(city))), listed(of(city))], "wrong_numbers"),
    "right": (lambda city: [revenue(of(city)), tile("Orders", len(of(city))), with_a_total(of(city))], ""),
    "rounded": (lambda city: [revenue(of(city), "Sales"), in_thousands(of(city))], ""),
    "a top list": (lambda city: [revenue(of(city)), listed(of(city)[:12])], ""),
    "a count by chance": (lambda city: [tile("Mean seats", 52 if city else 40), listed(of(city))], ""),
    "another figure agrees": (lambda city: [revenue(doubled(city), "Peers"), revenue(of(city)), listed(of(city))], ""),
    "a closing balance": (lambda city: [revenue(doubled(city), "Closing balance"), listed(of(city))], ""),
    "unchanged": (lambda city: [revenue(ROWS), listed(of(city))], "panel_unchanged"),
}


@pytest.mark.parametrize(("page", "wanted"), TOTALS.values(), ids=TOTALS)
def test_a_figure_must_go_on_adding_up_its_table(page, wanted):
    assert codes(page) == wanted


def test_a_list_may_be_paged_where_the_default_has_fewer_rows():
    def page(city):
        rows = of(city)[: 4 if city == "Lyon" else None]
        return [revenue(rows), listed(rows[:6])]

    assert codes(page, CITY | {"default": "Lyon"}) == ""


def where(test, *keys, most=None):
    return lambda value: [listed([row for row in ROWS if value is None or test(row, value)][:most], *keys)]


def sums_where(test):
    def page(value):
        rows = [row for row in ROWS if value is None or test(row["seats"], int(value))]
        return [
            table(["City", "Seats"], [[one, sum(row["seats"] for row in rows if row["city"] == one)] for one in CITIES])
        ]

    return page


NOT, SEATS = CITY | {"operator": "is_not"}, {"name": "seats", "type": "number"}
LEAST, MOST = SEATS | {"operator": "at_least"}, SEATS | {"operator": "at_most"}
STARTS, FROM = CITY | {"operator": "starts_with"}, {"name": "day", "type": "date", "operator": "at_least"}
OPERATORS = {
    "except": (where(lambda row, v: row["city"] != v, "city"), NOT, "Paris", ""),
    "except, paged": (where(lambda row, v: row["city"] != v, "city", most=2), NOT, "Paris", ""),
    "only": (where(lambda row, v: row["city"] == v, "city"), NOT, "Paris", "wrong_rows"),
    "only, unnamed": (where(lambda row, v: row["city"] == v, "city"), NOT | {"name": "but"}, "Paris", "wrong_rows"),
    "except, unnamed": (where(lambda row, v: row["city"] != v, "city", "to"), NOT | {"name": "but"}, "Paris", ""),
    "except, in codes": (
        lambda v: [listed([r | {"city": r["city"][::-1]} for r in ROWS if r["city"] != v], "city")],
        NOT,
        "Paris",
        "",
    ),
    "except too much": (where(lambda row, v: v not in row["city"], "city"), NOT, "Paris", "wrong_rows"),
    "a prefix": (where(lambda row, v: row["city"].startswith(v), "city"), STARTS, "Paris", ""),
    "no prefix": (where(lambda row, v: v in row["city"], "city"), STARTS, "N", "wrong_rows"),
    "at least": (where(lambda row, v: row["seats"] >= int(v), "seats"), LEAST, 50, ""),
    "at least, turned": (where(lambda row, v: row["seats"] <= int(v), "seats"), LEAST, 50, "wrong_rows"),
    "at most, turned": (where(lambda row, v: row["seats"] >= int(v), "seats"), MOST, 50, "wrong_rows"),
    "sums of at most": (sums_where(lambda seats, v: seats <= v), MOST, 50, ""),
    "from a day": (where(lambda row, v: row["day"] >= v, "day"), FROM, "2025-11-10", ""),
    "from a day, turned": (where(lambda row, v: row["day"] <= v, "day"), FROM, "2025-11-10", "wrong_rows"),
    "where": (where(lambda row, v: row["city"] != v, "city"), CITY | {"where": "city <> :value"}, "Paris", ""),
    "no column": (where(lambda row, v: row["city"] != v, "city"), CITY | {"column": False}, "Paris", ""),
}


@pytest.mark.parametrize(("page", "variable", "value", "wanted"), OPERATORS.values(), ids=OPERATORS)
def test_rows_are_judged_under_the_operator(page, variable, value, wanted):
    assert codes(page, variable, value) == wanted


@pytest.mark.parametrize(
    ("variable", "asked", "wanted"),
    [
        (NOT, lambda city: {"filters": [{"op": "NOT IN", "val": [city]}]}, ""),
        (NOT, lambda city: city, "wrong_rows"),
        (CITY | {"where": "city <> :value"}, lambda city: None, ""),
        (CITY, lambda city: None, "filter_ignored"),
    ],
)
def test_a_panels_query_is_judged_under_the_operator(variable, asked, wanted):
    page = where(lambda row, value: row["city"] != value)
    assert codes(lambda city: [replace(page(city)[0], asked={"city": asked(city)})], variable) == wanted


def by_prefix(city):
    return [row for row in ROWS if row["city"].startswith(city or "")]


def with_a_legend(rows, entries):
    shapes = [Datum("shape", f"rect {row['amount']}") for row in rows]
    return SeenPanel(kind="chart", strength=Strength.MAIN, names=["Load"], data=shapes, legend=entries)


def wide(rows):
    cities = sorted({row["city"] for row in rows})
    sums = [total([row for row in rows if row["city"] == city]) for city in cities]
    return table(["When", *(f"{city}: load" for city in cities)], [["Today", *sums]])


def next_to(city):
    return city and CITIES[CITIES.index(city) - 1]


MENTIONS = {
    "labels": (lambda city: [summed(of(city), "city", "Series", "{}: load")], ""),
    "a prefix": (lambda city: [summed(by_prefix(city), "city", "Series", "{}: load")], "wrong_rows"),
    "a neighbour too": (lambda city: [summed(of(city) + of(next_to(city)), "city", "Series", "{} in")], "wrong_rows"),
    "a neighbour alone": (lambda city: [summed(of(next_to(city)), "city", "City", "{}: load")], "wrong_rows"),
    "beside a benchmark": (
        lambda city: [summed([r for r in ROWS if city in (None, r["city"]) or r["city"] == "Nice"], "city", "Name")],
        "panel_unchanged",
    ),
    "headings": (lambda city: [wide(of(city))], ""),
    "a prefix in headings": (lambda city: [wide(by_prefix(city))], "wrong_rows"),
    "a fixed legend": (lambda city: [with_a_legend(of(city), CITIES)], ""),
    "destinations": (lambda city: [summed([r for r in of(city) if r["to"] != r["city"]], "to", label="to {}")], ""),
    "round trips too": (lambda city: [summed([r for r in of(city) if r["to"] != next_to(r["city"])], "to")], ""),
    "routes": (lambda city: [summed([r | {"to": f"{r['city']} to {r['to']}"} for r in of(city)], "to", "Route")], ""),
}


@pytest.mark.parametrize(("page", "wanted"), MENTIONS.values(), ids=MENTIONS)
def test_an_option_counts_among_other_words(page, wanted):
    assert codes(page) == wanted


def days(*, earlier=0, later=0, keys=("day",)):
    def page(ends):
        first, last = (date.fromisoformat(end) if end else None for end in ends or (None, None))
        first, last = str(first - timedelta(earlier)) if first else "", str(last + timedelta(later)) if last else "9"
        rows = [row | {"shipped": str(date.fromisoformat(row["day"]) + timedelta(n % 2))} for n, row in enumerate(ROWS)]
        return [listed([row for row in rows if first <= row["day"] <= last], *keys)]

    return page


@pytest.mark.parametrize(
    ("page", "declared", "value", "wanted"),
    [
        (days(earlier=1), {"column": "day"}, ["2025-11-10", "2025-11-14"], "wrong_rows"),
        (days(later=1), {}, ["2025-11-10", "2025-11-14"], "no_effect"),
        (days(later=1), {"column": "day"}, [None, "2025-11-14"], "wrong_rows"),
        (days(later=-1), {}, [None, "2025-11-14"], "wrong_rows"),
        (days(), {"column": "day"}, [None, "2025-11-14"], ""),
        (days(), {"column": "day"}, ["2025-11-14", None], ""),
        (days(later=1), {"where": "day between :first and :last + 1"}, ["2025-11-10", "2025-11-14"], ""),
        (days(keys=("day", "shipped")), {}, ["2025-11-10", "2025-11-10"], ""),
    ],
)
def test_daily_rows_end_where_the_range_does(page, declared, value, wanted):
    assert codes(page, {"name": "period", "type": "daterange"} | declared, value) == wanted


def plain(city):
    return [revenue(of(city)), listed(of(city), "city")]


@pytest.mark.parametrize(
    ("kind", "address", "is_lost"),
    [
        ("paging", "/d?page=2", True),
        ("paging", "/d/page/2", True),
        ("paging", "/d?page=2&city=Lyon", True),
        ("sorting", "/d?o=2", True),
        ("paging", "/d?page=2&city=Paris", False),
        ("paging", "/d?city=Lyon", False),
        ("paging", "/d?page=2&filter=city:Paris", False),
        ("paging", "/d?cursor=eyJjaXR5IjoiUGFyaXMiLCJwIjoyfQ", False),
        ("paging", "/news?page=2", False),
        ("sorting", "/d?city=Lyon&view=detail", False),
        ("sorting", "/d", False),
    ],
)
def test_a_link_that_pages_or_sorts_must_keep_the_scope(kind, address, is_lost):
    assert codes(plain, **{f"{kind}_links": [f"http://shop.example{address}"]}) == ("scope_lost" if is_lost else "")


@pytest.mark.parametrize(("later", "wanted"), [("All", "scope_lost"), ("Lyon", "scope_lost"), ("City: Paris", "")])
def test_a_control_must_outlast_the_timers(later, wanted):
    assert codes(plain, controls_later={"city": [Reading(items=(Item(later),))]}) == wanted


@pytest.mark.parametrize(
    ("pins", "wanted"),
    [
        ({"shows": {"revenue": f"${total(of('Paris')):,}", "Orders": ["Paris", "$1,000"]}}, ""),
        ({"shows": {"Revenue": "$1,000"}}, "data_mismatch"),
        ({"hides": {"Revenue": "$1,000"}}, ""),
        ({"hides": {"Orders": "$1,000"}}, "data_mismatch"),
        ({"hides": {"Profit": "$1,000"}}, "panel_missing"),
    ],
)
def test_a_pin_holds_in_its_own_panel(pins, wanted):
    assert codes(plain, pins=pins) == wanted


def test_both_forms_of_pin_are_stored_and_a_bad_one_is_placed():
    line = validate(SubsetLine, {"id": "a", "shows": {"Revenue": 5}, "hides": "x"}, "line 1")
    assert (line.shows, line.hides) == ({"Revenue": ("5",)}, ("x",))
    assert adapter(SubsetLine).validate_json(encode(line)) == line
    assert adapter(SubsetLine).dump_python(line, mode="json", warnings="error")["shows"] == {"Revenue": ["5"]}
    with pytest.raises(InputError, match=r"line 1: shows\.Revenue.*must not be empty"):
        validate(SubsetLine, {"id": "a", "shows": {"Revenue": " "}}, "line 1")
