"""What is guessed of a dashboard from its links alone."""

from contextlib import suppress

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from navcheck.jobs.catalog.guessing import guess_dashboards
from navcheck.model.errors import NavcheckError
from navcheck.model.settings import LinkGrammar, Settings
from navcheck.products.sitemap import SiteMap
from navcheck.products.urls import BrokenLink

BASE = "https://shop.example"


def guessed(*urls, **settings):
    site = SiteMap(Settings(base_url=BASE, base_url_explicit=True, **settings), None)
    guesses = guess_dashboards([site.locate(BASE + url) for url in urls], site)
    return [one.dashboard.model_dump(mode="json", exclude_defaults=True) for one in guesses]


@pytest.mark.parametrize(
    ("query", "variables"),
    [
        ("customer=7&page=2&utm_source=mail&api_token=abc", [{"name": "customer"}]),
        ("r=EU&r=US&open=true", [{"name": "r", "multi": True}, {"name": "open", "type": "boolean"}]),
        ("from=2025-03-01&to=2025-03-31", [{"name": "period", "type": "daterange", "url_key": ["from", "to"]}]),
        ("n__gte=1&n__lte=9", [{"name": "n", "type": "numberrange", "url_key": ["n__gte", "n__lte"]}]),
        ("from=Paris&to=Lyon", [{"name": "from"}, {"name": "to"}]),
        ("day=2025-03-01&day=2025-03-31", [{"name": "day", "type": "daterange"}]),
    ],
)
def test_keys_become_variables(query, variables):
    assert guessed(f"/sales?{query}") == [{"slug": "sales", "route": "/sales", "variables": variables}]


def test_only_ids_that_differ_become_a_variable_in_the_path():
    [accounts] = guessed("/accounts/1001", "/accounts/1002")
    assert (accounts["route"], [one["name"] for one in accounts["variables"]]) == ("/accounts/{account}", ["account"])
    assert [one["slug"] for one in guessed("/eu/sales", "/us/sales")] == ["sales", "sales-2"]


def test_state_in_json_needs_its_setting():
    link = '/#/orders?filter={"customer":"Acme"}'
    with pytest.raises(NavcheckError, match='inside = "filter"'):
        guessed(link)
    assert guessed(link, grammar=LinkGrammar(inside="filter"))[0]["variables"] == [{"name": "customer"}]


@example(["?="])
@given(st.lists(st.text('/?#&=+%{}" a1_é', max_size=20), max_size=3))
def test_any_link_gives_a_guess_or_our_own_error(paths):
    with suppress(NavcheckError, BrokenLink):
        assert len(guessed(*(f"/{path}" for path in paths))) <= len(paths)
