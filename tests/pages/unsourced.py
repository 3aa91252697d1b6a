"""Pages whose fault only the checks with no source can find, each beside a right twin."""

from tests.pages.panels import by_customer, by_period
from tests.pages.zoo import Page

EXCEPT = {"scope": {"region": "EMEA"}, "declared": {"operator": "is_not"}}
UP_TO = {"period": [None, "2025-11-14"]}
NEXT_DAY = "during(firstDay, shifted(lastDay, 1))"
BY_PREFIX = "CUSTOMERS.filter((name) => name.startsWith(customer))"
EXACTLY = "CUSTOMERS.filter((name) => !customer || name === customer)"
LEGENDS = {
    "beside-a-chart": "(names) => `<section><h2>Load</h2>${svgChart(rows())}<ul class=legend>"
    "${each(names, (name) => `<li>${esc(name)}: load`)}</ul></section>`",
    "in-a-chart": "(names) => svgChart(rows()).replace('</svg>', each(names, (name, at) => "
    "`<rect x=480 y=${10 + at * 16} width=10 height=10 fill=red />"
    "<text x=494 y=${20 + at * 16}>${esc(name)}: load</text>`) + '</svg>')",
}
# Each is given the function that draws the page again.
REFRESHES = {
    "a-minute": "(draw) => setTimeout(draw, 60000)",
    "a-countdown": "(draw) => { const due = Date.now() + 120000; setInterval(() => new Date() > due && draw(), 1000) }",
}
LEAVING_TAB = (
    "tabs({ Orders: () => table(rows()), Help: () => (history.pushState({}, '', '/help'), 'Help'),"
    " Revenue: () => kpi(%s) })"
)


def by_region(name, kept, code=None, **more):
    blanked = "const data = ROWS.map((row, at) => ({ ...row, region: at % 7 === 3 ? '' : row.region }));"
    script = f"{blanked} const but = one('region'); filters(regionSelect()); content(table(data.filter({kept})))"
    return Page(name, script, code, **EXCEPT, **more)


def with_a_link(name, link, code=None):
    return by_customer(name, f"content({link})", code)


def refreshed(name, timer, shown, code=None):
    script = f"content(table(rows())); ({timer})(() => filters(customerSelect({shown})))"
    return by_customer(name, script, code)


UNSOURCED = [
    by_customer(
        "an-entry-summed-twice",
        "content(kpi(customer ? [...rows(), rows()[0]] : rows()) + table(rows()))",
        "wrong_numbers",
    ),
    by_customer("a-total-over-a-top-list", "content(kpi(rows()) + table(rows().slice(0, 6)))"),
    by_region("except", "(row) => !but || row.region !== but", states={"Orders": "proved"}),
    by_region("except-turned-round", "(row) => !but || row.region === but", "wrong_rows"),
    by_region("except-loses-blanks", "(row) => !but || (row.region && row.region !== but)", "wrong_rows"),
    *(by_customer(f"a-legend-{name}", f"content(({draw})({EXACTLY}))") for name, draw in LEGENDS.items()),
    *(
        by_customer(f"a-prefix-in-a-legend-{name}", f"content(({draw})({BY_PREFIX}))", "wrong_rows")
        for name, draw in LEGENDS.items()
    ),
    by_period("one-more-day", f"daily({NEXT_DAY})", "no_effect"),
    by_period("one-more-day-in-its-column", f"daily({NEXT_DAY})", "wrong_rows", declared={"column": "day"}),
    by_period("every-day-in-its-column", "daily(rows())", declared={"column": "day"}),
    by_period("an-open-start", "kpi(rows())", scope=UP_TO),
    by_period("an-open-start-and-no-last-day", "kpi(during(firstDay, shifted(lastDay, -1)))", "wrong_rows", UP_TO),
    with_a_link("next-keeps-the-scope", "table(rows()) + `<a rel=next href='?${query}&page=2'>Next</a>`"),
    with_a_link("next-drops-the-scope", "table(rows()) + '<a rel=next href=?page=2>Next</a>'", "scope_lost"),
    with_a_link(
        "a-pager-drops-the-scope", "table(rows()) + '<ul class=pagination><li><a href=?p=2>2</a></ul>'", "scope_lost"
    ),
    with_a_link(
        "a-sort-drops-the-scope", "table(rows()).replace('Seats', '<a href=?sort=seats>Seats</a>')", "scope_lost"
    ),
    with_a_link(
        "a-heading-clears-the-filter",
        "table(rows()).replace('Seats', `<a href='?${query}&sort=seats'>Seats</a> <a href=?sort=day>Clear</a>`)",
    ),
    *(refreshed(f"kept-after-{name}", timer, "customer") for name, timer in REFRESHES.items()),
    *(refreshed(f"lost-after-{name}", timer, "''", "scope_lost") for name, timer in REFRESHES.items()),
    refreshed("a-timer-that-was-called-off", "(draw) => clearTimeout(setTimeout(draw, 60000))", "''"),
    by_customer(
        "a-refresh-that-never-ends", "content(table(rows())); setTimeout(() => fetch('/never'), 60000)", "no_effect"
    ),
    refreshed("lost-after-an-hour", "(draw) => setTimeout(draw, 3600000)", "''"),
    by_customer(
        "lost-by-a-refresh-tag",
        "content(table(rows())); extra('<meta http-equiv=refresh content=\"90; url=?\">')",
        "scope_lost",
    ),
    by_customer("a-tab-after-one-that-leaves", LEAVING_TAB % "rows()", states={"Revenue": "changed"}),
    by_customer("unfiltered-after-a-tab-that-leaves", LEAVING_TAB % "ROWS", "panel_unchanged"),
    by_customer(
        "pinned-by-panel", "content(tile('Count', rows().length) + table(rows()))", pins={"shows": {"Count": 10}}
    ),
    by_customer(
        "pinned-in-another-panel",
        "content(kpi(rows()) + table(rows()))",
        "data_mismatch",
        pins={"shows": {"Revenue": "$1,000"}},
    ),
]
