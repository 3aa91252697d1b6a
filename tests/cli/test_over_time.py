import csv
import io
import json
import random
import shutil
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import stats

from navcheck.runs.statistics import mcnemar, paired_interval
from tests.support import Response, answer, case

RIGHT, DROPPED, ELSEWHERE = answer(), answer(bindings={}), answer("other")


@pytest.fixture
def system(navcheck, serve):
    """Runs `fast` on one case per keyword, against a target that gives that reply."""
    replies = {}
    target = serve(lambda request: replies[request.json["query"]])

    def run(*flags, expect=None, labels=None, env=None, **given):
        replies.update(given)
        navcheck.write("cases/a.jsonl", [case(name, **(labels or {}).get(name, {})) for name in given])
        return navcheck.json("fast", "--url", target.url, "--retries", 0, *flags, expect=expect, env=env)

    return run


def test_a_fault_compares_to_exactly_the_cases_that_it_touches(navcheck):
    good, bad = navcheck.json("fast", "--demo"), navcheck.json("fast", "--demo", "--fault", "unescaped-link")
    touched = {name for name in good.cases if good.cases[name]["findings"] != bad.cases[name]["findings"]}
    found = navcheck.json("compare", good.json["run_id"], "latest", expect=1).json
    assert set(found["regressed"]) == touched != set()
    assert found["fixed"] == found["changed"] == found["relabelled"] == []
    assert found["p_value"] == pytest.approx(stats.binomtest(0, len(touched)).pvalue)
    assert found["metrics"]["pass_rate"]["delta"] == pytest.approx(-len(touched) / len(good.cases))
    assert "better, by more than noise" in navcheck("compare", "latest", good.json["run_id"], expect=0).out
    ranked = navcheck.json("history", "--leaderboard").json["runs"]
    assert [run["options"].get("faults") for run in ranked] == [None, ["unescaped-link"]]


@pytest.mark.parametrize(("lost", "gained"), [(0, 1), (3, 3), (2, 9), (40, 25), (900, 1000)])
def test_mcnemar_equals_scipys(lost, gained):
    assert mcnemar(lost, gained) == pytest.approx(stats.binomtest(lost, lost + gained).pvalue, rel=1e-9)


def test_a_paired_interval_agrees_with_scipys_bootstrap():
    draw = random.Random(1)
    rows = [(draw.randint(0, size), size, draw.randint(0, size), size) for size in draw.choices([1, 2, 3], k=300)]
    # Most cases score the same in both runs, so an interval that ignored the pairing would be far wider.
    rows = [row if at % 4 == 0 else row[:2] * 2 for at, row in enumerate(rows)]
    expected = stats.bootstrap(
        np.array(rows).T,
        lambda a, b, c, d, axis: c.sum(axis) / d.sum(axis) - a.sum(axis) / b.sum(axis),
        paired=True,
        n_resamples=5000,
        method="percentile",
        rng=np.random.default_rng(0),
    )
    before, after = [row[:2] for row in rows], [row[2:] for row in rows]
    assert paired_interval(before, after) == pytest.approx(tuple(expected.confidence_interval), abs=0.003)
    assert paired_interval(before, [(0, 0)] * len(rows)) is None


def test_changed_labels_are_no_change_in_the_system(navcheck, system):
    system("--save", "before.json", same=RIGHT, moved=RIGHT, relabelled=ELSEWHERE, gone=RIGHT)
    second = {"results": ELSEWHERE["results"] + RIGHT["results"]}
    labels = {"relabelled": {"expected_dashboard": "other"}, "same": {"notes": "reworded"}}
    system("--k", 3, labels=labels, same=RIGHT, moved=second, relabelled=ELSEWHERE, new=DROPPED)
    run = navcheck.json("compare", "before.json", "latest", "--markdown", "comment.md", expect=1)
    lists = {name: run.json[name] for name in ("regressed", "fixed", "added", "removed", "relabelled")}
    assert lists == {
        "regressed": ["moved"],
        "fixed": [],
        "added": ["new"],
        "removed": ["gone"],
        "relabelled": ["relabelled"],
    }
    assert run.json["metrics"]["pass_rate"]["delta"] == -0.5
    assert "differ in k" in run.err and "labels" in run.err
    assert "rank    1 -> 2" in (navcheck.folder / "comment.md").read_text()


def test_a_baseline_forgives_only_old_faults_that_are_no_worse(navcheck, system):
    system("--save", "base.json", good=RIGHT, old=DROPPED, worse=ELSEWHERE, down=Response("", 500))
    assert system("--baseline", "base.json", good=RIGHT, old=DROPPED, expect=0).json["gate"]["forgiven"] == ["old"]
    relabelled = {"old": {"expected_bindings": {"customer": "Globex"}}}
    run = system(
        "--baseline", "base.json", labels=relabelled, good=RIGHT, old=DROPPED, worse=DROPPED, down=ELSEWHERE, expect=1
    )
    assert (run.json["gate"]["regressed"], set(run.json["gate"]["blocking"])) == (["worse"], {"old", "worse", "down"})
    assert set(system("--failed-in", "base.json", good=RIGHT, old=RIGHT, down=RIGHT).cases) == {"old", "down"}


def test_repeats_find_flaky_cases_and_min_pass_never_excuses_an_unsafe_one(navcheck, serve):
    navcheck.write("cases/a.jsonl", [case("steady"), case("flaky"), case("risky")])
    calls, odd_one = Counter(), {"steady": RIGHT, "flaky": ELSEWHERE, "risky": DROPPED}

    def handler(request):
        calls[prompt := request.json["query"]] += 1
        return odd_one[prompt] if calls[prompt] == 2 else RIGHT

    run = navcheck.json("fast", "--url", serve(handler).url, "--repeat", 3, "--concurrency", 1, expect=1)
    assert run.verdicts == {"steady": "pass", "flaky": "fail", "risky": "unsafe"}
    assert run.json["notes"] == ["2 flaky cases: flaky, risky"]
    assert run.json["metrics"]["exact_dashboard_match_rate"] == pytest.approx(8 / 9)
    assert navcheck.json("score", "latest", "--min-pass", 2).verdicts == run.verdicts | {"flaky": "pass"}


def test_three_shards_merged_equal_the_whole_run(navcheck):
    flags = ("fast", "--demo", "--fault", "drop-time")
    whole = navcheck.json(*flags)
    for index in (1, 2, 3):
        navcheck(*flags, "--shard", f"{index}/3", "--save", f"{index}.json")
    merged = navcheck.json("merge", "3.json", "1.json", "2.json", expect=1)

    def timeless(data):
        return (
            {key: timeless(value) for key, value in data.items() if "latenc" not in key}
            if isinstance(data, dict)
            else data
        )

    assert timeless(merged.cases) == timeless(whole.cases)
    for part in ("metrics", "details", "breakdowns"):
        assert timeless(merged.json[part]) == timeless(whole.json[part])
    navcheck("fast", "--demo", "--shard", "3/3", "--save", "other.json")
    for last, cause in (
        ((), "3/3 is missing"),
        (("2.json",), "2/3 is doubled"),
        (("other.json",), "mismatched in: target"),
    ):
        assert cause in navcheck("merge", "1.json", "2.json", *last, expect=2).err
    assert "I from 1 to N" in navcheck("fast", "--demo", "--shard", "0/3", expect=2).err


@pytest.mark.browser
def test_smoke_shards_merge_and_a_baseline_forgives_their_old_faults(navcheck, serve):
    navcheck.write("cases/a.jsonl", [case(name) for name in "abcd"])
    page = '<label>Customer <input value="Acme"></label>'
    site = serve(
        lambda request: (
            (DROPPED if request.json["query"] == "a" else RIGHT) if request.body else page * ("Acme" in request.path)
        )
    )
    flags = ("smoke", "--all", "--no-contrast", "--url", f"{site.url}/search")
    for index in (1, 2):
        navcheck(*flags, "--shard", f"{index}/2")
    merged = navcheck.json("merge", *navcheck.runs, expect=1)
    assert merged.verdicts == {"a": "fail", "b": "pass", "c": "pass", "d": "pass"}
    assert all(merged.json["run_id"] in one["screenshot"] for one in merged.cases.values())
    for index in (1, 2):
        navcheck(*flags, "--run", "latest", "--shard", f"{index}/2")
    assert navcheck.json("merge", "latest", expect=1).verdicts == merged.verdicts
    assert navcheck.json(*flags, "--baseline", "latest", expect=0).json["gate"]["forgiven"] == ["a"]


def test_history_reads_summaries_only_and_saved_files_too(navcheck, system):
    system("--save", "trail/first.json", a=RIGHT, b=DROPPED)
    [first] = navcheck.runs
    for number in range(499):
        copy = first.with_name(f"{first.name}{number:03}")
        copy.mkdir()
        for name in ("run.json", "summary.json"):
            (copy / name).write_text((first / name).read_text().replace(first.name, copy.name))
    shutil.rmtree(first)
    (copy / "summary.json").unlink()
    run = navcheck("history", "artifacts", "trail", "--output", "csv", expect=0)
    rows = [row for row in csv.DictReader(io.StringIO(run.out)) if row["metric"] == "pass_rate"]
    assert (len(rows), rows[0]["run_id"], {row["value"] for row in rows}) == (499, first.name, {"0.5"})
    assert "did not finish" in run.err
    assert len(navcheck("history", "--limit", 2, "--output", "detailed", expect=0).out.splitlines()) == 3


def test_a_hostile_prompt_stays_text_in_every_output(navcheck, serve):
    prompt = '=cmd|"/c calc" \x1b[2J\x9b31m\x00 ``` <b>[red]@all'
    navcheck.write("cases/a.jsonl", [case("bad", prompt=prompt), case("good"), case("bug", carried_over=False)])
    target = serve(lambda request: RIGHT if request.json["query"] == "good" else answer("other\x1b[1m"))
    env = {"GITHUB_STEP_SUMMARY": str(navcheck.write("summary.md", "earlier\n"))}
    text = navcheck("fast", "--url", target.url, "--verbose", "--junit", "junit.xml", env=env, expect=1).out
    table, data = (navcheck("score", "latest", "--output", kind).out for kind in ("csv", "json"))
    summary, junit = ((navcheck.folder / name).read_text() for name in ("summary.md", "junit.xml"))
    assert not set("\x1b\x9b\x00") & set(text + table + data + summary + junit)
    assert json.loads(data)["cases"][0]["prompt"] == prompt
    assert next(csv.DictReader(io.StringIO(table)))["prompt"].startswith("'=cmd")
    assert summary.startswith("earlier\n## navcheck: gate failed") and "````text\nFAIL    bad" in summary
    suite = ElementTree.fromstring(junit).find("testsuite")
    assert {test.get("name"): [mark.tag for mark in test] for test in suite} == {
        "bad": ["failure"],
        "good": [],
        "bug": ["skipped"],
    }


def test_a_missed_threshold_on_a_slice_is_red_in_junit(navcheck, system):
    labels = {"b": {"type": "time", "carried_over": False}}
    system("--threshold", "type:time.pass_rate=0.9", "--junit", "j.xml", labels=labels, a=RIGHT, b=ELSEWHERE, expect=1)
    assert "type:time.pass_rate is 0" in ElementTree.parse(navcheck.folder / "j.xml").find(".//failure").get("message")
