"""The example's dashboards on Superset's own sales data: tall, with tabs, every kind of filter and both bars."""

import json
from urllib.parse import quote

import pytest

from navcheck.products.superset import rison
from tests.pictures import pixels_of
from tests.real.conftest import EXAMPLES
from tests.support import Navcheck

pytestmark = [pytest.mark.product, pytest.mark.xdist_group("superset")]

CASES = [json.loads(line) for line in (EXAMPLES / "superset/cases.jsonl").read_text("utf-8").splitlines()]
SALES = {case["id"]: case for case in CASES if case["expected_dashboard"] != "orders"}
INKED = ["line", "six-countries", "quantity", "grain", "status"]
FIVE = ["France", "Italy", "Japan", "Norway", "Spain"]
# In the vertical bar's screenshot, as (x, y, width, height). The last is wholly below the fold.
CHARTS = {"pie": (860, 280, 560, 300), "months": (280, 690, 1140, 290), "countries": (280, 1100, 1140, 290)}
COLOURED = "Math.max(red, green, blue) - Math.min(red, green, blue) > 50"


# pytest runs the tests that use `page` apart from the others, and would set up a module's fixture for both.
@pytest.fixture(scope="session")
def navcheck(superset, tmp_path_factory):
    return superset.project(tmp_path_factory.mktemp("superset-sales"), with_source=True)


@pytest.fixture(scope="session")
def smoke(navcheck):
    return navcheck.json("smoke", "--all", *(f"--id={name}" for name in SALES), timeout=1200)


def test_fast_passes_every_case(navcheck):
    assert navcheck.json("fast", expect=0).verdicts == {case["id"]: "pass" for case in CASES}


@pytest.mark.parametrize("name", SALES)
def test_a_right_link_is_proved_with_no_contrast_page(smoke, name):
    case = smoke.cases[name]
    assert case["verdict"] == "pass", case
    assert {check["variable"] for check in case["checks"]} == SALES[name]["expected_bindings"].keys()
    for check in case["checks"]:
        assert (check["shown_right"], check["applied"], check["contrasts"]) == (True, "yes", []), check
        assert len(check["panels"]) == 6, check
        assert {panel["state"] for panel in check["panels"]} - {"exempt"} <= {"proved", "recomputed"}, check


@pytest.mark.parametrize("name", INKED)
def test_every_chart_that_the_link_filters_is_recomputed(smoke, name):
    # Only the second tab's two charts follow the status.
    assert [one["state"] for one in smoke.cases[name]["numbers"]] == ["recomputed"] * (2 if name == "status" else 6)


@pytest.mark.parametrize("name", INKED)
def test_the_screenshot_has_ink_in_every_chart(navcheck, smoke, page, name):
    picture = navcheck.folder / smoke.cases[name]["screenshot"]
    ink = {chart: pixels_of(page, picture, COLOURED, area) for chart, area in CHARTS.items()}
    assert min(ink.values()) > 10_000, ink


def test_a_period_with_no_sales_has_no_ink_there(navcheck, smoke, page):
    """So the count above is of the charts' marks. The server counts "Last quarter" from its own day."""
    picture = navcheck.folder / smoke.cases["last-quarter"]["screenshot"]
    assert max(pixels_of(page, picture, COLOURED, area) for area in CHARTS.values()) < 1000


def test_faults_that_the_horizontal_bar_hides_are_caught(superset, tmp_path):
    bindings = {
        "country": [*FIVE, "USA"],
        "period": ["2005-02-15", "2005-05-14"],
        "time_grain": "P3M",
        "time_column": "due_date",
    }
    # By filter, what its widget holds and what the charts ask for.
    halves = {
        "country": ([*FIVE, "UK"], {"filters": [{"col": "country", "op": "IN", "val": bindings["country"]}]}),
        "period": ("Last year", {"time_range": "2005-02-15 : 2005-05-15"}),
        "time_grain": (["P3M"], {"time_grain_sqla": "P1Y"}),
        "time_column": (["due_date"], {"granularity_sqla": "order_date"}),
    }
    masks = {
        f"NATIVE_FILTER-{name}": {"filterState": {"value": shown}, "extraFormData": asked}
        for name, (shown, asked) in halves.items()
    }
    slug = "sales-horizontal"
    link = f"/superset/dashboard/{slug}/?native_filters={quote(rison.dumps(masks))}"
    answer = {"results": [{"dashboard": slug, "bindings": bindings, "open_url": link}]}
    navcheck = superset.project(tmp_path)
    navcheck.write("assistant.py", f"def resolve(request):\n    return {answer!r}\n")
    labels = {"expected_dashboard": slug, "expected_bindings": bindings}
    navcheck.write("cases.jsonl", [{"id": "hidden", "prompt": "hidden", "as_of": "2005-05-15"} | labels])
    case = navcheck.json("smoke", "--all", expect=1).cases["hidden"]
    assert {(fault["variable"], fault["code"]) for fault in case["findings"]} == {
        ("country", "wrong_scope_shown"),
        ("period", "wrong_scope_shown"),
        ("time_grain", "wrong_rows"),
        ("time_column", "wrong_rows"),
    }, case["findings"]


def test_init_catalog_and_probe_raise_no_false_alarm(superset, tmp_path):
    navcheck = Navcheck(tmp_path)
    navcheck("init", "--product", "superset", expect=0)
    config = (tmp_path / "navcheck.toml").read_text().replace("http://localhost:8088", superset.url)
    # As in the example: CI's cores are few, and shared.
    navcheck.write("navcheck.toml", f"{config}\n[browser]\npages = 2\ntimeout = 90\n")
    navcheck.write(".env", "SUPERSET_USER=analyst\nSUPERSET_PASSWORD=example-password\n")

    navcheck("catalog", expect=0)
    imported, stored = (json.loads((one / "catalog.json").read_text()) for one in (tmp_path, superset.folder))
    for dashboard in (*imported["dashboards"], *stored["dashboards"]):
        dashboard.pop("imported", None)
    # Other tests add dashboards, after the example's own.
    assert imported["dashboards"][: len(stored["dashboards"])] == stored["dashboards"]

    done = navcheck.json("probe", "--dashboard", "sales", "--limit", 7, timeout=1200)
    assert (done.status, set(done.verdicts.values())) == (0, {"pass"}), done.out
    tried = {name for case in done.cases.values() for name in case["bindings"]}
    assert len(tried) == len(done.cases) and tried <= SALES["top-all"]["expected_bindings"].keys()
