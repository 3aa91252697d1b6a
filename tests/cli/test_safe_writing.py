"""A user's file is written whole or not at all, and two commands at once lose nothing."""

import json
import resource
import stat

import pytest

from navcheck.model.errors import NavcheckError
from navcheck.project.files.writing import write_file
from tests.support import answer, case

IMPORT = ("catalog", "--product", "grafana")
FULL_DISK = {
    "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300)),
    # Python would cut its own cached bytecode short.
    "env": {"PYTHONDONTWRITEBYTECODE": "1"},
}


def grafana(uid):
    return {"uid": uid, "title": uid, "templating": {"list": [{"name": "v", "type": "custom", "query": "a,b,c,d"}]}}


def test_a_linked_catalog_outlives_a_full_disk_and_keeps_its_link_and_mode(navcheck):
    navcheck.write("a.json", grafana("a"))
    real = navcheck.write("shared/real.json", {"dashboards": [{"slug": "mine"}]})
    real.chmod(0o640)
    link, before = navcheck.folder / "catalog.json", real.read_bytes()
    link.symlink_to(real)
    assert "Cannot write catalog.json" in navcheck(*IMPORT, "a.json", **FULL_DISK, expect=2).err
    assert (real.read_bytes(), list(real.parent.iterdir())) == (before, [real])
    navcheck(*IMPORT, "a.json", expect=0)
    assert link.is_symlink() and stat.S_IMODE(real.stat().st_mode) == 0o640 and b"/d/a" in real.read_bytes()


def test_a_full_disk_leaves_no_generated_cases_and_no_config(navcheck):
    navcheck.write("a.json", grafana("a"))
    navcheck(*IMPORT, "a.json", expect=0)
    generate = ("generate", "--product", "grafana", "--catalog", "catalog.json", "--save", "out/new.jsonl")
    navcheck(*generate, **FULL_DISK, expect=2)
    assert list((navcheck.folder / "out").iterdir()) == []
    navcheck(*generate, expect=0)
    assert "already exists" in navcheck(*generate, expect=2).err
    navcheck("init", **FULL_DISK, expect=2)
    navcheck("init", expect=0)


def test_imports_at_once_lose_nothing(navcheck):
    # A large catalog keeps each command busy between its read and its write.
    navcheck.write("catalog.json", {"dashboards": [{"slug": f"mine-{number}"} for number in range(5000)]})
    for uid in "abc":
        navcheck.write(f"{uid}.json", grafana(uid))
    for process in [navcheck.start(*IMPORT, f"{uid}.json") for uid in "abc"]:
        process.communicate()
        assert process.returncode == 0
    dashboards = json.loads((navcheck.folder / "catalog.json").read_text())["dashboards"]
    assert sorted(one["slug"] for one in dashboards[5000:]) == ["a", "b", "c"]


def test_outputs_keep_their_mode_and_stdout_is_written_through(navcheck, serve):
    navcheck.write("cases/a.jsonl", [case("a")])
    junit, log = navcheck.write("junit.xml", "old"), navcheck.write("log", "before\n")
    junit.chmod(0o600)
    flags = ("--url", serve(lambda request: answer()).url, "--junit", junit, "--markdown", "/dev/stdout")
    with log.open("a") as out:
        navcheck("fast", *flags, stdout=out, expect=0)
    assert "<testsuite" in junit.read_text() and stat.S_IMODE(junit.stat().st_mode) == 0o600
    assert log.read_text().startswith("before\n#") and "Gate passed" in log.read_text()


def test_an_interrupt_leaves_nothing(tmp_path):
    def pieces():
        yield b"x" * 100_000
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_file(tmp_path / "draft.jsonl", pieces(), new=True)
    assert list(tmp_path.iterdir()) == []


def test_a_new_file_never_replaces_one_that_appears_meanwhile(tmp_path):
    path = tmp_path / "draft.jsonl"

    def pieces():
        path.write_text("theirs")
        yield b"ours"

    with pytest.raises(NavcheckError, match="already exists"):
        write_file(path, pieces(), new=True)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("theirs", [path])
