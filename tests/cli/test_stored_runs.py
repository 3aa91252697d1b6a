import json
import shutil

import pytest

from tests.support import answer, case


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def target(navcheck, serve):
    """One stored run, in which "b" is bound to the wrong customer."""
    navcheck.write("cases/a.jsonl", [case("a"), case("b")])
    server = serve(lambda request: answer(bindings={"customer": "Globex"} if request.json["query"] == "b" else None))
    navcheck("fast", "--url", server.url, "--save", "out/saved.json", expect=1)
    return server


def test_a_run_holds_what_the_contract_lists(navcheck, target):
    [folder] = navcheck.runs
    assert set(contents(folder)) == {"run.json", "cases.jsonl", "answers.jsonl", "results.jsonl", "summary.json"}
    info = json.loads((folder / "run.json").read_text())
    assert (info["format"], info["run_id"], info["settings"]["base_url"]) == (3, folder.name, target.url)
    replies = {row["id"]: row["reply"] for row in map(json.loads, (folder / "answers.jsonl").read_text().splitlines())}
    assert replies["a"] == answer()


def test_score_makes_a_new_run_from_new_labels_without_calling_the_target(navcheck, target):
    [folder] = navcheck.runs
    before = contents(folder)
    navcheck.write("new.jsonl", [case("a"), case("renamed", prompt="b", expected_bindings={"customer": "Globex"})])
    assert navcheck.json("score", folder.name[:-2], "new.jsonl", expect=0).verdicts == {"a": "pass", "renamed": "pass"}
    assert (len(target.requests), len(navcheck.runs), contents(folder)) == (2, 2, before)


def test_an_old_answer_never_passes_a_changed_prompt(navcheck, target):
    navcheck.write("new.jsonl", [case("a", prompt="something else"), case("b")])
    assert navcheck.json("score", "latest", "new.jsonl", expect=1).cases["a"]["error"]["type"] == "not_asked"


def test_a_saved_file_is_the_whole_run(navcheck, target):
    first = navcheck.json("score", navcheck.runs[0], expect=1)
    shutil.rmtree(navcheck.folder / "artifacts")
    second = navcheck.json("score", "out/saved.json", expect=1)
    assert (second.cases, second.json["metrics"]) == (first.cases, first.json["metrics"])


def test_a_run_that_cannot_be_read_is_refused_by_name(navcheck, target):
    [folder] = navcheck.runs
    assert 'No run "1999"' in navcheck("score", "1999", expect=2).err
    saved = json.loads((navcheck.folder / "out/saved.json").read_text())
    navcheck.write("escape.json", saved | {"files": saved["files"] | {"../escaped.json": {}}})
    assert "escape.json: not a whole run" in navcheck("score", "escape.json", expect=2).err
    (folder / "answers.jsonl").write_text("{\n")
    assert "answers.jsonl:1: is damaged" in navcheck("score", folder, expect=2).err
    (folder / "run.json").write_text((folder / "run.json").read_text().replace('"format": 3', '"format": 4'))
    assert "Upgrade navcheck" in navcheck("score", folder, expect=2).err
