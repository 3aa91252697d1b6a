"""`init`, `catalog` and `probe` alone, on real Dataface. test_dbt_charts.py does the same with these parts."""

import json
import os
import shutil

import pytest

from tests.support import Navcheck

pytestmark = [pytest.mark.product, pytest.mark.xdist_group("dataface")]

# An index board, with options from a query, and a filter whose only chart is on the second tab.
TABBED = """
title: Two Tabs
source: freight
variables:
  customer: { column: shipments.customer }
charts:
  modes: { type: table, query: "SELECT mode, COUNT(*) AS n FROM shipments GROUP BY 1 ORDER BY 1" }
  ports: { type: table, query: by_port }
queries:
  by_port:
    sql: SELECT port, COUNT(*) AS n FROM shipments WHERE {{ filter('customer', customer) }} GROUP BY 1 ORDER BY 1
tabs:
  items:
    - { title: By Mode, rows: [modes] }
    - { title: By Port, rows: [ports] }
"""
SIZES = """
title: Sizes
source: freight
variables:
  sizes: { input: multiselect, options: { static: [3] } }
queries:
  count:
    sql: SELECT COUNT(*) AS n FROM shipments WHERE {{ filter('pallets', sizes) }}
charts:
  total: { type: table, query: count }
rows: [total]
"""


def new_project(example, folder, boards):
    """A copy of the example's boards and data, after `init` and `catalog`; and the environment to run it in."""
    navcheck = Navcheck(folder / "project")
    for part in ("data", f"{boards}/freight"):
        shutil.copytree(example / part, navcheck.folder / part)
    shutil.copy(next(example.glob("*.yml")), navcheck.folder)
    navcheck.write(f"{boards}/tabbed/index.yaml", TABBED)
    navcheck.write(f"{boards}/sizes.yml", SIZES)
    navcheck("init", "--product", example.name, expect=0)
    navcheck("catalog", expect=0)
    # The product gets a home of its own. navcheck keeps the real one, where the browser is.
    (folder / "home").mkdir()
    config = (navcheck.folder / "navcheck.toml").read_text()
    navcheck.write("navcheck.toml", config.replace("env = { ", f"env = {{ HOME = {json.dumps(str(folder / 'home'))}, "))
    return navcheck, {"PATH": f"{example / '.venv/bin'}{os.pathsep}{os.environ['PATH']}"}


def probe(project, *arguments, expect):
    """(bindings, the codes found) for each state."""
    navcheck, env = project
    run = navcheck.json("probe", "--timeout", 120, *arguments, env=env, expect=expect)
    assert "error" not in run.verdicts.values(), run.cases
    return [(case["bindings"] or {}, {one["code"] for one in case["findings"]}) for case in run.cases.values()]


def check_links(project, code_for):
    """Every state fails exactly as `code_for` says of its values, and so no other does."""
    found = probe(project, "--no-browser", "--limit", 50, expect=1)
    tried = [value for bindings, _ in found for value in bindings.items()]
    for value in (("late_only", True), ("late_only", False), ("min_weight", None), ("sizes", [3]), ("ports", ["Oslo"])):
        assert value in tried
    assert any(name == "sent" and None in value for name, value in tried)
    for bindings, codes in found:
        wanted = {code_for(name, value) for name, value in bindings.items()} - {None}
        assert codes == ({"missing_link"} if "missing_link" in wanted else wanted), bindings


@pytest.fixture(scope="module")
def project(product_example, tmp_path_factory):
    return new_project(product_example("dataface"), tmp_path_factory.mktemp("dataface-probe"), "faces")


def test_the_builder_loses_lists_of_text_true_and_null_and_nothing_else(project):
    check_links(
        project,
        lambda name, value: "lossy_link" if name in ("ports", "sent") or value is True or value is None else None,
    )


def test_pages_show_a_fault_that_no_link_does_and_a_filter_on_another_tab_passes(project):
    found = probe(project, "--dashboard", "sizes", "--dashboard", "tabbed/index", "--limit", 8, expect=1)
    assert [one for one in found if one[1]] == [({"sizes": [3]}, {"wrong_scope_shown"})]
    assert any(bindings.keys() == {"customer", "_tab_two_tabs"} for bindings, _ in found)
