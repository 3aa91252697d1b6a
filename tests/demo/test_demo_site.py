import socket
import subprocess
import sys
from urllib.parse import urlsplit

import httpx
import pytest

from navcheck.demo._catalog import DASHBOARDS
from navcheck.demo._site.data import filter_rows
from navcheck.demo.server import serve

SAMPLES = {
    "string": ["login", "refund"],
    "number": [10, 11],
    "boolean": [True, False],
    "date": ["2025-03-01", "2025-03-02"],
    "daterange": [["2025-03-01", "2025-03-01"], ["2025-03-02", None], [None, "2025-03-02"]],
    "numberrange": [[None, 50], [20, 50]],
}


@pytest.fixture(scope="module")
def site():
    with serve() as url, httpx.Client(base_url=url, trust_env=False) as client:
        yield client


@pytest.mark.parametrize("dashboard", DASHBOARDS, ids=lambda dashboard: dashboard.slug)
def test_every_value_of_every_filter_gives_its_own_total(dashboard):
    for name, variable in dashboard.variables.items():
        samples = [[50_000, None], [None, 20_000]] if name == "amount" else SAMPLES[variable.type]
        values = [[option] if variable.multi else option for option in variable.options] or samples
        if variable.default is None:
            values = [*values, None]
        totals = {sum(row["value"] for row in filter_rows(dashboard, {name: value})) for value in values}
        assert len(totals - {0}) == len(values), name


def test_every_dashboard_is_listed_and_has_a_control_for_each_variable(site):
    home = site.get("/").text
    for dashboard in DASHBOARDS:
        assert f'href="{dashboard.route}"' in home
        for route in [dashboard.route, *dashboard.aliases]:
            page = site.get(route).raise_for_status().text
            for variable in dashboard.variables.values():
                assert f'name="{variable.url_key}"' in page


def test_a_searched_link_opens_with_its_scope_shown_and_applied(site):
    answer = site.post("/search", json={"query": "renewal risk for AT&T last quarter", "as_of": "2025-08-01"}).json()
    link = answer["results"][0]["open_url"]
    assert link == "/d/renewal-risk?customer=AT%26T&quarter=2025-Q2"
    page = site.get(link).text
    assert '<option value="AT&amp;T" selected>' in page
    rows = [row for row in filter_rows(DASHBOARDS[0], {}) if (row["customer"], row["quarter"]) == ("AT&T", "2025-Q2")]
    assert f"<dd>${sum(row['value'] for row in rows):,}</dd>" in page


def test_an_empty_value_clears_a_default(site):
    default = '<option value="2026-Q1" selected>'
    assert default in site.get("/d/renewal-risk").text
    assert default not in site.get("/d/renewal-risk?quarter=").text


def test_a_missing_required_value_shows_no_numbers(site):
    assert "<dd>" not in site.get("/d/customer-profile").text
    assert "<dd>" in site.get("/d/customer-profile?customer=Acme").text


@pytest.mark.parametrize(
    ("link", "status", "says"),
    [
        ("/d/nowhere", 404, "no dashboard at /d/nowhere"),
        ("/d/renewal-risk?customer=acme", 400, "is not one of Acme"),
        ("/d/renewal-risk?customer=Acme&customer=Globex", 400, "takes one value"),
        ("/d/store-sales?day=soon", 400, "is not a date"),
        ("/d/product-usage?min_seats=nan", 400, "is not a number"),
        ("/d/support-tickets?escalated=1", 400, "is not true or false"),
        ("/d/customer-health?score=5", 400, "gives its key twice"),
        ("/d/customer-health?score=5&score=1", 400, "after its end"),
    ],
)
def test_a_bad_link_gets_a_page_that_says_why(site, link, status, says):
    reply = site.get(link)
    assert reply.status_code == status
    assert says in reply.text


@pytest.mark.parametrize("start", ["/?q=tickets for ", "/d/support-tickets?subject=", "/d/store-sales?store="])
def test_text_from_the_url_stays_text(site, start):
    page = site.get(start + '"><b>bold').text
    assert "&lt;b&gt;bold" in page
    assert "<b>" not in page


@pytest.mark.parametrize(
    ("body", "place"),
    [
        ("{", "body"),
        ("{}", "query"),
        ('{"query": "' + "x" * 1001 + '"}', "query"),
        ('{"query": "x", "limit": 0}', "limit"),
        ('{"query": "x", "as_of": "soon"}', "as_of"),
    ],
    ids=["not-json", "no-query", "long-query", "limit", "as_of"],
)
def test_a_bad_body_gets_a_400_that_names_the_place(site, body, place):
    reply = site.post("/search", content=body)
    assert reply.status_code == 400
    assert reply.json()["error"]["message"].startswith(f"{place}: ")


def test_serve_holds_its_port_until_it_stops_and_prints_nothing(capfd):
    with serve(faults=["drop-time"]) as url:
        port = urlsplit(url).port
        answer = httpx.post(f"{url}/search", json={"query": "churn in Q1 2025"}, trust_env=False).json()
        assert answer["results"][0]["bindings"] == {}
        with pytest.raises(OSError, match="in use"), serve(port=port):
            pass
    socket.create_server(("127.0.0.1", port)).close()
    assert capfd.readouterr() == ("", "")


def test_an_unknown_fault_is_refused():
    with pytest.raises(ValueError, match="unknown fault typo"), serve(faults=["typo"]):
        pass


def test_listing_the_faults_does_not_import_the_server():
    subprocess.run(
        [sys.executable, "-c", "import sys, navcheck.demo; assert 'starlette' not in sys.modules"], check=True
    )
