import json
import resource
import signal
import socket
import sys
import threading

import pytest

from tests.support import Response, answer, case

CASES = [case(f"c{number}") for number in range(6)]


def asked(target):
    return [request.json["query"] for request in target.requests]


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 130), (signal.SIGKILL, -9)])
def test_a_stopped_run_keeps_its_answers_and_resumes_with_the_rest(navcheck, serve, stop, status):
    navcheck.write("cases/a.jsonl", CASES)
    reached = threading.Event()

    def handler(request):
        if request.json["query"] == "c3" and not reached.is_set():
            reached.set()
            target.closing.wait()
        return answer()

    target = serve(handler)
    flags = ("fast", "--url", target.url, "--concurrency", 1, "--timeout", 300)
    with navcheck.start(*flags) as process:
        try:
            assert reached.wait(120)
            if stop == signal.SIGKILL:
                assert "still going" in navcheck(*flags, "--resume", "latest", expect=2).err
        finally:
            process.send_signal(stop)
        err = process.communicate()[1]
    assert process.returncode == status and "Traceback" not in err
    [folder] = navcheck.runs
    assert stop == signal.SIGKILL or f"--resume {folder.name}" in err
    with (folder / "answers.jsonl").open("a") as answers:
        answers.write('{"id": "c3", "re')
    run = navcheck.json(*flags, "--resume", "latest", expect=0)
    assert (run.json["run_id"], len(run.cases)) == (folder.name, 6)
    assert asked(target) == ["c0", "c1", "c2", "c3", "c3", "c4", "c5"]


def test_resume_asks_failed_calls_again_and_refuses_another_job(navcheck, serve):
    navcheck.write("cases/a.jsonl", CASES)
    target = serve(lambda request: Response("", 500) if len(target.requests) == 1 else answer())
    flags = ("fast", "--url", target.url, "--retries", 0, "--concurrency", 1)
    navcheck(*flags, expect=1)
    assert "another target" in navcheck("fast", "--url", f"{target.url}/v2", "--resume", "latest", expect=2).err
    navcheck.write("other.jsonl", [*CASES[1:], case("c0", expected_bindings={})])
    assert '"c0" has changed' in navcheck(*flags, "other.jsonl", "--resume", "latest", expect=2).err
    navcheck(*flags, "--resume", "latest", expect=0)
    assert (asked(target)[6:], len(navcheck.runs)) == (["c0"], 2)


def test_a_full_disk_gives_a_message_and_loses_no_stored_answer(navcheck, serve):
    navcheck.write("cases/a.jsonl", CASES)
    target = serve(lambda request: answer(reasons=["x" * 30_000]))

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    flags = ("fast", "--url", target.url, "--concurrency", 1)
    err = navcheck(*flags, preexec_fn=little_room, env={"PYTHONDONTWRITEBYTECODE": "1"}, expect=2).err
    assert "Cannot write" in err and "--resume" in err
    navcheck(*flags, "--resume", "latest", expect=0)
    assert asked(target)[4:] == ["c3", "c4", "c5"]
    assert len([json.loads(line) for line in (navcheck.runs[0] / "answers.jsonl").read_text().splitlines()]) == 6


def test_sigterm_stops_the_site_that_navcheck_started(navcheck, serve):
    navcheck.write("cases/a.jsonl", CASES)
    with socket.create_server(("127.0.0.1", 0)) as lifeline:
        # The site holds a connection to the test for as long as it lives, and never becomes ready.
        code = f"import socket; socket.create_connection({lifeline.getsockname()!r}).recv(1)"
        url = serve(lambda request: Response("", 503)).url
        start = json.dumps([sys.executable, "-c", code])
        navcheck.write("navcheck.toml", f'[site]\nbase_url = "{url}"\nstart = {start}\n[targets.t]\nurl = "{url}"')
        lifeline.settimeout(120)
        with navcheck.start("fast") as process, lifeline.accept()[0] as site:
            process.terminate()
            site.settimeout(120)
            assert (site.recv(1), process.wait()) == (b"", 130)
