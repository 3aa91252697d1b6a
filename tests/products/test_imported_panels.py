"""`navcheck catalog` on each product's panels, and what `--check` and a second import do with them."""

import copy
import json
from contextlib import closing

import pytest

from tests.support import Server, case


def import_panels(navcheck, product, *sources):
    """Each panel of the only dashboard as (id or title, obeys, ignores)."""
    navcheck("catalog", *sources, *(["--product", product] if product else []), expect=0)
    [dashboard] = stored(navcheck)["dashboards"]
    return [
        (panel.get("id", panel["title"]), " ".join(panel.get("obeys", [])), " ".join(panel.get("ignores", [])))
        for panel in dashboard.get("panels", [])
    ]


def stored(navcheck):
    return json.loads((navcheck.folder / "catalog.json").read_text("utf-8"))


def grafana_panel(title, expr, y=0, **fields):
    return {"type": "timeseries", "title": title, "gridPos": {"x": 0, "y": y}, "targets": [{"expr": expr}]} | fields


def test_grafana(navcheck):
    variables = [
        {"name": "dc"},
        {"name": "host", "query": {"query": 'label_values(up{dc="$dc"}, host)'}},
        {"name": "cluster", "hide": 2, "query": "clusters($dc)"},
        {"name": "hostname"},
    ]
    panels = [
        grafana_panel("Lower", "up{h='${hostname:regex}'}", 1),
        grafana_panel("Load on [[host]]", "load{h='$host'}"),
        grafana_panel("Derived", "up{c='$cluster'}", 2),
        grafana_panel("Named after $dc", "up", 3, timeFrom="1h"),
        grafana_panel("Legend", "", 4, targets=[{"expr": "up", "legendFormat": "$dc", "instant": True}]),
        grafana_panel("All time", "", 5, type="table", targets=[{"rawSql": "select 1 where '$dc' = dc"}]),
        grafana_panel("In time", "", 6, type="table", targets=[{"rawSql": "select 1 where $__timeFilter(t)"}]),
        grafana_panel("Borrowed", "", 7, datasource={"uid": "-- Dashboard --"}),
        grafana_panel("Read me", "", 8, type="text"),
        grafana_panel("Each", "up", 9, repeat="host"),
        grafana_panel("Each", "up", 10),
        grafana_panel("", "up", 11),
        grafana_panel("$host", "up", 12),
        grafana_panel("Folded", "", 13, type="row", panels=[grafana_panel("Inside", "up{d='$dc'}")]),
        grafana_panel("For each", "", 14, type="row", repeat="dc"),
        grafana_panel("Under a repeated row", "up", 15),
    ]
    navcheck.write("board.json", {"uid": "h", "templating": {"list": variables}, "panels": panels})
    assert import_panels(navcheck, "grafana", "board.json") == [
        ("Load on {host}", "host time", "cluster hostname"),
        ("Lower", "hostname time", "dc host cluster"),
        ("Derived", "dc cluster time", "host hostname"),
        ("Named after {dc}", "", "dc host cluster hostname"),
        ("Legend", "", "host cluster hostname"),
        ("All time", "dc", "host cluster hostname time"),
        ("In time", "time", "dc host cluster hostname"),
        ("Borrowed", "", ""),
        ("Inside", "dc time", "host cluster hostname"),
    ]


def test_grafana_schema_v2(navcheck):
    def element(title):
        queries = [{"kind": "PanelQuery", "spec": {"query": {"spec": {"expr": "up{d='$dc'}"}}}}]
        drawing = {"kind": "VizConfig", "group": "stat"}
        return {"kind": "Panel", "spec": {"title": title, "data": {"spec": {"queries": queries}}, "vizConfig": drawing}}

    def row(name, **fields):
        return {"spec": {"layout": {"spec": {"items": [{"spec": {"element": {"name": name}}}]}}} | fields}

    spec = {
        "variables": [{"kind": f"{kind}Variable", "spec": {"name": kind.lower()}} for kind in ("Dc", "Adhoc", "Text")],
        "elements": {name: element(name) for name in ("Up", "Sometimes", "Unplaced")},
        "layout": {"spec": {"rows": [row("Up"), row("Sometimes", conditionalRendering={"spec": {"items": [{}]}})]}},
    }
    navcheck.write("board.json", {"metadata": {"name": "h"}, "spec": spec})
    assert import_panels(navcheck, "grafana", "board.json") == [("Up", "dc time", "text")]


def test_metabase(navcheck):
    def card(name, row, wired, **settings):
        mappings = [{"parameter_id": one} for one in wired]
        question = {"name": name, "display": "bar"}
        return {"card": question, "row": row, "parameter_mappings": mappings, "visualization_settings": settings}

    cards = [
        card("Orders", 2, "ab"),
        card("Saved name", 1, "b", **{"card.title": "Own name"}),
        card("Hides", 3, "a", **{"card.hide_empty": True}),
        card(None, 4, "a", virtual_card={"display": "text"}),
        card("Not told", 5, "") | {"parameter_mappings": None},
    ]
    filters = [{"id": "a", "slug": "state", "type": "string/="}, {"id": "b", "slug": "tier", "type": "string/="}]
    navcheck.write("board.json", {"id": 7, "parameters": filters, "dashcards": cards})
    assert import_panels(navcheck, "metabase", "board.json") == [
        ("Own name", "tier", "state"),
        ("Orders", "state tier", ""),
        ("Not told", "", ""),
    ]


BOARD = """
title: Sales
variables: {team: {}, city: {}}
queries:
  base: "select * from t where {{ filter('team', team) }} {# {{ city }} #}"
  top: {sql: "select city from {{ queries.base }}"}
  by_city: shared/_parts.queries.by_city
  circle: "select * from {{ queries.circle }}"
  fetched: {type: http, url: "https://example.com/{{ city }}"}
charts:
  bars: {type: bar, query: top, title: "Top in {{ city }}"}
  layered: {type: bar, query: queries.base, layers: [{type: line, query: by_city}]}
  borrowed: shared/_parts.yml.charts.map
  unread: {type: bar, query: "gone.yml#q"}
  fetched: {type: table, query: fetched}
  note: {type: callout, message: Hello}
  unplaced: {type: bar, query: top}
  tabbed: {type: bar, query: top}
  hidden: {type: bar, query: top}
rows:
  - cols: [bars, layered, borrowed, unread, fetched, note]
  - {type: kpi, label: All Sales!, query: circle}
  - {named: {type: table, query: "select 1 from t {% if city %} where 1 {% endif %}"}}
  - {visible: team, rows: [hidden]}
  - tabs: {items: [{title: One, rows: [tabbed]}, {title: Two, text: Hello}]}
"""
PARTS = """
queries:
  base: "select * from t where {{ filter('city', city) }}"
  by_city: "select * from {{ queries.base }}"
charts:
  map: {type: table, query: by_city}
"""


@pytest.mark.parametrize("product", ["dataface", "dbt-charts"])
def test_dataface_and_dbt_charts(navcheck, product):
    navcheck.write("boards/sales.yml", BOARD)
    navcheck.write("boards/shared/_parts.yml", PARTS)
    assert import_panels(navcheck, product, "boards") == [
        ("bars", "team", "city"),
        ("layered", "team city", ""),
        ("borrowed", "city", "team"),
        ("unread", "", ""),
        ("fetched", "", "team"),
        ("all-sales", "", "team city"),
        ("row2", "city", "team"),
    ]


def test_a_title_with_escaped_halves_of_a_character_is_written_whole(navcheck):
    navcheck.write("boards/sales.yml", r'rows: [{type: bar, title: "Up \ud83d\udcc8 \ud83d"}]')
    import_panels(navcheck, "dataface", "boards")
    assert stored(navcheck)["dashboards"][0]["panels"][0]["title"] == "Up 📈 \ufffd"


def test_the_entry_of_a_chart_that_may_be_absent_is_kept_up_to_date(navcheck):
    navcheck.write("boards/sales.yml", BOARD)
    panels = [{"title": "tabbed", "id": "tabbed"}]
    navcheck.write("catalog.json", {"dashboards": [{"slug": "sales", "panels": panels}]})
    assert ("tabbed", "team", "city") in import_panels(navcheck, "dataface", "boards")


def native_filter(name, kind, root):
    target = {"datasetId": 1, "column": {"name": name}}
    scope = {"rootPath": [root], "excluded": []}
    return {"id": f"F-{name}", "name": name, "filterType": f"filter_{kind}", "targets": [target], "scope": scope}


def chart(number, name, **form):
    form = {"datasource": "1__table", "adhoc_filters": [{"operator": "TEMPORAL_RANGE"}]} | form
    return {"id": number, "slice_name": name, "form_data": form}


SUPERSET = {
    "filters": [
        native_filter("customer", "select", "ROOT_ID"),
        native_filter("amount", "range", "TAB-2"),
        native_filter("period", "time", "ROOT_ID"),
    ],
    "charts": [chart(12, "Orders"), chart(11, "Total"), chart(13, "Stock", datasource="2__table", adhoc_filters=[])],
    "layout": {
        "ROOT_ID": {"children": ["TABS"]},
        "TABS": {"children": ["TAB-1", "TAB-2"]},
        "TAB-1": {"children": ["C-11", "C-deleted", "TEXT"]},
        "TAB-2": {"children": ["C-12", "C-13"]},
        "TEXT": {"type": "MARKDOWN"},
        "C-deleted": {"type": "CHART", "meta": {"chartId": 99}},
        "C-11": {"type": "CHART", "meta": {"chartId": 11, "sliceNameOverride": "Headline"}, "parents": ["TAB-2"]},
        "C-12": {"type": "CHART", "meta": {"chartId": 12}},
        "C-13": {"type": "CHART", "meta": {"chartId": 13}},
    },
}


@pytest.fixture
def superset(navcheck):
    """The dashboard of a stand-in for Superset's API, to change between imports."""
    state = copy.deepcopy(SUPERSET)

    def handler(request):
        metadata = json.dumps({"native_filter_configuration": state["filters"]})
        results = {
            "": [{"id": 1}],
            "1": {"slug": "sales", "json_metadata": metadata, "position_json": json.dumps(state["layout"])},
            "1/charts": state["charts"],
            "1/datasets": [{"id": 1, "column_names": ["customer", "amount"]}, {"id": 2, "column_names": ["amount"]}],
        }
        return {
            "count": 1,
            "result": results.get(request.path.partition("?")[0].removeprefix("/api/v1/dashboard/"), []),
        }

    navcheck.write("cases/all.jsonl", [case("acme"), case("large", expected_bindings={"amount": [5, None]})])
    with closing(Server(handler)) as server:
        site = f'[site]\nproduct = "superset"\nbase_url = "{server.url}"\n'
        navcheck.write("navcheck.toml", f'catalog = "catalog.json"\n{site}')
        yield state


def test_superset(navcheck, superset):
    assert import_panels(navcheck, None) == [
        ("11", "customer period", "amount"),
        ("12", "customer amount period", ""),
        ("13", "amount", ""),
    ]
    line = '{"title": "Headline", "id": "11", "obeys": ["customer", "period"], "ignores": ["amount"]},'
    assert line in map(str.strip, (navcheck.folder / "catalog.json").read_text().splitlines())
    navcheck("catalog", "--check", expect=0)


def test_check_names_a_panel_that_left_a_filters_reach_and_only_the_cases_that_it_touches(navcheck, superset):
    navcheck("catalog", expect=0)
    before = stored(navcheck)
    superset["filters"][0]["scope"]["excluded"] = [11]
    found = navcheck.json("catalog", "--check", expect=1).json
    assert (found["changes"], found["cases"]) == (['sales: panel "Headline" has left the reach of customer'], ["acme"])
    assert stored(navcheck) == before


def test_a_deleted_chart_is_reported_and_loses_its_entry(navcheck, superset):
    navcheck("catalog", expect=0)
    del superset["charts"][0]
    found = navcheck.json("catalog", "--check", expect=1).json
    assert (found["changes"], found["cases"]) == (['sales: panel "Orders" is gone'], ["acme", "large"])
    assert [panel[0] for panel in import_panels(navcheck, None)] == ["11", "13"]


def test_a_catalog_that_lacks_panels_or_a_time_grain_is_stale(navcheck, superset):
    navcheck("catalog", expect=0)
    catalog = stored(navcheck)
    del catalog["dashboards"][0]["panels"], catalog["dashboards"][0]["imported"]
    navcheck.write("catalog.json", catalog)
    superset["filters"].append(native_filter("grain", "timegrain", "ROOT_ID"))
    changes = navcheck.json("catalog", "--check", expect=1).json["changes"]
    assert {"sales: variable grain is new", 'sales: panel "Headline" is new'} <= set(changes)


def test_an_import_keeps_what_the_product_says_nothing_of(navcheck, superset):
    mine = {"title": "Map", "selector": "#map", "obeys": ["customer"]}
    panels = [
        mine,
        {"title": "stock", "selector": ".stock", "ignores": ["customer", "amount"]},
    ]
    variables = [{"name": "customer", "exact": False}, {"name": "amount"}]
    dashboards = [{"slug": "sales", "variables": variables, "panels": panels}]
    navcheck.write("catalog.json", {"$schema": "schema.json", "dashboards": dashboards})
    assert '"Map" is not one that the product lists' in navcheck("catalog", expect=0).out
    [dashboard] = stored(navcheck)["dashboards"]
    assert (stored(navcheck)["$schema"], dashboard["variables"][0]["exact"]) == ("schema.json", False)
    assert dashboard["panels"][2:] == [
        {"title": "Stock", "id": "13", "selector": ".stock", "obeys": ["amount"], "ignores": ["customer"]},
        mine,
    ]
    navcheck("catalog", "--check", expect=0)
