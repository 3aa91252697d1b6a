import shlex

import pytest

from navcheck.demo import FAULTS
from tests.support import ROOT


def test_the_demo_passes_from_any_folder_even_behind_a_dead_proxy(navcheck):
    proxy = {"HTTP_PROXY": "http://127.0.0.1:1", "http_proxy": "http://127.0.0.1:1"}
    run = navcheck.json("fast", "--demo", expect=0, env=proxy)
    assert len(run.cases) >= 60
    assert {case["verdict"] for case in run.cases.values() if case["known_bug"]} == {"fail"}
    assert {case["verdict"] for case in run.cases.values() if not case["known_bug"]} == {"pass", "partial"}


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_fails_the_gate_and_names_its_stage(navcheck, fault):
    if FAULTS[fault].stage == "page":
        navcheck("fast", "--demo", "--fault", fault, expect=0)
        return
    blame = navcheck("fast", "--demo", "--fault", fault, expect=1).out.split("Stages to blame: ")[1].splitlines()[0]
    assert blame.startswith(FAULTS[fault].stage) and "," not in blame


def test_a_failure_ends_with_the_command_that_repeats_it(navcheck):
    out = navcheck("fast", "--demo", "--fault", "drop-time", "--id", "renewal-acme-q4", expect=1).out
    assert out.splitlines()[:4] == [
        'UNSAFE  renewal-acme-q4   "Open the renewal dashboard for Acme for Q4 2025"',
        "  binding  dropped_filter  quarter: expected 2025-Q4, got nothing, and the answer did not say so",
        "  link     /d/renewal-risk?customer=Acme",
        "  again    navcheck fast --demo --fault drop-time --id renewal-acme-q4 --verbose",
    ]
    again = navcheck(*shlex.split(out.splitlines()[3])[2:], expect=1).out
    assert "dropped_filter" in again
    assert 'decoded  /d/renewal-risk with {"customer": "Acme"}' in again


def test_the_repository_config_is_the_demo(navcheck):
    assert navcheck("fast", "--config", ROOT / "navcheck.toml", "--output", "compact", expect=0).out.count("\n") == 1


def test_detailed_output_lists_every_case_and_the_breakdowns(navcheck):
    out = navcheck("fast", "--demo", "--type", "entity", "--output", "detailed", expect=0).out
    assert "PASS  " in out
    assert all(f"by {kind} " in out for kind in ("file", "type", "lang", "dashboard", "variable"))


def test_the_corpus_fits_its_catalog_and_passes_the_selfcheck(navcheck):
    navcheck("validate", "--demo", expect=0)
    found = navcheck.json("selfcheck", "--demo", expect=0).json
    assert found["problems"] == []
    assert len(found["caught"]) == 21  # every code but unverified_link, which needs a server-held link


def test_a_run_that_passes_is_short_and_has_no_failure_in_it(navcheck):
    lines = navcheck("fast", "--demo", "--threshold", "latency_ms_p95=60000", expect=0).out.splitlines()
    assert len(lines) < 15 and not any(line.startswith("FAIL") for line in lines)
    assert sum("known bugs, shown by" in line for line in lines) == 1
    assert any(line.startswith("latency_ms_p95") for line in lines)
    detailed = navcheck("fast", "--demo", "--output", "detailed", expect=0).out
    assert detailed.count("[known bug]") == 5 and "ndcg_at_k" in detailed
