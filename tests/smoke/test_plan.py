"""What a page is held to."""

import pytest

from navcheck.model.case import Case
from navcheck.model.run import Attempt
from navcheck.model.settings import Settings
from navcheck.model.smoke import SubsetLine
from navcheck.products.sitemap import SiteMap
from navcheck.scoring.pages.plan import plan
from navcheck.scoring.verdict import score_attempt
from tests.support import answer, case

SITE = SiteMap(Settings(base_url="http://site.example"), None)
REFUSAL = {"status": "unsupported", "message": "No."}


def planned(reply, **labels):
    one = Case(**case("a", **labels))
    answered = score_attempt(one, Attempt(id="a", reply=reply), SITE)
    return plan(one, answered, answered.url, SubsetLine(id="a"), SITE, {})


@pytest.mark.parametrize(
    ("labels", "reply", "scope"),
    [
        ({}, answer(bindings={"customer": "Globex"}), {"customer": "Acme"}),
        ({}, answer(open_url="/d/sales?customer=Acme&tier=Pro"), {"customer": "Acme", "tier": None}),
        ({"expected_bindings": {"customer": {"any": True}}}, answer(), {"customer": "Acme"}),
        ({"allowed_partial": ["customer"]}, answer(bindings={}), {}),
        ({"expected_bindings": None}, answer(), {"customer": "Acme"}),
    ],
)
def test_the_page_is_held_to_the_case_and_not_to_the_answer(labels, reply, scope):
    assert planned(reply, **labels).scope == scope


@pytest.mark.parametrize(
    ("labels", "reply", "verdict"),
    [
        ({"expected_status": "unsupported"}, REFUSAL, "skipped"),
        ({"expected_status": "unsupported"}, answer(), "unsafe"),
        ({}, REFUSAL, "fail"),
        ({}, answer(open_url="file:///d/sales"), "fail"),
        ({}, {"hits": []}, "error"),
    ],
)
def test_a_case_with_no_page_to_open_never_passes(labels, reply, verdict):
    assert planned(reply, **labels).verdict == verdict
