"""Real dbt-charts: its link builder, its search and its pages."""

import json

import pytest

from tests.real.test_dataface_probe import check_links, new_project, probe

# One group with Dataface: their MCP servers race for one port.
pytestmark = [pytest.mark.product, pytest.mark.xdist_group("dataface")]

# Bindings, a link, and what its page must be found to do.
PAGES = {
    "lanes": (
        {"ports": ["Oslo", "Washington, D.C."], "mode": "air"},
        "/freight/lanes?ports=Oslo&ports=Washington,%20D.C.&mode=air",
        set(),
    ),
    "month": ({"sent": ["2025-10-01", "2025-10-15"]}, '/freight/calendar?sent=["2025-10-01","2025-10-15"]', set()),
    "loads": ({"late_only": True, "min_weight": 4250}, "/freight/loads?late_only=True&min_weight=4250", set()),
    "other-customer": ({"customer": "Acme"}, "/freight/lanes?customer=Acme%20Labs", {"wrong_scope_shown"}),
    "repeated-scalar": ({"mode": "air"}, "/freight/lanes?mode=air&mode=air", {"page_error"}),
    "folder": ({}, "/freight", {"page_error"}),
}


@pytest.fixture(scope="module")
def project(product_example, tmp_path_factory):
    return new_project(product_example("dbt-charts"), tmp_path_factory.mktemp("dbt-charts"), "charts")


def test_the_builder_loses_lists_of_text_and_refuses_nulls_and_lists_of_numbers(project):
    def code_for(name, value):
        if value is None or name == "sizes" or (name == "sent" and None in value):
            return "missing_link"
        return "lossy_link" if name in ("ports", "sent") else None

    check_links(project, code_for)


def test_the_pages_of_sound_links_pass(project):
    found = probe(project, "--dashboard", "tabbed/index", "--limit", 7, expect=0)
    assert any(bindings.keys() == {"customer", "_tab_two_tabs"} for bindings, _ in found)


def test_its_search_is_read(project):
    navcheck, env = project
    cases = [{"id": slug, "prompt": "Freight Lanes", "expected_dashboard": slug} for slug in ("freight/lanes", "sizes")]
    navcheck.write("cases/first.jsonl", cases)
    assert navcheck.json("fast", env=env).verdicts == {"freight/lanes": "pass", "sizes": "fail"}


def test_its_controls_and_errors_are_read(project):
    navcheck, env = project
    cases, answers = [], {}
    for name, (bindings, link, _) in PAGES.items():
        board = link[1:].partition("?")[0]
        cases.append({"id": name, "prompt": name, "expected_dashboard": board, "expected_bindings": bindings})
        answers[name] = {"results": [{"dashboard": board, "bindings": bindings, "open_url": link}]}
    navcheck.write("pages.jsonl", cases)
    navcheck.write("target.py", f"def resolve(request):\n    return {answers!r}[request['query']]\n")
    catalog = json.loads((navcheck.folder / "catalog.json").read_text("utf-8"))
    navcheck.write("pages.json", {"dashboards": [*catalog["dashboards"], {"slug": "freight"}]})
    site = (navcheck.folder / "navcheck.toml").read_text().partition("[targets.")[0]
    site = site.replace('["cases"]', '["pages.jsonl"]').replace("catalog.json", "pages.json")
    navcheck.write("pages.toml", site + '[targets.written]\npython = "target:resolve"\n')

    run = navcheck.json("smoke", "--all", "--config", "pages.toml", "--timeout", 120, env=env, expect=1)
    found = {name: {one["code"] for one in run.cases[name]["findings"] if one["stage"] == "page"} for name in PAGES}
    assert found == {name: codes for name, (_, _, codes) in PAGES.items()}
