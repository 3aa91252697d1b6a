"""What navcheck wrote and read in format 1 still opens. The files in format-1/ are never edited or made again."""

import base64
import json
import shutil
from pathlib import Path

import pytest

from navcheck import load_cases, read_run

SAMPLE = Path(__file__).parent / "format-1"
RUN_ID = json.loads((SAMPLE / "run" / "run.json").read_bytes())["run_id"]
VERDICTS = {"renewal-globex": "pass", "tickets-att": "unsafe", "renewal-acme-emea": "pass", "weather": "pass"}


@pytest.fixture(autouse=True)
def copy_of_the_sample(tmp_path):
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)


def test_the_three_forms_of_the_case_file_hold_the_same_cases():
    cases = load_cases(SAMPLE / "cases.jsonl")
    assert {case.id for case in cases} == set(VERDICTS)
    assert load_cases(SAMPLE / "cases.json") == load_cases(SAMPLE / "cases.csv") == cases


def test_the_folder_and_the_saved_file_hold_the_same_results():
    assert read_run(SAMPLE / "run").results == read_run(SAMPLE / "saved.json").results != {}


def test_score_gives_the_stored_verdicts_again(navcheck):
    assert navcheck.json("score", "run", "--baseline", "saved.json").verdicts == VERDICTS
    compared = navcheck.json("compare", "run", "latest", expect=0).json
    assert (compared["compared"], compared["regressed"], compared["fixed"]) == (4, [], [])


def test_the_config_runs_the_cases_that_failed_in_the_run(navcheck):
    run = navcheck.json("fast", "--failed-in", "saved.json", "--baseline", "run", expect=0)
    assert run.verdicts == {"tickets-att": "pass"}


def test_history_lists_the_run_and_merge_refuses_it_as_no_shard(navcheck):
    assert RUN_ID in {run["run_id"] for run in navcheck.json("history", "run", "saved.json", expect=0).json["runs"]}
    assert "shard" in navcheck("merge", "run", "saved.json", expect=2).err


def test_the_report_has_the_cases_the_screenshot_and_the_review(navcheck):
    page = (navcheck.folder / navcheck("report", "run", expect=0).out.strip()).read_text(encoding="utf-8")
    [screenshot] = [path for path in SAMPLE.rglob("*") if path.suffix in (".png", ".jpg")]
    for part in (*VERDICTS, "model:example", base64.b64encode(screenshot.read_bytes()).decode()):
        assert part in page


def test_reviews_are_kept_and_can_be_added_to(navcheck):
    navcheck("review", "new", "saved.json", "--all", "--save", "blank.jsonl", expect=0)
    assert {json.loads(line)["case_id"] for line in (navcheck.folder / "blank.jsonl").read_bytes().splitlines()} == set(
        VERDICTS
    )
    navcheck.write("second.csv", (SAMPLE / "worksheet.csv").read_bytes().replace(b"model:example", b"model:second"))
    assert navcheck.json("review", "import", "run", "second.csv", expect=0).json["imported"] == 1
    summary = navcheck.json("review", "summary", "run", expect=0).out
    assert all(part in summary for part in ("model:example", "model:second", "serialization"))


def edit(path, change):
    data = json.loads(path.read_text())
    change(data)
    path.write_text(json.dumps(data))


def test_a_run_is_resumed_where_its_target_is_wholly_known(navcheck):
    run = navcheck.json("fast", "--fault", "unescaped-link", "--resume", "saved.json", expect=1)
    assert run.verdicts == VERDICTS


def test_score_keeps_what_a_baseline_forgave(navcheck):
    def forgive(summary):
        summary["rules"]["baseline"], summary["gate"]["forgiven"] = "long-gone", ["tickets-att"]

    edit(navcheck.folder / "run" / "summary.json", forgive)
    assert navcheck.json("score", "run", expect=0).json["gate"]["forgiven"] == ["tickets-att"]


def test_a_smoke_that_left_only_its_folder_is_unfinished(navcheck):
    (navcheck.folder / "run" / "smoke" / "20261226-000000-000000-0000").mkdir()
    assert "a smoke did not finish" in read_run(navcheck.folder / "run").reasons[-1]


@pytest.mark.browser
def test_smoke_opens_the_links_of_the_run_again(navcheck):
    # The catalog of the sample does not say that the demo's company target is fixed.
    assert navcheck.json("smoke", "--run", "run", expect=1).verdicts == {"renewal-globex": "unverified"}
    assert len(list((navcheck.folder / "run" / "smoke").iterdir())) == 2
