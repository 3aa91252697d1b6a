"""What the tests share: the real command, and a real socket to aim it at."""

import json
import os
import subprocess
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlencode

from tests import forked

ROOT = Path(__file__).parent.parent


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def cases(self):
        return {case["id"]: case for case in self.json["cases"]}

    @property
    def verdicts(self):
        return {case["id"]: case["verdict"] for case in self.json["cases"]}

    def codes(self, case_id):
        return [fault["code"] for fault in self.cases[case_id]["findings"]]


def _environment(added):
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.lower().endswith("_proxy") and name not in ("GITHUB_STEP_SUMMARY", "PYTHONDONTWRITEBYTECODE")
    }
    return inherited | (added or {})


class Navcheck:
    def __init__(self, folder):
        self.folder = folder

    def start(self, *arguments, env=None, prefix=(), **options):
        command = [*prefix, sys.executable, "-m", "navcheck", *map(str, arguments)]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        return subprocess.Popen(command, cwd=self.folder, env=_environment(env), **streams | options)

    def __call__(self, *arguments, expect=None, timeout=480, env=None, fresh=False, **options):
        """With `expect`, that must be the exit status. A traceback always fails the test.

        The command gets a new interpreter if it is `fresh`, or if its options or environment shape how one starts.
        """
        shapes_start = options or any(name.startswith(("PYTHON", "LC_", "LANG", "TZ", "TMP")) for name in env or ())
        if forked.IS_POSSIBLE and not (fresh or shapes_start):
            status, out, err = forked.run(list(map(str, arguments)), self.folder, _environment(env), timeout)
        else:
            with self.start(*arguments, env=env, **options) as process:
                try:
                    out, err = process.communicate(timeout=timeout)
                finally:
                    process.kill()
            status = process.returncode
        assert "Traceback" not in err, err
        assert expect in (None, status), f"exit {status}\n{out[-4000:]}\n{err[-4000:]}"
        return Finished(status, out, err)

    def json(self, *arguments, **options):
        return self(*arguments, "--output", "json", **options)

    def write(self, name, content):
        """Text or bytes as they are, a list as JSON Lines, anything else as JSON."""
        if isinstance(content, list):
            content = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in content)
        elif not isinstance(content, str | bytes):
            content = json.dumps(content)
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    @property
    def runs(self):
        return sorted((self.folder / "artifacts" / "runs").glob("*"))


@dataclass
class Response:
    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


class _Request(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.requests.append(Received(self.command, self.path, self.headers, self.body))
        reply = self.server.handler(self)
        if reply is None:
            self.close_connection = True
            return
        reply = reply if isinstance(reply, Response) else Response(reply)
        body, kind = reply.body, "text/html; charset=utf-8"
        if not isinstance(body, str | bytes):
            body, kind = json.dumps(body), "application/json"
        body = body if isinstance(body, bytes) else body.encode()
        self.send_response(reply.status)
        for name, value in ({"content-type": kind, "content-length": len(body)} | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST

    @property
    def json(self):
        return json.loads(self.body)

    def log_message(self, *arguments):
        pass


@dataclass
class Received:
    method: str
    path: str
    headers: object
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Server(ThreadingHTTPServer):
    """The handler gets the request (`path`, `headers`, `json`, `wfile`) and returns JSON data, HTML or a Response.

    It returns None after writing to the socket itself, which is then closed. `closing` is set when the test ends.
    """

    request_queue_size = 256

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), _Request)
        self.handler, self.requests, self.closing = handler, [], threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def handle_error(self, request, address):
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, address)

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


def case(case_id, **fields):
    """A case whose prompt is its id, which `answer()` gets right."""
    labels = {"expected_dashboard": "sales", "expected_bindings": {"customer": "Acme"}}
    return {"id": case_id, "prompt": case_id} | labels | fields


def answer(dashboard="sales", bindings=None, **fields):
    bindings = {"customer": "Acme"} if bindings is None else bindings
    link = f"/d/{dashboard}?{urlencode(bindings, doseq=True)}"
    return {"results": [{"dashboard": dashboard, "bindings": bindings, "open_url": link} | fields]}
