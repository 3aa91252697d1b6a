"""Every page of the zoo is judged from its recording, with no browser. One of each kind is also opened."""

import os
import tarfile

import pytest

from navcheck.model.finding import CODES
from tests.pages.record import PAGES, RECORDING, open_pages
from tests.pages.zoo import Zoo
from tests.support import Navcheck

OPENED = {
    *("chips", "frame", "shadow-roots", "date-range", "debounced-then-fetched", "growing-bars", "clock", "pygal"),
    *("canvasWithLegend", "spins-for-ever", "sign-in-form", "reset-by-a-timer", "behind-a-modal-dialog", "two-more"),
    *("unfiltered-svgWithLegend", "unfiltered-serverSqueezedPie", "echo-on-canvas", "board", "a-split-table"),
    *("furniture-with-numbers", "tabs-that-are-links", "data-in-a-folded-section", "another-customers-rows"),
    *("unfiltered-on-a-nested-tab", "unfiltered-below-the-fold", "wrong-in-an-accordion", "a-logo-beside-a-tile"),
    *("a-failed-query-on-a-second-tab", "a-week-number-beside-a-tile", "an-account-number-beside-a-tile"),
    "a-slow-unfiltered-reply-overwrites-one-card",
}
LIVE = [page for page in PAGES if page.name in OPENED or os.environ.get("NAVCHECK_ZOO") == "live"]
WEIGHTS = {code: weight for code, (_, weight) in CODES.items()} | {"panel_unchanged": "unverified"}


def assert_judged_rightly(run, page):
    case = run.cases[page.name]
    findings = case["findings"]
    assert run.verdicts[page.name] == (WEIGHTS[page.code] if page.code else "pass"), findings
    assert page.code in [finding["code"] for finding in findings] if page.code else findings == [], findings
    assert {finding["stage"] for finding in findings} <= {"page"}
    if page.culprit:
        assert {finding["variable"] for finding in findings} == {page.culprit}
    if page.states:
        assert page.states.items() <= {(one["title"], one["state"]) for one in case["checks"][0]["panels"]}


@pytest.fixture(scope="module")
def rejudged(tmp_path_factory):
    navcheck, zoo = Navcheck(tmp_path_factory.mktemp("recorded")), Zoo(PAGES)
    zoo.write_project(navcheck)
    assert navcheck.json("fast", expect=0).verdicts == {page.name: "pass" for page in PAGES}
    zoo.close()
    with tarfile.open(RECORDING) as archive:
        archive.extractall(navcheck.folder / "recorded", filter="data")
    run = navcheck.json("score", "recorded", "cases", "--catalog", "catalog.json", "--every-panel", expect=1)
    assert run.cases.keys() == {page.name for page in PAGES}, "Record the zoo again: python -m tests.pages.record"
    assert not [note for note in run.json["notes"] if "not stored" in note]
    return run


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    return open_pages(Navcheck(tmp_path_factory.mktemp("opened")), LIVE)


@pytest.mark.xdist_group("recorded-zoo")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_recorded_page_gets_its_verdict(rejudged, page):
    assert_judged_rightly(rejudged, page)


@pytest.mark.browser
@pytest.mark.xdist_group("live-zoo")
@pytest.mark.parametrize("page", LIVE, ids=lambda page: page.name)
def test_an_opened_page_gets_its_verdict(opened, page):
    assert_judged_rightly(opened, page)
