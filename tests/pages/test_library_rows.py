"""Each chart library's module, run in a page against the real library: it must read what is drawn, and no more."""

from contextlib import suppress

import pytest
from playwright.sync_api import TimeoutError as WaitedTooLong

from navcheck.site.browser.scripts import link
from tests.pages.libraries.charts import CHARTS, DATA, DAYS
from tests.pages.libraries.site import LibrarySite, require_libraries
from tests.support import ROOT

pytestmark = pytest.mark.xdist_group("libraries")

MODULES = ROOT / "navcheck/site/browser/js/libraries"
BY_LIBRARY = "readers.LIBRARIES.flatMap((library) => library.find().map((chart) => library.read(chart)))"
BY_MARKS = "[readers.rowsOfMarks(document.querySelector('svg'))]"
# Dates are read on both sides of UTC.
EAST, WEST = "Asia/Tokyo", "America/Los_Angeles"
RUNS = [(name, WEST) for name in CHARTS]
RUNS += [(name, EAST) for name, chart in CHARTS.items() if chart.cells and chart.cells[0][0] == DAYS[0][0]]


@pytest.fixture(scope="module")
def site():
    require_libraries()
    site = LibrarySite({name: (one.library, f"{DATA}{one.script};\nwindow.ran = true") for name, one in CHARTS.items()})
    yield site
    site.close()


@pytest.mark.parametrize(("name", "zone"), RUNS)
def test_the_rows_are_those_drawn(site, new_context, name, zone):
    chart, page = CHARTS[name], new_context(timezone_id=zone).new_page()
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.add_init_script(f"window.readers = {{ ...{link(MODULES / 'index.js')}, ...{link(MODULES / 'marks.js')} }}")
    page.goto(f"{site.url}/d/{name}")
    read = BY_MARKS if chart.by_marks else BY_LIBRARY
    # React draws a chart in several steps. If the rows never come, the assertions say what was read instead.
    has_rows = f"window.ran && {read}.some((rows) => count === null || rows?.cells.length === count)"
    with suppress(WaitedTooLong):
        page.wait_for_function(f"(count) => {has_rows}", arg=chart.cells and len(chart.cells), timeout=20_000)
    assert errors == []
    [rows] = page.evaluate(read)
    assert (rows and rows["cells"]) == chart.cells
    if rows:
        assert rows["complete"]
        assert chart.columns in (None, rows["columns"])
        assert chart.title in (None, rows["title"])
