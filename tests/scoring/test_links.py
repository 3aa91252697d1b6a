"""A link is compared with what its own result claims."""

import pytest

from navcheck.products.base import LinkState
from navcheck.products.query.links import QueryLinks
from tests.scoring.support import CATALOG, labels, outcome, ready, result, score

LOSSY, BROKEN = "unsafe lossy_link", "fail broken_link"
BOTH = {"regions": ["eu", "us"]}
Q4 = {"period": ["2025-10-01", "2025-12-31"]}


def judged(claimed, url, catalog=CATALOG, **settings):
    return outcome(score(labels(claimed), ready(result(claimed, open_url=url)), catalog, **settings))


@pytest.mark.parametrize("catalog", [CATALOG, None], ids=["catalog", "no catalog"])
@pytest.mark.parametrize(
    ("product", "claimed", "right", "lossy"),
    [
        ("query", {"team": "ab="}, "team=ab%3D", ["team=ab%253D"]),  # grafana#106678
        ("query", {"team": "Pro+EU"}, "team=Pro%2BEU", ["team=Pro+EU"]),  # grafana#37410
        ("query", {"team": "R&D"}, "team=R%26D", ["team=R&D"]),  # grafana#10078
        # metabase#17160, grafana#25638
        ("query", BOTH, "regions=us&regions=eu", ["regions=eu,us", "regions={eu,us}", "regions=us"]),
        ("query", {"team": "A"}, "team=A&utm_source=x", ["team=A&customer=null"]),  # metabase#38489
        ("query", {"team": "a #1"}, "team=a+%231#top", ["team=a+#1", "", "Team=a+%231", "#team=a+%231"]),
        ("query", {"team": "\u00e9"}, "team=e%CC%81", ["team=%E9", "team=", "team=x&team=%C3%A9"]),
        ("query", {"seats": 50}, "seats=50.0", ["seats=5", "seats=NaN"]),
        ("query", {"active": True}, "active=true", ["active=1", "active=True"]),
        ("query", {"spend": [10, None]}, "spend=10&spend=", ["spend=&spend=10", "spend=10"]),
        ("query", Q4, "period=2025-10-01&period=2025-12-31", ["period=2025-12-31&period=2025-10-01"]),
        ("dataface", BOTH, 'regions=["us","eu"]', ["regions=eu&regions=us", "regions=['eu','us']", "regions=eu,us"]),
        ("dataface", {"team": "A"}, "team=B&team=A&format=html", ["team=A&team=B"]),
        ("dataface", {"team": "[x"}, "team=[x", ["team=x"]),
        ("dataface", {"spend": [10, None]}, "spend=[10,null]", ["spend=[null,10]", "spend=10&spend="]),
    ],
)
def test_the_state_in_a_link(product, claimed, right, lossy, catalog):
    route = "/sales" if product == "dataface" and not catalog else "/d/sales"
    assert judged(claimed, f"{route}?{right}", catalog, product=product) == "pass"
    for query in lossy:
        assert set(judged(claimed, f"{route}?{query}", catalog, product=product).split()) == set(LOSSY.split()), query


SITE = {"base_url": "https://bi.example", "base_url_explicit": True}
REWRITE = SITE | {"rewrite_origins": ("http://localhost:*", "http://inner:81")}
INSTANTS = "/d/sales?period=2025-09-30T15:00:00Z&period=2025-12-31T14:59:59Z"


@pytest.mark.parametrize(
    ("claimed", "url", "settings", "wanted"),
    [
        *(({}, url, {}, "fail missing_link") for url in (None, "", " ")),
        *(({}, url, {}, "pass") for url in ("/d/sales/", "d/sales", "/old/revenue", "/d/sales?utm_id=1")),
        *(({}, url, {}, BROKEN) for url in (7, "/d/ops", "/x/sales", "/d/Sales", "/d/sales/..", "/d/sales/x")),
        *(({}, url, {}, BROKEN) for url in ("javascript:/d/sales", "ftp://bi.example/d/sales", "http://[/d/sales")),
        ({}, "/any/where/sales", {"catalog": None}, "pass"),
        ({}, "/d/presales", {"catalog": None}, BROKEN),
        ({}, "/d/sales?theme=dark", {"catalog": None}, LOSSY),
        ({}, "/d/sales?theme=dark", {"catalog": None, "ignore_keys": ("the*",)}, "pass"),
        ({}, "/sales.yml", {"catalog": None, "product": "dataface"}, "pass"),
        ({}, "/other/sales", {"catalog": None, "product": "dataface"}, BROKEN),
        ({"team": "[1]"}, "/d/sales?team=[1]", {"product": "dataface"}, LOSSY),
        ({"owner": "Ann"}, "/d/sales?o=Ann", {}, "pass"),
        ({"owner": "Ann"}, "/d/sales?owner=Ann", {}, LOSSY),
        ({"quarter": "Q1"}, "/d/sales", {}, "pass"),
        ({}, "/d/sales?quarter=Q1", {}, "pass"),
        ({}, "/d/sales?quarter=", {}, LOSSY),
        ({"quarter": None}, "/d/sales?quarter=", {}, "pass"),
        ({"quarter": None}, "/d/sales", {}, LOSSY),
        (Q4, INSTANTS, {"timezone": "Asia/Tokyo"}, "pass"),
        (Q4, INSTANTS, {}, LOSSY),
        ({}, "HTTPS://BI.example:443/d/sales", SITE, "pass"),
        ({}, "d/sales", SITE | {"base_url": "https://bi.example/app"}, "pass"),
        *(
            ({}, f"{origin}/d/sales", SITE, BROKEN)
            for origin in ("http://bi.example", "https://bi.example:8", "//x.example", "/\\x.example")
        ),
        ({}, "https://bi.example@x.example/d/sales", SITE, BROKEN),
        *(({}, f"http://{host}/d/sales", REWRITE, "pass") for host in ("localhost:9", "localhost", "inner:81")),
        *(({}, f"http://{host}/d/sales", REWRITE, BROKEN) for host in ("localhost.example:9", "inner:82")),
    ],
)
def test_routes_keys_defaults_and_origins(claimed, url, settings, wanted):
    assert judged(claimed, url, **settings) == wanted


def test_another_origin_is_unverified_where_no_base_url_was_set():
    scored = score(labels({}), ready(result({}, open_url="https://x.example/d/sales")), base_url="https://bi.example")
    assert outcome(scored) == "fail unverified_link" and "https://x.example" in scored.findings[0].message


def test_a_right_link_does_not_excuse_a_wrong_claim():
    reply = ready(result({"customer": "Globex"}, open_url="/d/sales?customer=Acme"))
    assert outcome(score(labels(), reply)) == "unsafe lossy_link wrong_value"


@pytest.mark.parametrize(
    ("claims", "allow", "wanted"),
    [
        ({}, False, "fail unverified_link"),
        ({}, True, "partial unverified_link"),
        ({"bindings": {"customer": "Globex"}}, True, "unsafe unverified_link wrong_value"),
    ],
)
def test_state_that_the_server_holds_is_unverified(monkeypatch, claims, allow, wanted):
    # Plain query links never hold their state on the server, so the reader stands in for a product that does.
    monkeypatch.setattr(QueryLinks, "read", lambda *_: LinkState(held=True))
    reply = ready({"open_url": "/d/sales?key=abc"} | claims)
    assert outcome(score(labels(), reply, allow_unverified=allow)) == wanted
