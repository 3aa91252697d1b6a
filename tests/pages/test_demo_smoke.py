import json
import re

import pytest

from navcheck.demo import CATALOG, FAULTS
from tests.support import ROOT

CODES = {
    "page-ignores-url": "wrong_scope_shown",
    "shows-but-does-not-filter": "filter_ignored",
    "filters-but-does-not-show": "wrong_scope_shown",
    "sign-in-loses-link": "wrong_page",
}
# A fault, the case that shows it, and the code and panel of its finding. The cases pin no text.
PANEL_FAULTS = {
    "wrong-rows": ("renewal-high-risk-initech", "wrong_rows", "Value at risk by customer"),
    "one-panel-unfiltered": ("renewal-high-risk-initech", "panel_unfiltered", "Value at risk by reason"),
    "last-day-left-out": ("revenue-business-trials", "wrong_rows", "First and last days"),
}
# A fault that only the numbers show, its case, the panel at fault, and the reason that is given.
NUMBER_FAULTS = {
    "wrong-total": ("renewal-high-risk-initech", "Value at risk", "That is AT&T's."),
    "week-late": ("revenue-business-trials", "Revenue", "That is for a range a week later."),
    "double-counted": ("renewal-high-risk-initech", "Value at risk", "That is twice as much."),
}


def test_the_demo_subset_passes_from_any_folder_and_leaves_screenshots(navcheck):
    lines = (ROOT / "smoke_subset" / "demo.jsonl").read_text(encoding="utf-8").splitlines()
    run = navcheck.json("smoke", "--demo", expect=0)
    assert run.verdicts == {json.loads(line)["id"]: "pass" for line in lines}
    for case in run.cases.values():
        assert (navcheck.folder / case["screenshot"]).stat().st_size > 5000
        assert {one["state"] for one in case["numbers"]} == {"recomputed"}


@pytest.mark.parametrize(
    "fault", [name for name, one in FAULTS.items() if one.stage == "page" and name not in PANEL_FAULTS | NUMBER_FAULTS]
)
def test_a_page_fault_is_caught_with_its_code(navcheck, fault):
    # The first case has pinned texts. The second has none, and draws on a canvas.
    run = navcheck.json("smoke", "--demo", "--fault", fault, "--id", "renewal-acme-q4", "--id", "sla-tokyo", expect=1)
    assert CODES[fault] in run.codes("renewal-acme-q4")
    # Where nothing is filtered, each panel that the catalog says obeys is named too.
    of_panels = {"panel_unfiltered"} if fault == "shows-but-does-not-filter" else set()
    assert set(run.codes("sla-tokyo")) == {CODES[fault], *of_panels}


@pytest.mark.parametrize("fault", PANEL_FAULTS)
def test_a_fault_in_a_panels_rows_is_caught_and_the_panel_is_named(navcheck, fault):
    case_id, code, panel = PANEL_FAULTS[fault]
    run = navcheck.json("smoke", "--demo", "--fault", fault, "--id", case_id, expect=1)
    assert run.verdicts == {case_id: "unsafe"}
    assert {one["panel"] for one in run.cases[case_id]["findings"] if one["code"] == code} - {None} == {panel}


@pytest.mark.parametrize("fault", NUMBER_FAULTS)
def test_a_wrong_number_passes_fast_and_smoke_says_what_it_is(navcheck, fault):
    case_id, panel, reason = NUMBER_FAULTS[fault]
    navcheck("fast", "--demo", "--fault", fault, "--id", case_id, expect=0)
    out = navcheck("smoke", "--run", "latest", "--fault", fault, "--id", case_id, expect=1).out
    finding = rf'wrong_numbers  "{panel}" shows \$[\d,]+; the source gives \$[\d,]+\. {re.escape(reason)}'
    assert re.search(rf'{finding}\n  query +select sum\("value"\) from scope\n', out), out
    if fault == "wrong-total":
        assert "Numbers: 6 of 7 panels checked against the source; 1 wrong." in out


def test_a_fixed_panel_passes_once_it_is_accepted(navcheck):
    catalog = json.loads(CATALOG.read_text("utf-8"))
    for dashboard in catalog["dashboards"]:
        del dashboard["panels"]
    path, case_id = navcheck.write("catalog.json", catalog), "renewal-high-risk-initech"
    run = navcheck.json("smoke", "--demo", "--catalog", path, "--id", case_id, expect=1)
    assert (run.verdicts, set(run.codes(case_id))) == ({case_id: "unverified"}, {"panel_unchanged"})
    navcheck("score", "latest", "--catalog", path, expect=1)

    accepted = navcheck("accept", "--catalog", path, expect=0).out
    assert 'renewal-risk: "Company target" ignores customer' in accepted
    assert 'renewal-risk: "Value at risk by reason" obeys customer' in accepted
    assert 'renewal-risk: "Contracts" is select count(*) from scope' in accepted
    assert navcheck.json("score", "latest", "--catalog", path, expect=0).verdicts == {case_id: "pass"}

    # The second case has another quarter, and its chart other weeks.
    again = navcheck.json("smoke", "--demo", "--catalog", path, "--id", f"{case_id},renewal-acme-q4", expect=0)
    assert not any(check["contrasts"] for case in again.cases.values() for check in case["checks"])
