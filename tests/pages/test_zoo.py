import pytest

from tests.pages.lying import LYING
from tests.pages.right import RIGHT
from tests.pages.zoo import Zoo
from tests.support import Navcheck

# One worker takes the whole module, so that the zoo is opened once.
pytestmark = pytest.mark.xdist_group("zoo")

VERDICTS = {
    "page_error": "fail",
    "not_loaded": "error",
    "sign_in_needed": "error",
    "wrong_page": "fail",
    "wrong_scope_shown": "unsafe",
    "scope_not_visible": "fail",
    "control_unreadable": "unverified",
    "filter_ignored": "unsafe",
    "no_effect": "unverified",
    "data_mismatch": "unsafe",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    navcheck, zoo = Navcheck(tmp_path_factory.mktemp("zoo")), Zoo(RIGHT + LYING)
    zoo.write_project(navcheck)
    yield navcheck
    zoo.close()


@pytest.fixture(scope="module")
def run(project):
    return project.json("smoke", "--all", "--timeout", 8, expect=1)


def test_every_link_in_the_zoo_passes_fast(project):
    assert project.json("fast", expect=0).verdicts == {page.name: "pass" for page in RIGHT + LYING}


@pytest.mark.parametrize("page", RIGHT, ids=lambda page: page.name)
def test_a_right_page_passes(run, page):
    assert run.cases[page.name]["findings"] == []
    assert run.verdicts[page.name] == "pass"


@pytest.mark.parametrize("page", LYING, ids=lambda page: page.name)
def test_a_lying_page_gets_its_code(run, page):
    findings = run.cases[page.name]["findings"]
    blamed = [finding for finding in findings if finding["code"] == page.code]
    assert blamed, findings
    assert run.verdicts[page.name] == VERDICTS[page.code], findings
    assert {finding["stage"] for finding in findings} == {"page"}
    if page.culprit:
        assert {finding["variable"] for finding in findings} == {page.culprit}
