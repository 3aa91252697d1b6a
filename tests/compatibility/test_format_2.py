"""What navcheck wrote and read in format 2 still opens. The files in format-2/ are never edited or made again."""

import shutil
from pathlib import Path

import pytest

from navcheck import load_catalog, read_run

SAMPLE = Path(__file__).parent / "format-2"
VERDICTS = {
    "top-n": "pass",
    "a-fixed-target": "partial",
    "another-customers-rows": "unsafe",
    "one-figure-unfiltered": "unsafe",
}


@pytest.fixture(autouse=True)
def copy_of_the_sample(tmp_path):
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)


def test_the_folder_and_the_saved_file_hold_the_same_results():
    assert read_run(SAMPLE / "run").results == read_run(SAMPLE / "saved.json").results != {}


@pytest.mark.parametrize("stored", ["run", "saved.json"])
def test_score_gives_the_stored_verdicts_under_the_stored_baseline(navcheck, stored):
    run = navcheck.json("score", stored, expect=0)
    assert run.verdicts == VERDICTS
    assert set(run.json["gate"]["forgiven"]) == {"another-customers-rows", "one-figure-unfiltered"}


def test_the_stored_pages_are_judged_by_another_catalog(navcheck):
    assert load_catalog(SAMPLE / "catalog.json").by_slug["one-figure-unfiltered"].panels[0].obeys == ("customer",)
    navcheck.write("other.json", (SAMPLE / "catalog.json").read_text().replace("obeys", "ignores"))
    assert navcheck.json("score", "run", "--catalog", "other.json").verdicts["one-figure-unfiltered"] == "pass"


def test_the_report_names_the_panels(navcheck):
    assert "Company target" in (navcheck.folder / navcheck("report", "run", expect=0).out.strip()).read_text("utf-8")
