import json

import pytest

from navcheck.demo import FAULTS
from tests.support import ROOT

CODES = {
    "page-ignores-url": "wrong_scope_shown",
    "shows-but-does-not-filter": "filter_ignored",
    "filters-but-does-not-show": "wrong_scope_shown",
    "sign-in-loses-link": "wrong_page",
}


def test_the_demo_subset_passes_from_any_folder_and_leaves_screenshots(navcheck):
    lines = (ROOT / "smoke_subset" / "demo.jsonl").read_text(encoding="utf-8").splitlines()
    run = navcheck.json("smoke", "--demo", expect=0)
    assert run.verdicts == {json.loads(line)["id"]: "pass" for line in lines}
    for case in run.cases.values():
        assert (navcheck.folder / case["screenshot"]).stat().st_size > 5000


@pytest.mark.parametrize("fault", [name for name, fault in FAULTS.items() if fault.stage == "page"])
def test_a_page_fault_is_caught_with_its_code(navcheck, fault):
    # The first case has pinned texts. The second has none, and draws on a canvas.
    run = navcheck.json("smoke", "--demo", "--fault", fault, "--id", "renewal-acme-q4", "--id", "sla-tokyo", expect=1)
    assert CODES[fault] in run.codes("renewal-acme-q4")
    assert set(run.codes("sla-tokyo")) == {CODES[fault]}
