"""Targets that misbehave. One run holds many faults, since each start of the command is slow."""

import gzip
import json
import socket
import struct
import sys
import threading

from tests.support import ROOT, Response, answer, case

GOOD = json.dumps(answer()).encode()
HEAD = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\n"
# The mock closes after a raw reply. Unless a whole reply says so, the next call may be sent down the dead connection.
EMPTY_AND_LAST = b"content-length: 0\r\nconnection: close\r\n\r\n"


def raw(data):
    def send(request):
        request.wfile.write(data)

    return send


def dripping(start):
    def send(request):
        request.wfile.write(start)
        while not request.server.closing.wait(0.05):
            request.wfile.write(b" ")

    return send


def hang(request):
    request.server.closing.wait()


def reset(request):
    request.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    request.rfile.close()
    request.connection.close()


def with_field(value):
    """A right answer but for one more field, so that only the field can be at fault."""
    return Response(GOOD[:-1] + b', "debug": ' + value + b"}")


def errors(run):
    return {name: result["error"]["type"] for name, result in run.cases.items() if result["verdict"] == "error"}


def test_each_fault_of_an_http_target_costs_its_own_case_only(navcheck, serve):
    elsewhere = serve(lambda request: answer())
    zipped = {"content-encoding": "gzip"}
    faults = {
        "hangs": (hang, "timeout"),
        "drips-its-body": (dripping(HEAD + b"content-length: 99999\r\n\r\n"), "timeout"),
        "drips-its-headers": (dripping(HEAD + b"x-slow: a"), "timeout"),
        "cut-before-a-reply": (raw(b""), "connection"),
        "reset": (reset, "connection"),
        "cut-in-the-headers": (raw(HEAD), "connection"),
        "cut-in-the-body": (raw(HEAD + b"content-length: 9999\r\n\r\n" + GOOD), "connection"),
        "cut-in-a-chunk": (raw(HEAD + b"transfer-encoding: chunked\r\n\r\nfff\r\n" + GOOD), "connection"),
        "not-http": (raw(b"\x16\x03\x01\xff garbage\x1b[2J\r\n\r\n"), "connection"),
        "bad-length": (raw(HEAD + b"content-length: -1\r\n\r\n" + GOOD), "connection"),
        "long-header": (raw(HEAD + b"x: " + b"a" * 200_000 + b"\r\n\r\n"), "connection"),
        "bytes-in-the-status": (raw(b"HTTP/1.1 500 \xff\xfe\r\n" + EMPTY_AND_LAST), "bad_reply"),
        "bytes-in-an-error": (Response(b"\xff\xfe", 500), "http_500"),
        "bytes-in-a-redirect": (raw(b"HTTP/1.1 302 Found\r\nlocation: /\xff\r\n" + EMPTY_AND_LAST), "redirect"),
        **{f"redirect-{n}": (Response("", n, {"location": elsewhere.url}), "redirect") for n in (301, 302, 307, 308)},
        "false-gzip": (Response(GOOD, headers=zipped), "bad_reply"),
        "half-a-gzip": (Response(gzip.compress(GOOD)[:40], headers=zipped), "bad_reply"),
        "nested": (Response(b"[" * 100_000), "too_deep"),
        "nan": (with_field(b"NaN"), "bad_reply"),
        "infinite": (with_field(b"1e999"), "bad_reply"),
        "long-number": (with_field(b"9" * 100_000), "bad_reply"),
        "lone-surrogate": (with_field(rb'"\ud800"'), "bad_reply"),
        "not-utf-8": (with_field(b'"\xff"'), "bad_reply"),
        "html": (Response("<h1>Sign in\x1b[2J</h1>"), "bad_reply"),
        "empty": (Response(""), "bad_reply"),
        "null": (Response("null"), "bad_reply"),
        "other-shape": (Response({"results": 7}), "bad_reply"),
    }
    fine = {
        "gzip": Response(gzip.compress(GOOD), headers=zipped),
        "ends-by-closing": raw(HEAD + b"connection: close\r\n\r\n" + GOOD),
        "bytes-in-a-header": raw(b"HTTP/1.1 200 OK\r\nx-by: Ren\xe9\r\nconnection: close\r\n\r\n" + GOOD),
    }
    replies = {name: reply for name, (reply, _) in faults.items()} | fine

    def respond(request):
        reply = replies.get(request.json["query"], answer())
        return reply(request) if callable(reply) else reply

    names = [name for fault in replies for name in (fault, f"after-{fault}")]
    navcheck.write("cases/a.jsonl", [case(name) for name in names])
    options = ["--timeout", 3, "--retries", 0, "--save", "saved.json", "--verbose"]
    run = navcheck.json("fast", "--url", serve(respond).url, *options, expect=1)
    assert errors(run) == {name: kind for name, (_, kind) in faults.items()}
    assert run.verdicts == {name: "error" if name in faults else "pass" for name in names}
    assert elsewhere.requests == []
    again = navcheck("score", "saved.json", "--output", "detailed", expect=1)
    assert all(name in again.out for name in faults)
    assert "\x1b[2J" not in again.out + again.err


def test_a_call_on_a_kept_connection_that_the_target_has_dropped_is_made_again(navcheck, serve):
    answered_on = set()

    def once_per_connection(request):
        if request.connection in answered_on:
            return None
        answered_on.add(request.connection)
        return answer()

    navcheck.write("cases/a.jsonl", [case(f"c{number}") for number in range(3)])
    target = serve(once_per_connection)
    run = navcheck.json("fast", "--url", target.url, "--concurrency", 1, expect=0)
    assert set(run.verdicts.values()) == {"pass"}
    assert len(target.requests) == 5


def test_an_mcp_server_that_dies_is_restarted_and_its_echo_of_a_secret_is_hidden(navcheck):
    secret = "Zq8-mcp-Tt47"
    command = [sys.executable, str(ROOT / "tests/targets/mock_mcp_server.py")]
    navcheck.write(
        "navcheck.toml",
        f"""[targets.t]
        mcp = {json.dumps(command)}
        tool = "act"
        env = {{ COLOUR = "${{TOKEN}}" }}
        request = {{ do = "{{prompt}}" }}
        reply = "{{results: [{{dashboard: 'sales', open_url: '/d/sales?customer=Acme', reasons: [colour]}}]}}"
        concurrency = 1
        retries = 0""",
    )
    prompts = {"before": "whoami", "dies": "die", "after": "whoami", "raises": "raise", "last": "whoami"}
    navcheck.write("cases/a.jsonl", [case(name, prompt=prompt) for name, prompt in prompts.items()])
    run = navcheck.json("fast", "--verbose", "--save", "saved.json", env={"TOKEN": secret}, expect=1)
    assert run.verdicts == {"before": "pass", "dies": "error", "after": "pass", "raises": "error", "last": "pass"}
    assert len((navcheck.folder / "starts").read_text().split()) == 2
    stored = "".join(path.read_text() for path in navcheck.folder.rglob("*") if path.is_file())
    assert "redacted-token" in stored
    assert secret.lower() not in (stored + run.out + run.err).lower()


def test_a_target_that_refuses_connections_stops_the_run_early(navcheck):
    navcheck.write("cases/a.jsonl", [case(f"c{number}") for number in range(500)])
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        run = navcheck("fast", "--url", f"http://127.0.0.1:{not_listening.getsockname()[1]}", "--retries", 0, expect=2)
    assert "cannot connect" in run.err
    assert 10 <= len((navcheck.runs[0] / "answers.jsonl").read_text().splitlines()) < 30


def test_a_target_that_fails_every_call_stops_the_run_early(navcheck, serve):
    navcheck.write("cases/a.jsonl", [case(f"c{number}") for number in range(500)])
    target = serve(lambda request: Response("down for maintenance", 503))
    run = navcheck("fast", "--url", target.url, "--retries", 0, expect=2)
    assert "503" in run.err
    assert 32 <= len(target.requests) < 50


def test_two_runs_at_once_keep_their_own_answers(navcheck, serve):
    both_asking = threading.Barrier(2, timeout=120)

    def respond(request):
        both_asking.wait()
        return answer(request.path.strip("/"))

    navcheck.write("cases/a.jsonl", [case(f"c{number}") for number in range(20)])
    url = serve(respond).url
    options = ["--concurrency", 1, "--timeout", 120, "--output", "json", "--save", "saved.json"]
    with (
        navcheck.start("fast", "--url", f"{url}/sales", *options) as right,
        navcheck.start("fast", "--url", f"{url}/other", *options) as wrong,
    ):
        printed = [json.loads(process.communicate(timeout=240)[0]) for process in (right, wrong)]
    assert (right.returncode, wrong.returncode) == (0, 1)
    assert sorted(run["run_id"] for run in printed) == [folder.name for folder in navcheck.runs]
    for run, dashboard in zip(printed, ("sales", "other"), strict=True):
        lines = (navcheck.runs[0].parent / run["run_id"] / "answers.jsonl").read_text().splitlines()
        assert [json.loads(line)["reply"] for line in lines] == [answer(dashboard)] * 20
    saved = json.loads((navcheck.folder / "saved.json").read_text())
    assert saved["run_id"] == saved["files"]["run.json"]["run_id"]
