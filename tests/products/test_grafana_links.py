"""Grafana's links as the scorer judges them, with an imported catalog, one written by hand, and none."""

import asyncio
from types import SimpleNamespace

import pytest

from navcheck.model.catalog import Catalog
from navcheck.model.settings import Settings
from navcheck.products import get_product
from navcheck.products.base import Inexpressible
from navcheck.products.sitemap import SiteMap
from tests.scoring.support import labels, outcome, ready, score

LOSSY, BROKEN, UNVERIFIED = "unsafe lossy_link", "fail broken_link", "fail unverified_link"


def board(*variables, **fields):
    return {"uid": "u", "templating": {"list": list(variables)}} | fields


def imported(*documents):
    warnings = []
    files = [(f"{place}.json", document) for place, document in enumerate(documents)]
    source = SimpleNamespace(
        documents=lambda: iter(files), warn=warnings.append, cannot_read=lambda part, problem: warnings.append(problem)
    )
    return asyncio.run(get_product("grafana").import_catalog(source)), warnings


def scored(catalog, claimed, url, **settings):
    reply = ready({"dashboard": "u", "bindings": claimed, "open_url": f"/d/u{url}" if url[0] == "?" else url})
    return score(labels(None, "u"), reply, catalog, product="grafana", today="2026-01-15", **settings)


def judged(*arguments, **settings):
    return outcome(scored(*arguments, **settings))


def saved(value, **fields):
    return {"name": "v", "current": {"value": value}} | fields


LIST = saved(["b"], multi=True, includeAll=True)
REGIONS = saved("eu", type="custom", query="Europe : eu, America : us")
WILDCARD = saved(["a"], type="custom", query="a,b", multi=True, includeAll=True, allValue=".*")
SWITCH = saved("off", type="switch", options=[{"value": "on"}, {"value": "off"}])
AUTO = saved("$__auto_interval_v", type="interval", query="1m,1h")
PROD = {"key": "env", "operator": "=", "value": "prod"}
FILTERED = {"name": "v", "type": "adhoc", "filters": [PROD]}
PINNED = FILTERED | {"filters": [PROD | {"origin": "dashboard"}]}
UNSAVED = {"name": "v", "type": "custom", "query": "a,b"}


@pytest.mark.parametrize(
    ("variable", "claim", "right", "lossy"),
    [
        (LIST, None, ["$__all", "All", "a&var-v=$__all"], ["", "$__all&var-v=a"]),
        (LIST, "$__all", ["All"], ["$__all&var-v=a", None]),
        (LIST, ["a"], ["$__all&var-v=a"], ["All&var-v=a"]),
        (saved("a"), None, ["$__all"], ["All", ""]),
        (saved("a"), "All", ["All"], ["b"]),
        (saved("a"), "b", ["b&var-v=c"], ["c&var-v=b"]),
        (saved("a"), "k|=|a", ["k|=|a"], ["k|=|a,A"]),
        (saved("a", type="textbox"), None, [""], ["$__all", "All", None]),
        (REGIONS, "us", ["us", "America"], ["Europe", "america"]),
        (REGIONS | {"multi": True}, ["us"], ["us"], ["America"]),
        (WILDCARD, [".*"], ["$__all"], [".*"]),
        (WILDCARD | {"multi": False}, ".*", ["$__all", ".*"], ["a"]),
        (SWITCH, "yes", [], ["yes"]),
        (SWITCH, "off", ["yes", None], ["on"]),
        (AUTO, "$__auto", ["$__auto", "$__auto_interval_v", None], ["1m"]),
        (AUTO, "$__auto_interval_v", ["$__auto", None], ["1m"]),
        (saved([], type="groupby"), ["job"], ["job,Job"], ["Job,job"]),
        (FILTERED, None, [""], [None]),
        (FILTERED, ["env|=|prod"], [None], ["", "os|=|a"]),
        (PINNED, None, ["env|=~|.*%23dashboard%23restorable"], ["", None]),
        (PINNED, ["env|=|dev"], ["env|=|dev%23dashboard%23restorable"], ["env|=|dev"]),
        (UNSAVED, "a", [None, ""], ["b"]),
        (UNSAVED | {"includeAll": True}, None, [None, ""], ["a"]),
        (UNSAVED | saved("gone"), "a", [None, "gone"], ["b"]),
        ({"name": "v", "type": "textbox", "query": "q"}, "q", [None], [""]),
    ],
)
def test_an_imported_variable(variable, claim, right, lossy):
    """None is a link that leaves the variable out."""
    catalog, _ = imported(board(variable))
    verdicts = {
        text: judged(catalog, {"v": claim}, "?" if text is None else f"?var-v={text}") for text in right + lossy
    }
    assert verdicts == dict.fromkeys(right, "pass") | dict.fromkeys(lossy, LOSSY)


@pytest.mark.parametrize(
    ("variable", "claim", "text", "wanted"),
    [
        ({}, None, "", UNVERIFIED),
        (None, None, "", UNVERIFIED),
        ({"options": ["a"]}, None, "", LOSSY),
        ({"link_rules": {"type": "textbox"}}, None, "", "pass"),
        ({"multi": True, "default": ["env|=|prod"]}, None, "", "pass"),
        ({}, None, "All", "pass"),
        (None, None, "$__all", "pass"),
        ({"default": "a"}, None, "All", UNVERIFIED),
        ({"default": "a"}, None, "$__all", "pass"),
        ({"multi": True}, "$__all", "$__all&var-v=a", LOSSY),
        (None, "$__all", "$__all&var-v=a", LOSSY),
        ({"multi": True}, ["a"], "$__all&var-v=a", "pass"),
        ({}, "a", "$__all&var-v=a", LOSSY),
        ({}, None, "a&var-v=$__all", LOSSY),
        ({"options": [{"value": "us", "label": "America"}]}, "us", "America", "pass"),
        ({"default": "$__auto_interval_v"}, "$__auto_interval_v", "$__auto", "pass"),
        ({"multi": True}, ["k|=|a"], "k|=|a%23scope%23restorable", UNVERIFIED),
    ],
)
def test_a_variable_written_by_hand_or_not_at_all(variable, claim, text, wanted):
    dashboards = [{"slug": "u", "variables": [{"name": "v"} | (variable or {})]}]
    catalog = None if variable is None else Catalog.model_validate({"dashboards": dashboards})
    assert judged(catalog, {"v": claim}, f"?var-v={text}") == wanted


def test_the_empty_filters_that_grafana_writes_need_no_catalog():
    assert judged(None, {}, "?var-Filters=") == "pass"


@pytest.mark.parametrize(
    ("variable", "query", "part"),
    [
        (LIST, "scopes=team-a", "scopes"),
        (LIST, "editview=settings", "editview"),
        (saved([], type="groupby"), "restorable-var-v=false", "restorable-var-v"),
        (saved([], type="groupby", defaultValue={"value": ["job"]}), "var-v=pod", "default"),
        (FILTERED, "var-v=job|groupBy", "job|groupBy"),
        (saved("a", type="novel"), "var-v=a", "novel"),
        ({"name": "v"}, "var-v=", "first option"),
    ],
)
def test_a_part_that_is_not_modelled_is_named(variable, query, part):
    result = scored(imported(board(variable))[0], None, f"?{query}")
    assert outcome(result) == UNVERIFIED
    assert part in result.findings[0].message


def test_display_keys_are_passed_over():
    assert judged(imported(board())[0], {}, "?kiosk&viewPanel=2&refresh=5s&theme=dark&scopes=&orgId=9") == "pass"


@pytest.mark.parametrize(
    ("settings", "period", "right", "lossy"),
    [
        ({"weekStart": "monday"}, "now/w", ["2026-01-12", "2026-01-18"], ["2026-01-11", "2026-01-17"]),
        ({"fiscalYearStartMonth": 3}, "now/fy", ["2025-04-01", "2026-03-31"], ["2026-01-01", "2026-12-31"]),
        ({"fiscalYearStartMonth": 1}, "now/fQ", ["2025-11-01", "2026-01-31"], ["2026-01-01", "2026-03-31"]),
        ({"timezone": "Asia/Tokyo"}, "now-1d/d", ["2026-01-14"] * 2, ["2026-01-13"] * 2),
    ],
)
@pytest.mark.parametrize("v2", [False, True])
def test_relative_times_follow_the_saved_calendar(settings, period, right, lossy, v2):
    catalog, _ = imported({"metadata": {"name": "u"}, "spec": {"timeSettings": settings}} if v2 else board(**settings))
    assert [judged(catalog, {"time": days}, f"?from={period}&to={period}") for days in (right, lossy)] == [
        "pass",
        LOSSY,
    ]


@pytest.mark.parametrize(
    ("settings", "query", "cause"),
    [({"timezone": "Asia/Tokyo"}, "", "dashboard's time zone, Asia/Tokyo"), ({}, "&timezone=Asia/Tokyo", "timezone=")],
)
def test_a_zone_that_shifts_the_sites_days_is_named(settings, query, cause):
    catalog, _ = imported(board(**settings))
    claimed, url = {"time": ["2026-01-14"] * 2}, f"?from=now-1d/d&to=now-1d/d{query}"
    [fault] = scored(catalog, claimed, url, timezone="Europe/Berlin").findings
    assert (fault.code, cause in fault.message) == ("lossy_link", True)
    assert judged(catalog, claimed, url, timezone="Asia/Tokyo") == "pass"


def test_days_are_written_in_the_zone_that_the_link_opens_in():
    site = SiteMap(Settings(product="grafana"), imported(board(timezone="Asia/Tokyo"))[0])
    assert "from=2026-01-13T15" in site.write("u", {"time": ["2026-01-14", None]})


@pytest.mark.parametrize(
    ("days", "wanted"),
    [
        (["2026-01-01", "2026-12-31"], UNVERIFIED),
        (["2025-04-01", "2026-03-31"], UNVERIFIED),
        (["2024-01-01", "2024-12-31"], f"{LOSSY} unverified_link"),
    ],
)
def test_a_fiscal_year_is_not_guessed(days, wanted):
    assert judged(None, {"time": days}, "?from=now/fy&to=now/fy") == wanted


@pytest.mark.parametrize(
    ("url", "settings", "wanted"),
    [
        ("/grafana/d/u/name", {"base_url": "http://g.example/grafana"}, "pass"),
        ("/staging/d/u", {"base_url": "http://g.example/grafana"}, BROKEN),
        ("/staging/d/u", {"base_url": "http://g.example"}, BROKEN),
        ("/d/other/d/u", {}, BROKEN),
        ("?orgId=2", {"org_id": "1"}, BROKEN),
        ("?orgId=1", {"org_id": "1"}, "pass"),
        ("?", {"org_id": "1"}, "pass"),
        ("/d-solo/u/name?panelId=2", {"base_url": "http://g.example"}, "pass"),
        ("/d-solo/u/name", {}, BROKEN),
    ],
)
def test_routes_and_organisations(url, settings, wanted):
    assert judged(imported(board())[0], {}, url, base_url_explicit="base_url" in settings, **settings) == wanted


def test_a_state_that_grafana_would_misread_has_no_link():
    with pytest.raises(Inexpressible, match="off"):
        SiteMap(Settings(product="grafana"), imported(board(SWITCH))[0]).write("u", {"v": "yes"})


def test_a_repeated_or_empty_name_costs_only_that_variable():
    catalog, warnings = imported(board(saved("first"), saved("second"), {"name": ""}))
    assert [(one.name, one.default) for one in catalog.by_slug["u"].variables] == [("v", "first"), ("time", None)]
    assert ["second variable" in warnings[0], "no name" in warnings[1]] == [True, True]


def test_a_malformed_file_is_reported_and_the_next_is_still_read():
    catalog, [warning] = imported(board(3, uid="bad"), board())
    assert (list(catalog.by_slug), "0.json" in warning) == (["u"], True)


def test_a_switch_in_schema_v2():
    switch = {
        "kind": "SwitchVariable",
        "spec": {"name": "v", "current": "0", "enabledValue": "1", "disabledValue": "0"},
    }
    catalog, _ = imported({"metadata": {"name": "u"}, "spec": {"elements": {}, "variables": [switch]}})
    assert [judged(catalog, {"v": text}, f"?var-v={text}") for text in ("1", "true")] == ["pass", LOSSY]


@pytest.mark.parametrize(("variable", "default"), [(FILTERED, ["env|=|prod"]), (UNSAVED, "a"), (AUTO, "$__auto")])
def test_a_default_is_what_a_bare_link_opens(variable, default):
    assert imported(board(variable))[0].by_slug["u"].by_name["v"].default == default
