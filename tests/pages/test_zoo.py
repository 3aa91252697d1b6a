"""Every page of the zoo is judged from its recording, with no browser. One of each kind is also opened."""

from contextlib import closing
from dataclasses import replace

import pytest

from tests.pages.fingerprint import fingerprint, javascript_tokens, python_tokens
from tests.pages.record import PAGES, RECORD_AGAIN, SMOKE, Recording, assert_judged_rightly
from tests.pages.zoo import Page, Zoo, drawn_by_pygal
from tests.support import Navcheck

OPENED = {
    *("chips", "frame", "shadow-roots", "date-range", "debounced-then-fetched", "growing-bars", "clock", "pygal"),
    *("canvasWithLegend", "spins-for-ever", "sign-in-form", "reset-by-a-timer", "behind-a-modal-dialog", "two-more"),
    *("unfiltered-svgWithLegend", "unfiltered-serverSqueezedPie", "echo-on-canvas", "board", "a-split-table"),
    *("furniture-with-numbers", "tabs-that-are-links", "data-in-a-folded-section", "another-customers-rows"),
    *("unfiltered-on-a-nested-tab", "unfiltered-below-the-fold", "wrong-in-an-accordion", "a-logo-beside-a-tile"),
    *("a-failed-query-on-a-second-tab", "a-week-number-beside-a-tile", "an-account-number-beside-a-tile"),
    *("a-slow-unfiltered-reply-overwrites-one-card", "lost-after-a-countdown", "a-sort-drops-the-scope"),
    *("a-prefix-in-a-legend-beside-a-chart", "unfiltered-after-a-tab-that-leaves"),
}
LIVE = [page for page in PAGES if page.name in OPENED]


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return Recording(tmp_path_factory.mktemp("recorded"))


@pytest.fixture(scope="module")
def rejudged(recording):
    return recording.judge(PAGES)


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    navcheck = Navcheck(tmp_path_factory.mktemp("opened"))
    with closing(Zoo(LIVE)) as zoo:
        zoo.write_project(navcheck)
        return navcheck.json(*SMOKE, expect=1).cases


@pytest.mark.xdist_group("recorded-zoo")
def test_the_recording_is_of_todays_pages_and_scripts(recording):
    stale = [page.name for page in PAGES if not recording.is_fresh(page)]
    assert not stale, f"{len(stale)} of {len(PAGES)} pages have a stale recording. {RECORD_AGAIN}"


@pytest.mark.xdist_group("recorded-zoo")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_recorded_page_gets_its_verdict(rejudged, page):
    assert page.name in rejudged, RECORD_AGAIN
    assert_judged_rightly(rejudged[page.name], page)


@pytest.mark.xdist_group("live-zoo")
@pytest.mark.parametrize("page", LIVE, ids=lambda page: page.name)
def test_an_opened_page_gets_its_verdict(opened, page):
    assert_judged_rightly(opened[page.name], page)


def test_a_fingerprint_follows_the_page_and_not_its_verdict():
    page = Page("page", drawn_by_pygal(filters=True))
    assert fingerprint(page) == fingerprint(Page("page", drawn_by_pygal(filters=True), "wrong_rows"))
    changes = {
        "script": drawn_by_pygal(filters=False),
        "scope": {"customer": "Globex"},
        "declared": {"label": "Client"},
        "pins": {"shows": ["7"]},
        "listed": [{"title": "Orders"}],
    }
    for name, value in changes.items():
        assert fingerprint(replace(page, **{name: value})) != fingerprint(page), name


@pytest.mark.parametrize(
    ("tokens", "source", "laid_out", "changed"),
    [
        (javascript_tokens, 'f("a b", 1);', '// Why.\nf(\n  "a b", /* how */\n  1,\n);', 'f("a  b", 1);'),
        (javascript_tokens, "f(`//a`, /[//]b/);", "f( `//a`, /[//]b/ );", "f(`//a`, /[//]c/);"),
        (python_tokens, "def f(a): return 0", 'import b\ndef f(a: int):\n "Doc."\n return (0)', "def f(a): return 1"),
    ],
)
def test_a_fingerprint_follows_the_code_and_not_its_layout(tokens, source, laid_out, changed):
    assert tokens(source) == tokens(laid_out) != tokens(changed)
