import os
import socket
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from navcheck import read_run
from tests import forked
from tests.support import answer, case

SITE = """
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

class Page(BaseHTTPRequestHandler):
    def do_GET(self):
        chosen = parse_qs(urlsplit(self.path).query).get("customer", [""])[0]
        with open("agents", "a") as file:
            print(self.headers["user-agent"], self.headers["accept-language"], file=file)
        rows = 7 if "liar" in self.path else sum(chosen.encode()) + 10
        self.send_response(200)
        self.send_header("content-type", "text/html")
        self.end_headers()
        self.wfile.write(f'<label>Customer <input value="{chosen}"></label><table><tr><td>{rows}</table>'.encode())

with open("starts", "a") as file:
    print("started", file=file)
ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Page).serve_forever()
"""
CONFTEST = """
import pytest

@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    return browser_type_launch_args | {"args": ["--user-agent=from-launch-args"]}

@pytest.fixture(scope="session")
def browser_context_args(browser_context_args):
    return browser_context_args | {"locale": "is-IS"}
"""


@pytest.fixture
def run_pytest(tmp_path):
    """Runs pytest in the test's folder. Gives the process, and each test's name with how it ended."""

    def run(*arguments, fresh=False):
        report = tmp_path / "junit.xml"
        report.unlink(missing_ok=True)
        arguments = [f"--junitxml={report}", f"--basetemp={tmp_path / 'tmp'}", *arguments]
        if fresh or not forked.IS_POSSIBLE:
            command = [sys.executable, "-m", "pytest", *arguments]
            done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
        else:
            done = subprocess.CompletedProcess(
                arguments, *forked.run(arguments, tmp_path, dict(os.environ), 300, "pytest")
            )
        endings = {}
        for test in ElementTree.parse(report).iter("testcase") if report.exists() else ():
            ends = [part.get("type", part.tag) for part in test if part.tag != "properties"]
            endings[test.get("name")] = ends[0].removeprefix("pytest.") if ends else "pass"
        return done, endings

    return run


def test_it_does_nothing_until_asked(navcheck, run_pytest):
    navcheck.write("navcheck.toml", "not a config")
    navcheck.write("test_own.py", "import sys\ndef test_own():\n    assert 'navcheck.model' not in sys.modules\n")
    assert run_pytest(fresh=True)[1] == {"test_own": "pass"}
    done, _ = run_pytest("--navcheck")
    assert done.returncode == pytest.ExitCode.USAGE_ERROR
    assert "navcheck.toml" in done.stderr and "Traceback" not in done.stderr


def test_each_selected_case_is_a_test_and_no_other_is_asked(navcheck, serve, run_pytest):
    replies = {"right": answer(), "wrong": answer("costs"), "known": answer("costs"), "unsafe": answer(bindings={})}
    target = serve(lambda request: replies[request.json["query"]])
    known = [case(name, carried_over=False) for name in ("known", "unsafe")]
    navcheck.write("cases/all.jsonl", [case("right"), case("wrong"), case("unwanted"), *known])
    navcheck.write("checks.toml", f'[targets.app]\nurl = "{target.url}"\n')
    navcheck.write("pytest.ini", "[pytest]\nnavcheck = fast\nnavcheck_config = checks.toml\n")
    done, endings = run_pytest("-k", "not unwanted")
    expected = {"right": "pass", "wrong": "failure", "known": "xfail", "unsafe": "failure"}
    assert endings == {f"test_answer[{name}]": ending for name, ending in expected.items()}, done.stdout
    assert sorted(request.json["query"] for request in target.requests) == sorted(replies)
    assert "wrong_dashboard" in done.stdout and "navcheck fast --config checks.toml --id wrong" in done.stdout

    target.close()
    assert run_pytest("-k", "known")[1] == {"test_answer[known]": "failure"}


@pytest.mark.parametrize(
    ("right", "reply", "reason"),
    [(0, answer("costs"), "no case succeeded"), (2, {}, "a tenth of the cases are errors")],
)
def test_known_bugs_do_not_excuse_a_run_that_shows_too_little(navcheck, serve, run_pytest, right, reply, reason):
    target = serve(lambda request: reply if request.json["query"] == "bug" else answer())
    navcheck.write("cases/all.jsonl", [case("bug", known_bug=True), *(case(f"right{n}") for n in range(right))])
    done, endings = run_pytest("--navcheck", "--navcheck-url", target.url)
    assert endings["test_answer[bug]"] == "failure" and reason in done.stdout


def test_thresholds_and_the_rules_on_a_whole_run_leave_chosen_tests_alone(navcheck, serve, run_pytest):
    target = serve(lambda request: answer("costs" if request.json["query"] == "bug" else "sales"))
    navcheck.write("cases/all.jsonl", [case("bug", known_bug=True), case("right")])
    navcheck.write("navcheck.toml", f'[targets.app]\nurl = "{target.url}"\n[thresholds]\npass_rate = 1\n')
    for flags in ((), ("-k", "bug")):
        done, endings = run_pytest("--navcheck", *flags)
        assert (done.returncode, endings["test_answer[bug]"]) == (0, "xfail")
    assert all(read_run(run).passed for run in navcheck.runs)


def test_an_option_that_adds_no_test_is_a_usage_error(navcheck, run_pytest):
    navcheck.write("test_own.py", "def test_own():\n    pass\n")
    done, endings = run_pytest("--navcheck-demo")
    assert (done.returncode, endings) == (4, {}) and "--navcheck-demo would check no case" in done.stderr


def test_runs_are_not_stored_where_pytest_playwright_deletes(navcheck, run_pytest):
    kept = navcheck.write("artifacts/runs/earlier/run.json", {})
    done, _ = run_pytest("--navcheck", "--navcheck-demo", "--output", "artifacts")
    assert "empties its --output" in done.stderr
    assert kept.exists()


@pytest.mark.browser
def test_workers_share_one_site_and_the_projects_browser_fixtures(navcheck, serve, run_pytest, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    target = serve(lambda request: answer(request.json["query"]))
    navcheck.write("dashboards.py", SITE)
    navcheck.write("tests/conftest.py", CONFTEST)
    navcheck.write("cases/all.jsonl", [case(name, expected_dashboard=name) for name in ("honest", "liar", "other")])
    navcheck.write("smoke_subset/all.jsonl", [{"id": "honest"}, {"id": "liar", "shows": ["$412"]}])
    site = f'base_url = "http://127.0.0.1:{port}"\nstart = ["{sys.executable}", "dashboards.py", "{port}"]'
    navcheck.write("navcheck.toml", f'[targets.app]\nurl = "{target.url}"\n[site]\n{site}\n')
    done, endings = run_pytest("--navcheck-smoke", "-n", "2", "--tracing", "retain-on-failure", fresh=True)
    assert endings == {"test_page[chromium-honest]": "pass", "test_page[chromium-liar]": "failure"}, done
    assert "data_mismatch" in done.stdout and "review.html" in done.stdout
    assert (tmp_path / "starts").read_text() == "started\n"
    assert len(target.requests) == 2
    assert "from-launch-args is-IS" in (tmp_path / "agents").read_text()
    [run] = navcheck.runs
    assert list(run.rglob("*.zip"))
    assert not list(tmp_path.glob("test-results/**/*.*"))
