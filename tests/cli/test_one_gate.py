"""Every command that gates a run gets the verdict from the run's stored plan."""

import json
import shutil
import signal
import subprocess
import threading

import pytest

import navcheck as api
from navcheck.model import limits
from tests.support import Response, answer, case

RIGHT, DROPPED, ELSEWHERE = answer(), answer(bindings={}), answer("other")
ONE, OTHER = "1/2", "2/2"


class System:
    """A target whose reply to each prompt can be changed, and a config for it."""

    def __init__(self, navcheck, serve):
        self.navcheck, self.replies = navcheck, {}
        self.server = serve(lambda request: self.replies.get(request.json["query"], RIGHT))
        navcheck.write("cases/a.jsonl", [case(name) for name in "abcd"])
        self.configure()

    def configure(self, target="", top="", query=""):
        section = f'[targets.t]\nurl = "{self.server.url}/{query}"\nretries = 0\n{target}'
        self.navcheck.write("navcheck.toml", f"{top}\n{section}\n")

    @property
    def asked(self):
        return [request.json["query"] for request in self.server.requests]


@pytest.fixture
def system(navcheck, serve):
    return System(navcheck, serve)


def cut_short(navcheck):
    """Make the latest run look as it would had it been killed before its last answer."""
    folder = navcheck.runs[-1]
    (folder / "summary.json").unlink()
    answers = folder / "answers.jsonl"
    answers.write_text("".join(answers.read_text().splitlines(keepends=True)[:-1]))


def test_score_and_merge_keep_the_baseline_where_it_is_not_at_hand(navcheck, system):
    navcheck("fast", "--save", "base.json", expect=0)
    system.replies["a"] = ELSEWHERE
    flags = ("fast", "--no-strict", "--baseline", "base.json")
    navcheck(*flags, "--save", "whole.json", expect=1)
    for index in (1, 2):
        navcheck(*flags, "--shard", f"{index}/2", "--save", f"{index}.json")
    shutil.rmtree(navcheck.folder / "artifacts")
    (navcheck.folder / "base.json").unlink()
    for command in (("score", "whole.json"), ("merge", "1.json", "2.json"), ("score", "latest")):
        assert navcheck.json(*command, expect=1).json["gate"]["regressed"] == ["a"]


def test_merge_holds_the_strictest_of_the_shards_thresholds(navcheck, system):
    system.replies["a"] = ELSEWHERE
    for index, floor in ((1, 0.9), (2, 0.1)):
        navcheck("fast", "--no-strict", "--shard", f"{index}/2", "--threshold", f"pass_rate={floor}")
    merged = navcheck.json("merge", *navcheck.runs, expect=1)
    assert merged.json["rules"]["thresholds"] == {"pass_rate": 0.9}
    assert "different rules" in merged.json["notes"][0]


@pytest.mark.parametrize("finished", [True, False])
def test_a_resumed_run_stores_thresholds_from_its_flags_and_from_the_config(navcheck, system, finished):
    system.replies["a"] = ELSEWHERE
    system.configure(top="[thresholds]\nmrr = 0.1\npass_rate = 1.0")
    navcheck("fast", "--no-strict", "--threshold", "pass_rate=0.5", expect=0)
    if not finished:
        cut_short(navcheck)
    system.configure(top="[thresholds]\nmrr = 0.9\npass_rate = 1.0")
    wanted = {"pass_rate": 0.5, "dashboard_mrr": 0.9, "error_rate": 0.2}
    for command in (("fast", "--resume", "latest", "--threshold", "error_rate=0.2"), ("score", "latest")):
        rules = navcheck.json(*command, expect=1).json["rules"]
        assert (rules["thresholds"], rules["strict"]) == (wanted, False)


@pytest.mark.parametrize(
    ("first", "second"), [(("--shard", ONE), ("--shard", OTHER)), (("--id", "a"), ()), ((), ("--id", "a"))]
)
def test_resume_refuses_another_selection(navcheck, system, first, second):
    navcheck("fast", *first, expect=0)
    assert "filters and --shard" in navcheck("fast", *second, "--resume", "latest", expect=2).err
    navcheck("fast", *first, "--resume", "latest", expect=0)


def test_resume_refuses_a_case_added_under_the_same_tag(navcheck, system):
    navcheck.write("cases/b.jsonl", [case("old", tags="x")])
    navcheck("fast", "--tag", "x", expect=0)
    navcheck.write("cases/c.jsonl", [case("new", tags="x")])
    assert 'selects the case "new"' in navcheck("fast", "--tag", "x", "--resume", "latest", expect=2).err


@pytest.mark.parametrize("reply", [{"warming": "up"}, Response("<html>")])
def test_resume_asks_again_where_the_reply_was_no_answer(navcheck, system, reply):
    system.replies["b"] = reply
    assert navcheck.json("fast", expect=1).cases["b"]["error"]["type"] == "bad_reply"
    system.replies.clear()
    navcheck("fast", "--resume", "latest", expect=0)
    assert system.asked[4:] == ["b"]


@pytest.mark.parametrize(
    ("setting", "status", "said"),
    [
        ({"target": 'request = { query = "{prompt}", model = "${VALUE}" }'}, 2, "target"),
        ({"target": 'request = { query = "{prompt}", more = { max_tokens = ["${VALUE}"] } }'}, 2, "target"),
        ({"query": "?model=${VALUE}"}, 2, "target"),
        ({"query": "?access_token=${VALUE}"}, 0, ""),
        ({"target": 'request = { query = "{prompt}", apiKey = "${VALUE}" }'}, 0, ""),
        ({"target": 'headers = { Authorization = "Bearer ${VALUE}" }'}, 0, ""),
        ({"target": 'headers = { X-Model = "${VALUE}" }'}, 2, "headers"),
    ],
)
def test_resume_and_merge_know_a_target_after_its_names_are_filled_in(navcheck, system, setting, status, said):
    system.configure(**setting)
    first, second = {"VALUE": "first-value"}, {"VALUE": "second-value"}
    navcheck("fast", "--shard", ONE, "--save", "1.json", env=first, expect=0)
    navcheck("fast", "--shard", OTHER, "--save", "2.json", env=second, expect=0)
    for command in (("merge", "1.json", "2.json"), ("fast", "--shard", ONE, "--resume", "1.json")):
        err = navcheck.json(*command, env=second, expect=status).err
        assert said in err if said else not err


def test_a_shard_that_is_empty_or_all_skipped_passes_and_the_merge_decides(navcheck, system):
    navcheck.write("cases/a.jsonl", [case("a"), {"id": "b", "prompt": "b", "expected_status": "unsupported"}])
    system.configure('offers = ["ranking"]', top="[thresholds]\nmrr = 0.5")
    tallies = [navcheck.json("fast", "--shard", f"{index}/5", expect=0).json["verdicts"] for index in range(1, 6)]
    assert {} in tallies and {"skipped": 1} in tallies
    shards = navcheck.runs
    navcheck("score", shards[tallies.index({})], expect=0)
    navcheck("merge", *shards, expect=0)
    assert "nothing to count" in navcheck("merge", *shards, "--threshold", "type:x.pass_rate=1", expect=1).out


def test_a_mapping_key_that_is_a_slip_is_an_error(navcheck, system):
    system.configure('reply = "{results: results[].{dashboard: dashboard, binding: bindings, open_url: open_url}}"')
    for command in ("fast", "validate"):
        assert 'no key "binding", so it would be ignored. Did you mean "bindings"?' in navcheck(command, expect=2).err
    own_names = "{dashboard: dashboard, title: dashboard, open_url: open_url, bindings: {customer: bindings.customer}}"
    system.configure(f'reply = "{{result: results}} | {{results: result[].{own_names}}}"')
    navcheck("fast", expect=0)


@pytest.mark.parametrize("later", [case("z"), case("a", expected_dashboard=["sales", "costs"])])
def test_a_baseline_with_no_case_in_common_is_refused(navcheck, system, later):
    navcheck("fast", "--save", "base.json", expect=0)
    navcheck.write("cases/a.jsonl", [later])
    assert "judged none of these cases" in navcheck("fast", "--baseline", "base.json", expect=2).err
    navcheck("fast", expect=0)
    assert "nothing was compared" in navcheck("compare", "base.json", "latest", expect=2).err


@pytest.mark.parametrize("output", ["json", "detailed"])
@pytest.mark.parametrize(("reply", "status"), [(RIGHT, 0), (DROPPED, 1)])
def test_a_reader_that_leaves_costs_no_file_and_no_exit_status(navcheck, system, output, reply, status):
    system.replies["a"] = reply
    with navcheck.start("fast", "--output", output, "--save", "run.json", "--junit", "junit.xml") as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", status)
    assert api.read_run(navcheck.folder / "run.json").passed == (not status)
    assert (navcheck.folder / "junit.xml").read_text().count("<testcase") == 4


def test_a_file_that_cannot_be_written_costs_no_other(navcheck, system):
    run = navcheck("fast", "--save", "navcheck.toml/run.json", "--junit", "junit.xml", expect=2)
    assert "Cannot write" in run.err and "Gate passed" in run.out and (navcheck.folder / "junit.xml").exists()


def test_save_writes_no_file_that_is_too_large_to_open(navcheck, system):
    system.replies["a"] = answer(reasons="x" * 2 * limits.MEGABYTE)
    # The real command, under a limit that a test can afford to reach.
    navcheck.write("lower/sitecustomize.py", "from navcheck.model import limits\nlimits.SAVED_RUN_BYTES = 2**20\n")
    err = navcheck("fast", "--save", "run.json", env={"PYTHONPATH": "lower"}, expect=2).err
    assert "limit of 1 MB" in err and navcheck.runs[0].name in err
    assert not list(navcheck.folder.glob("*run.json*"))


def test_save_leaves_out_what_a_user_put_in_the_runs_folder(navcheck, system):
    navcheck("fast", expect=0)
    navcheck.write(navcheck.runs[0] / "notes.jsonl", "not JSON")
    api.read_run(navcheck.runs[0]).save(navcheck.folder / "run.json")
    navcheck("score", "run.json", expect=0)


def test_the_leaderboard_has_no_spelt_out_line_break(navcheck, system):
    navcheck("fast", expect=0)
    assert "\n\nOn the same 4 cases" in navcheck("history", "--leaderboard", expect=0).out


class Site:
    """A search and its pages. A page in `lying` shows another customer; one in `stuck` never comes."""

    def __init__(self, navcheck, serve):
        self.lying, self.stuck, self.reached = set(), set(), threading.Event()
        self.server = serve(self.handle)
        navcheck.write("cases/a.jsonl", [case(name, expected_dashboard=name) for name in "ab"])
        navcheck.write("navcheck.toml", f'[targets.t]\nurl = "{self.server.url}"\n')

    def handle(self, request):
        if request.body:
            return answer(request.json["query"])
        name = request.path[3:4]
        if name in self.stuck:
            self.reached.set()
            self.server.closing.wait()
        return f'<label>Customer <input value="{"Globex" if name in self.lying else "Acme"}"></label>'


SMOKE = ("smoke", "--all", "--no-contrast")


def report_title(navcheck, run="latest"):
    page = (navcheck.folder / navcheck("report", run, expect=0).out.strip()).read_text()
    return page.partition("<h1>")[2].partition("</h1>")[0]


@pytest.mark.browser
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("flags", [(), ("--run", "latest")])
def test_an_interrupted_smoke_fails_the_report_until_its_pages_are_judged(navcheck, serve, flags, stop):
    site = Site(navcheck, serve)
    navcheck("fast", expect=0)
    site.stuck.add("b")
    with navcheck.start(*SMOKE, *flags, "--timeout", 300, stderr=subprocess.DEVNULL) as process:
        try:
            assert site.reached.wait(120)
        finally:
            process.send_signal(stop)
    assert report_title(navcheck) == "Gate failed"
    assert "did not finish" in navcheck("score", "latest", expect=2).err
    site.stuck.clear()
    navcheck(*SMOKE, "--run", "latest", "--id", "a", expect=0)
    assert report_title(navcheck) == "Gate failed"
    navcheck(*SMOKE, "--run", "latest", "--id", "b", expect=0)
    assert report_title(navcheck) == "Gate passed"


@pytest.mark.browser
def test_a_failed_page_stands_until_that_page_passes(navcheck, serve):
    site = Site(navcheck, serve)
    good = navcheck.json(*SMOKE, expect=0).json["run_id"]
    site.lying.add("b")
    bad = navcheck.json("fast", expect=0).json["run_id"]
    navcheck(*SMOKE, "--run", bad, expect=1)
    navcheck(*SMOKE, "--run", bad, "--id", "a", expect=0)
    assert report_title(navcheck) == "Gate failed"
    assert [run["passed"] for run in navcheck.json("history").json["runs"]] == [True, False]
    assert navcheck.json("compare", good, bad, expect=1).json["regressed"] == ["b"]
    before, after = map(api.read_run, navcheck.runs)
    assert (after.passed, api.compare(before, after).regressed) == (False, ["b"])
    assert "its pages failed (1 case unsafe)" in navcheck("score", bad, expect=1).out
    assert set(navcheck.json("fast", "--failed-in", bad, expect=0).cases) == {"b"}
    trend = (navcheck.folder / navcheck("report").out.strip()).read_text().partition('id="trends"')[2]
    assert trend.partition("</table>")[0].count(">failed<") == 2
    site.lying.clear()
    navcheck(*SMOKE, "--run", bad, "--id", "b", expect=0)
    assert report_title(navcheck, bad) == "Gate passed"
    assert json.loads((navcheck.runs[1] / "summary.json").read_text())["passed"]
