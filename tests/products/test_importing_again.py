"""`navcheck catalog` keeps what a person wrote, drops what the product dropped, and never exits 0 on half a source."""

import json

import pytest

from tests.support import Response, case

MINE = {"slug": "mine", "route": "/mine"}


def stored(navcheck):
    return {one["slug"]: one for one in json.loads((navcheck.folder / "catalog.json").read_text())["dashboards"]}


def store(navcheck, *dashboards, **about):
    navcheck.write("catalog.json", about | {"dashboards": list(dashboards)})


def configure(navcheck, product, site=""):
    navcheck.write("navcheck.toml", f'catalog = "catalog.json"\n[site]\nproduct = "{product}"\n{site}')


def grafana(slug, names):
    return {"uid": slug, "templating": {"list": [{"name": name, "type": "textbox"} for name in names]}}


def metabase(slug, names):
    return {"id": int(slug), "parameters": [{"slug": name, "type": "string/="} for name in names]}


def board(slug, names):
    return {"rows": ["c"], "variables": {name: {"input": "select"} for name in names}}


FILES = {
    "grafana": ("boards/{}.json", grafana),
    "metabase": ("boards/{}.json", metabase),
    "dataface": ("faces/{}.yml", board),
    "dbt-charts": ("charts/{}.yml", board),
}


@pytest.fixture
def publish(navcheck, serve, product):
    """A function that gives the product these dashboards, each with the variables named, and no others."""
    boards = {}

    def superset(request):
        number, _, part = request.path.partition("?")[0].removeprefix("/api/v1/dashboard/").partition("/")
        if not number and not part:
            return {"count": len(boards), "result": [{"id": int(slug)} for slug in boards]}
        if part:
            return {"result": []}
        filters = [{"id": name, "name": name, "filterType": "filter_select"} for name in boards[number]]
        return {"result": {"json_metadata": json.dumps({"native_filter_configuration": filters})}}

    def publish(wanted):
        if product in FILES:
            name, content = FILES[product]
            for slug in boards:
                (navcheck.folder / name.format(slug)).unlink()
            for slug, names in wanted.items():
                navcheck.write(name.format(slug), content(slug, names))
        boards.clear()
        boards.update(wanted)

    configure(navcheck, product, "" if product in FILES else f'base_url = "{serve(superset).url}"')
    return publish


@pytest.mark.parametrize("product", [*FILES, "superset"])
def test_what_a_person_wrote_stays_and_what_the_product_dropped_goes(navcheck, publish):
    publish({"1": ["customer", "dropped"], "2": []})
    navcheck("catalog", expect=0)
    first, second = stored(navcheck).values()
    first |= {"aliases": ["/old"], "tags": ["ours"], "description": "Ours", "panels": [{"title": "Map"}]}
    first["link_rules"] = first.get("link_rules", {}) | {"ours": 1}
    customer = first["variables"][0]
    customer |= {"options": [{"value": "A4", "label": "AT&T"}], "required": True, "selector": "#c", "exact": False}
    customer["link_rules"] = customer.get("link_rules", {}) | {"ours": 1}
    first["variables"].append({"name": "ours"})
    copy = second | {"slug": "copy", "route": "/copy", "aliases": ["/copied"]}
    store(navcheck, MINE, first, second, copy)
    navcheck("catalog", "--check", expect=0)

    publish({"1": ["customer"]})
    done = navcheck.json("catalog", expect=0).json
    assert done["changes"] == ["1: variable dropped is gone", "2: is gone"]
    assert [note.split(":")[0] for note in done["notes"]] == ["mine", "1", "copy"]
    after = stored(navcheck)
    del first["variables"][1], first["imported"], after["1"]["imported"]
    assert (list(after), after["1"], after["mine"]) == (["mine", "1", "copy"], first, MINE)


def test_a_field_goes_with_the_product_that_supplied_it(navcheck):
    configure(navcheck, "dataface")
    customer = {"options": {"static": ["a", "b"]}, "default": "a", "required": True}
    navcheck.write("faces/a.yml", {"rows": ["c"], "aliases": ["/theirs"], "variables": {"customer": customer}})
    navcheck("catalog", expect=0)
    dashboard = stored(navcheck)["a"]
    dashboard["variables"][0]["options"][0]["label"] = "Ours"
    store(navcheck, dashboard | {"aliases": ["/ours", "/theirs"]})
    navcheck("catalog", "--check", expect=0)
    navcheck.write("faces/a.yml", board("a", ["customer"]))
    navcheck("catalog", expect=0)
    assert (stored(navcheck)["a"]["aliases"], stored(navcheck)["a"]["variables"]) == (["/ours"], [{"name": "customer"}])


def test_a_catalog_with_no_marks_loses_nothing_and_its_runs_resume(navcheck, serve):
    configure(navcheck, "dataface")
    navcheck.write("faces/sales.yml", board("sales", ["customer"]))
    customer = {"name": "customer", "options": [{"value": "Acme"}], "required": True}
    sales = {"slug": "sales", "aliases": ["/old"], "variables": [customer]}
    store(navcheck, MINE, sales)
    navcheck.write("cases/a.jsonl", [case("a")])
    url = serve(lambda request: {"results": [{"open_url": "/sales?customer=Acme"}]}).url
    navcheck("fast", "--url", url, expect=0)
    navcheck("catalog", "--check", expect=0)
    navcheck("catalog", expect=0)
    assert "imported" in stored(navcheck)["sales"]
    navcheck("fast", "--url", url, "--resume", "latest", expect=0)

    # Nothing says whether a person wrote these or the product dropped them, so a person must look.
    sales["variables"] = [customer | {"default": "Acme"}, {"name": "region"}]
    store(navcheck, MINE, sales)
    default, region = navcheck.json("catalog", "--check", expect=1).json["changes"]
    assert "default of customer" in default and "variable region" in region
    navcheck("catalog", expect=0)
    assert stored(navcheck)["sales"]["variables"] == sales["variables"]


def test_a_source_that_was_not_read_keeps_its_dashboards(navcheck):
    configure(navcheck, "grafana")
    first = navcheck.write("one/a.json", grafana("a", []))
    navcheck.write("two/b.json", grafana("b", []))
    navcheck("catalog", expect=0)
    navcheck("catalog", "two", "--check", expect=0)
    first.unlink()
    assert "one/a.json, which is gone" in navcheck("catalog", "two/b.json", "--check", expect=1).out
    navcheck("catalog", "two", expect=0)
    assert list(stored(navcheck)) == ["a", "b"]


def test_every_file_that_cannot_be_read_stops_the_import_until_it_is_named(navcheck):
    configure(navcheck, "grafana")
    for slug in ("sound", "cut", "empty", "refused", "malformed", "unnamed"):
        navcheck.write(f"boards/{slug}.json", grafana(slug, []))
    navcheck.write("boards/z-copy.json", grafana("sound", []))
    navcheck.write("tsconfig.json", "{strict: true, /* no dashboard */}")
    navcheck.write("package.json", {"name": "ours"})
    navcheck("catalog", expect=0)
    before = stored(navcheck)
    spoilt = {
        "cut": '{"uid": "cut", "templ',
        "empty": "",
        "refused": {"message": "Unauthorized"},
        "malformed": {"uid": "malformed", "templating": {"list": [3]}},
        "unnamed": {"panels": []},
        "z-copy": grafana("sound", ["other"]),
    }
    for name, content in spoilt.items():
        navcheck.write(f"boards/{name}.json", content)
    navcheck("catalog", "--check", expect=2)
    *problems, advice = navcheck("catalog", expect=2).err.splitlines()
    assert sorted(line.split(":")[0] for line in problems) == sorted(f"boards/{name}.json" for name in spoilt)
    assert stored(navcheck) == before
    about = json.loads("{" + advice.partition("catalog.json: ")[2] + "}")
    store(navcheck, *before.values(), **about)
    navcheck("catalog", expect=0)
    navcheck("catalog", "--check", expect=0)
    assert stored(navcheck) == before


def test_a_board_whose_variables_are_unknown_stops_the_import(navcheck):
    configure(navcheck, "dataface")
    written = {"extends": "../base.yml", "rows": ["part.yml"], "variables": {"odd": {"input": "dial"}}}
    navcheck.write("faces/a.yml", written)
    err = navcheck("catalog", expect=2).err
    assert '["a: ../base.yml", "a: odd", "a: part.yml"]' in err and not (navcheck.folder / "catalog.json").exists()
    navcheck.write("catalog.json", err.partition("write catalog.json: ")[2])
    navcheck("catalog", expect=0)


def test_a_superset_filter_that_cannot_be_read_stops_the_import(navcheck, serve):
    filters = [
        {"id": "c", "name": "Customer", "filterType": "filter_select"},
        {"id": "m", "name": "Map", "filterType": "filter_map"},
    ]

    def handler(request):
        if "/values/" in request.path:
            return Response({}, 500)
        if request.path.endswith("/1"):
            return {"result": {"json_metadata": json.dumps({"native_filter_configuration": filters})}}
        return {"count": 1, "result": [{"id": 1}] if "?" in request.path else []}

    configure(navcheck, "superset", f'base_url = "{serve(handler).url}"')
    assert '["1: options of customer", "1: Map"]' in navcheck("catalog", expect=2).err
    store(navcheck, not_imported=["*: options of *", "1: Map"])
    navcheck("catalog", expect=0)
