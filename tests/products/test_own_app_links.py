"""The links that a team's own app has: variables in the path, a state inside one key, and named periods."""

import json
from datetime import date, timedelta
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from navcheck import Catalog
from navcheck.model.periods import Calendar
from navcheck.model.settings import LinkGrammar, Settings
from navcheck.model.values import canonical
from navcheck.products.base import Inexpressible
from navcheck.products.sitemap import SiteMap
from navcheck.products.urls import BrokenLink

PERIOD = {
    "name": "period",
    "type": "daterange",
    "url_key": ["range.from", "range.to"],
    "presets": {"p=lq": "last quarter"},
}
VARIABLES = [
    {"name": "customer"},
    {"name": "tags", "multi": True, "url_key": "queries.0.tags"},
    {"name": "seats", "type": "number"},
    {"name": "paid", "type": "boolean"},
    PERIOD,
]
ROUTES = ["/accounts", "/accounts/{customer}/", "/a/id-{customer}.html", "/app#/accounts/{customer}/show"]


def site_with(route, inside=None, **more):
    boards = [{"slug": "account", "route": route, "variables": VARIABLES}, {"slug": "new", "route": "/accounts/new"}]
    where = {"base_url": "https://app.example/bi", "base_url_explicit": True, "today": "2026-03-10"}
    return SiteMap(
        Settings(**where, grammar=LinkGrammar(inside=inside), **more), Catalog.model_validate({"dashboards": boards})
    )


def read(site, url):
    link = site.locate(url)
    return site.dashboards_at(link), site.read(link, site.context("account", {}))


texts = st.text(st.characters(codec="utf-8"), min_size=1, max_size=8)
days = st.dates(date(1990, 1, 1), date(2100, 1, 1)).map(str)
states = st.fixed_dictionaries(
    {"customer": texts},
    optional={
        "tags": st.lists(texts, min_size=1, max_size=3),
        "seats": st.integers(-5, 10**6),
        "paid": st.booleans(),
        "period": st.tuples(days, days | st.none()).map(list),
    },
)


@pytest.mark.parametrize("inside", [None, "filter"])
@pytest.mark.parametrize("route", ROUTES)
@settings(max_examples=40)
@given(first=states, second=states)
def test_every_state_survives_being_written_and_being_written_over_another(route, inside, first, second):
    site = site_with(route, inside)
    context = site.context("account", {})
    try:
        written = site.write("account", first)
        rewritten = site.rewrite(site.locate(written), read(site, written)[1].values, second, context).url
    except Inexpressible:
        assert "{" in route and {first["customer"], second["customer"]} & {".", "..", "#"}
        return
    for url, wanted in ((written, first), (rewritten, second)):
        slugs, state = read(site, url)
        assert (slugs, state.faults, state.unknown_keys, state.unmodelled) == (["account"], {}, [], []), url
        for one in context.variables:
            assert canonical(state.values.get(one.name), one.kind) == canonical(wanted.get(one.name), one.kind), url


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | texts,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["range", "from", "queries", "0", "tags", "p", ""]), inner)
    ),
    max_leaves=8,
)


@pytest.mark.parametrize("route", ROUTES[1::2])
@settings(max_examples=150)
@given(path=texts, state=texts | json_values.map(json.dumps))
def test_arbitrary_text_raises_only_navchecks_own_errors(route, path, state):
    site = site_with(route, "filter")
    try:
        link = site.locate("/bi" + route.format(customer=path) + f"?filter={quote(state)}")
        context = site.context("account", {})
        site.rewrite(
            link,
            site.read(link, context).values,
            {"customer": "a", "tags": ["b"], "period": ["2025-01-01", None]},
            context,
        )
    except (BrokenLink, Inexpressible) as error:
        assert str(error)


def test_a_fixed_route_beats_one_with_a_variable_and_the_query_may_not_contradict_the_path():
    site = site_with("/accounts/{customer}")
    assert read(site, "/bi/accounts/new")[0] == ["new"]
    assert read(site, "/bi/accounts/a%2Fb")[1].values == {"customer": "a/b"}
    assert "customer" in read(site, "/bi/accounts/1001?customer=1002")[1].faults
    assert "account" not in read(site, "/bi/accounts/1001/edit")[0]


def test_what_else_the_object_holds_is_unknown_unless_ignored_and_is_kept_in_a_contrast():
    url = "/bi/accounts?page=2&filter=" + quote('{"customer": "Acme", "queries": [{"source": {"id": 7}}]}')
    assert read(site_with("/accounts", "filter"), url)[1].unknown_keys == ["page", "queries.0.source.id"]

    site = site_with("/accounts", "filter", ignore_keys=("page", "queries.0.source"))
    assert read(site, url)[1].unknown_keys == []
    other = site.rewrite(site.locate(url), {"customer": "Acme"}, {"seats": 5}, site.context("account", {}))
    assert other.query == "page=2&filter=" + quote('{"queries":[{"source":{"id":7}}],"seats":5}', safe="")


def test_a_contrast_to_a_preset_has_both_its_days_and_no_preset():
    site, quarter = site_with("/accounts"), ["2025-10-01", "2025-12-31"]
    assert read(site, "/bi/accounts?p=lq")[1].values == {"period": quarter}
    other = site.rewrite(
        site.locate("/bi/accounts?p=lq"), {"period": quarter}, {"period": [quarter[0]] * 2}, site.context("account", {})
    )
    assert other.query == "range.from=2025-10-01&range.to=2025-10-01"


@pytest.mark.parametrize(
    ("period", "first", "last"),
    [
        ("today", "2026-01-14", "2026-01-14"),
        ("Yesterday", "2026-01-13", "2026-01-13"),
        ("last 7 days", "2026-01-08", "2026-01-14"),
        ("this week", "2026-01-11", "2026-01-17"),
        ("last month", "2025-12-01", "2025-12-31"),
        ("this quarter", "2025-11-01", "2026-01-31"),
        ("last quarter", "2025-08-01", "2025-10-31"),
        ("last year", "2024-02-01", "2025-01-31"),
        ("year to date", "2025-02-01", "2026-01-14"),
    ],
)
def test_a_period_on_a_fiscal_calendar(period, first, last):
    assert tuple(map(str, Calendar(2, "sunday").days_of(period, date(2026, 1, 14)))) == (first, last)


@given(
    st.dates(date(1990, 1, 1), date(2100, 1, 1)),
    st.integers(1, 12),
    st.sampled_from(["week", "month", "quarter", "year"]),
)
def test_periods_follow_one_another_with_no_gap(today, month, unit):
    (first, last), before = (Calendar(month).days_of(f"{which} {unit}", today) for which in ("this", "last"))
    assert first <= today <= last and before[1] + timedelta(1) == first


def test_a_relative_link_and_an_absolute_one_are_one_scope_through_the_command(navcheck, serve):
    links = {
        "preset": "/accounts/1001?p=lq",
        "absolute": "/accounts/1001?range.from=2025-11-01&range.to=2026-01-31",
        "calendar": "/accounts/1001?range.from=2025-10-01&range.to=2025-12-31",
        "unknown-preset": "/accounts/1001?p=ytd",
        "both": "/accounts/1001?p=lq&range.from=2025-11-01&range.to=2026-01-30",
        "other-account": "/accounts/1002?p=lq",
    }
    target = serve(lambda request: {"results": [{"open_url": links[request.json["query"]]}]})
    labels = {
        "expected_dashboard": "account",
        "expected_bindings": {"customer": "1001", "period": {"relative": "last quarter"}},
    }
    navcheck.write("cases/all.jsonl", [{"id": name, "prompt": name, "as_of": "2026-03-10"} | labels for name in links])
    variables = [{"name": "customer", "options": ["1001", "1002"]}, *VARIABLES[1:]]
    navcheck.write("catalog.json", {"dashboards": [{"slug": "account", "route": ROUTES[1], "variables": variables}]})
    navcheck.write(
        "navcheck.toml", f'catalog = "catalog.json"\n[site]\nfiscal_year_start = 2\n[targets.t]\nurl = "{target.url}"'
    )

    done = navcheck.json("fast", expect=1)

    assert {name: done.codes(name) for name in links} == {
        "preset": [],
        "absolute": [],
        "calendar": ["wrong_value"],
        "unknown-preset": ["dropped_filter", "unverified_link"],
        "both": ["wrong_value", "unverified_link"],
        "other-account": ["wrong_value"],
    }
    navcheck("selfcheck", expect=0)
    cases = [json.loads(line) for line in navcheck("generate", expect=0).out.splitlines()]
    quarters = [one["expected_bindings"]["period"] for one in cases if "last quarter" in one["prompt"]]
    assert quarters and all(first[5:] == "08-01" for first, _ in quarters)
    navcheck.write(
        "catalog.json", {"dashboards": [{"slug": "account", "route": "/a/{custmer}", "variables": VARIABLES}]}
    )
    assert 'Did you mean "customer"?' in navcheck("validate", expect=2).err


def test_link_says_which_setting_would_read_a_state_inside_one_key(navcheck):
    navcheck.write("catalog.json", {"dashboards": [{"slug": "orders", "variables": VARIABLES}]})
    done = navcheck("link", "/orders?filter=" + quote('{"customer":"Acme"}'), "--catalog", "catalog.json", expect=1)
    assert 'inside = "filter"' in done.out
