"""What navcheck wrote and read in format 3 still opens. The files in format-3/ are never edited or made again."""

import shutil
from pathlib import Path

import pytest

from navcheck import load_catalog, read_run

SAMPLE = Path(__file__).parent / "format-3"


@pytest.fixture(autouse=True)
def copy_of_the_sample(tmp_path):
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)


@pytest.mark.parametrize("stored", ["run", "saved.json"])
def test_score_gives_the_stored_verdicts_under_the_stored_baseline(navcheck, stored):
    run = navcheck.json("score", stored, expect=0)
    assert run.verdicts == {"acme": "pass", "globex": "pass", "initech": "pass", "refused": "fail"}
    assert run.json["gate"]["forgiven"] == ["refused"]
    assert len(run.cases["acme"]["latencies_ms"]) == 4
    assert read_run(navcheck.runs[-1]).results == read_run(SAMPLE / "run").results


def test_the_stored_pages_are_judged_again(navcheck):
    navcheck("score", "run", expect=0)
    assert navcheck.json("compare", "run", "latest", "--smoke", expect=0).json["compared"] == 1


def test_an_imported_catalog_keeps_its_mark():
    assert load_catalog(SAMPLE / "catalog.json").by_slug["pumps"].mark.file == "boards/pumps.json"
