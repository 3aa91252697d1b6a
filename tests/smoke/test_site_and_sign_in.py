import json
import os
import shutil
import socket
import subprocess
import sys
from html import escape
from urllib.parse import parse_qs, urlsplit

import pytest

from navcheck.site.browser.launch import find_executable
from tests.support import Response, answer, case

pytestmark = pytest.mark.browser
COOKIE = "Zq8sessionTt47"
FORM = """<form method="post" action="/login"><input id="user" name="u">
<input id="word" name="p" type="password"><button type="submit">Go</button></form>"""


def dashboard(request):
    chosen = parse_qs(urlsplit(request.path).query).get("customer", [""])[0]
    return f'<label>Customer <input value="{escape(chosen)}"></label><p>Total {412 if chosen else 977}</p>'


def guarded_site(request):
    if request.path == "/search":
        return answer()
    if request.path == "/login":
        if request.body == b"u=admin&p=hunter2Kx":
            return Response("", 303, {"location": "/", "set-cookie": f"session={COOKIE}; HttpOnly; Path=/"})
        return FORM
    if COOKIE not in request.headers.get("cookie", ""):
        return Response("", 302, {"location": "/login"})
    return dashboard(request) + f"<script>console.error('{COOKIE} hunter2Kx')</script>"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def project(navcheck):
    navcheck.write("cases/a.jsonl", [case("a")])
    navcheck.write("smoke_subset/a.jsonl", [{"id": "a"}])
    return navcheck


def test_a_form_signs_in_once_and_its_session_is_stored_privately(project, serve):
    site = serve(guarded_site)
    target = f'[targets.t]\nurl = "{site.url}/search"\n'
    project.write("navcheck.toml", target)
    assert project.json("smoke", expect=1).codes("a") == ["sign_in_needed"]

    project.write(
        "navcheck.toml", target + '[browser.sign_in]\nurl = "/login"\nfill = { "#user" = "admin", "#word" = "${WORD}" }'
    )
    assert "form is still there" in project("smoke", "--timeout", 5, env={"WORD": "wrong"}, expect=2).err
    site.requests.clear()
    project.write("pins.jsonl", [{"id": "a", "shows": ["absent"]}])
    run = project.json("smoke", "--subset", "pins.jsonl", env={"WORD": "hunter2Kx"}, expect=1)
    assert run.codes("a") == ["data_mismatch"]
    assert run.cases["a"]["console_errors"] == ["redacted-session redacted-word"]
    assert sum(request.method == "POST" and request.path == "/login" for request in site.requests) == 1
    written = b"".join(path.read_bytes() for path in project.folder.rglob("*") if path.is_file())
    assert COOKIE.encode() not in written and b"hunter2Kx" not in written

    project("login", env={"WORD": "hunter2Kx"}, expect=0)
    assert (project.folder / "auth.json").stat().st_mode & 0o077 == 0
    project.write("navcheck.toml", target + '[browser]\nstorage_state = "auth.json"')
    project("smoke", expect=0)


def test_signing_in_has_the_browsers_whole_timeout(project, serve):
    """Playwright's own assertions give up after five seconds."""
    slow = "<input type=password id=old><script>setTimeout(() => old.remove(), 6500)</script>"
    site = serve(lambda request: slow if request.path == "/" else guarded_site(request))
    form = '[browser.sign_in]\nurl = "/login"\nfill = { "#user" = "admin", "#word" = "hunter2Kx" }'
    project.write("navcheck.toml", f'[site]\nbase_url = "{site.url}"\n{form}')
    project("login", expect=0)
    assert COOKIE in (project.folder / "auth.json").read_text()


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="a window needs Xvfb")
def test_login_opens_a_window_and_keeps_its_session_on_enter(project, serve):
    page = Response("<p>Welcome</p>", 200, {"set-cookie": f"s={COOKIE}"})
    with project.write("typed", "\n").open() as enter:
        project(
            "login", "--base-url", serve(lambda request: page).url, prefix=["xvfb-run", "-a"], stdin=enter, expect=0
        )
    assert json.loads((project.folder / "auth.json").read_text())["cookies"][0]["value"] == COOKIE


def test_credentials_and_the_browser_go_to_no_other_origin(project, serve):
    other = serve(lambda request: FORM)
    link = answer(open_url=f"{other.url}/d/sales?customer=Acme")
    site = serve(lambda request: link if request.path == "/search" else Response("", 302, {"location": other.url}))
    assert project.json("smoke", "--url", f"{site.url}/search", expect=1).codes("a") == ["broken_link"]
    assert other.requests == []
    project.write("navcheck.toml", '[browser.sign_in]\nurl = "/login"\nfill = { "#word" = "x" }')
    assert "credentials go to" in project("smoke", "--url", f"{site.url}/search", expect=2).err
    assert {request.method for request in other.requests} == {"GET"}


def test_a_stored_runs_links_open_without_the_target_and_leave_its_files_alone(project, serve):
    target, site = serve(lambda request: answer()), serve(dashboard)
    project("fast", "--url", target.url, expect=0)
    before = {path: path.read_bytes() for path in project.runs[0].iterdir()}
    project.write("pins.jsonl", [{"id": "a", "hides": ["412"]}])
    run = project.json(
        "smoke", "--run", "latest", "--base-url", site.url, "--subset", "pins.jsonl", "--trace", expect=1
    )
    assert (len(target.requests), len(project.runs)) == (1, 1)
    assert {path: path.read_bytes() for path in before} == before
    assert all(os.path.getsize(run.cases["a"][name]) for name in ("screenshot", "contrast_screenshot", "trace"))  # noqa: PTH202
    assert "Traces hold cookies" in run.json["notes"][0]


def test_a_started_site_is_awaited_and_stopped_with_its_children(project, serve):
    port = free_port()
    project.write("d/sales/index.html", '<label>Customer <input value="Acme"></label>')
    site = f'[targets.t]\nurl = "{serve(lambda request: answer()).url}"\n[site]\nbase_url = "http://127.0.0.1:{port}"\n'
    command = f"sleep 1; {sys.executable} -m http.server --bind 127.0.0.1 {port}; true"
    project.write("navcheck.toml", site + f'start = ["sh", "-c", "{command}"]')
    assert "--no-contrast" in project("smoke", "--no-contrast", expect=0).out
    with socket.socket() as probe:
        assert probe.connect_ex(("127.0.0.1", port)) != 0
    project.write("navcheck.toml", site + 'start = ["sh", "-c", "echo no $WHAT; exit 3"]\nenv = { WHAT = "database" }')
    assert "status 3. Its log ends with:\n  no database" in project("smoke", expect=2).err


def test_a_remote_playwright_server_opens_the_pages(project, serve):
    site = serve(lambda request: answer() if request.path == "/search" else dashboard(request))
    options = project.write(
        "server.json",
        {"host": "127.0.0.1", "executablePath": find_executable()} if find_executable() else {"host": "127.0.0.1"},
    )
    command = [sys.executable, "-m", "playwright", "launch-server", "--browser", "chromium", "--config", options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True) as server:
        try:
            project.write(
                "navcheck.toml", f'[browser]\nexecutable = "/absent"\nendpoint = "{server.stdout.readline().strip()}"'
            )
            project("smoke", "--url", f"{site.url}/search", expect=0)
        finally:
            os.killpg(server.pid, 15)


def test_what_is_missing_is_named_with_the_command_that_fixes_it(project):
    no_display = {"DISPLAY": "", "WAYLAND_DISPLAY": ""}
    if sys.platform == "linux":
        assert "xvfb-run -a" in project("smoke", "--demo", "--headed", env=no_display, expect=2).err
    no_browser = {"PATH": "", "PLAYWRIGHT_BROWSERS_PATH": str(project.folder)}
    assert "playwright install" in project("smoke", "--demo", env=no_browser, expect=2).err
    project.write("pins.jsonl", [{"id": "renewal-acme-q5"}])
    assert (
        'pins.jsonl:1: no case has the id "renewal-acme-q5". Did you mean'
        in project("smoke", "--demo", "--subset", "pins.jsonl", expect=2).err
    )


def test_a_stored_session_serves_the_next_command_until_it_expires(project, serve):
    site = serve(guarded_site)
    form = '[browser.sign_in]\nurl = "/login"\nfill = { "#user" = "admin", "#word" = "hunter2Kx" }'
    project.write(
        "navcheck.toml", f'[targets.t]\nurl = "{site.url}/search"\n[browser]\nstorage_state = "auth.json"\n{form}'
    )
    stored = project.folder / "auth.json"

    def sign_ins():
        site.requests.clear()
        project("smoke", expect=0)
        return sum(request.method == "POST" and request.path == "/login" for request in site.requests)

    assert (sign_ins(), sign_ins()) == (1, 0)
    stored.write_text(stored.read_text().replace(COOKIE, "an-expired-session"))
    assert (sign_ins(), sign_ins()) == (1, 0)
    assert stored.stat().st_mode & 0o077 == 0


def test_the_sites_api_and_the_browser_share_one_sign_in(project, serve):
    def superset(request):
        if "/api/" in request.path and COOKIE in request.headers.get("cookie", ""):
            return {"dashboardId": "sales", "state": {"dataMask": {}}, "result": {"id": 1, "slug": "sales"}}
        return guarded_site(request)

    site = serve(superset)
    form = '[browser.sign_in]\nurl = "/login"\nfill = { "#user" = "admin", "#word" = "hunter2Kx" }'
    project.write(
        "navcheck.toml",
        f'[site]\nproduct = "superset"\nbase_url = "{site.url}"\n[browser]\nstorage_state = "auth.json"\n{form}',
    )
    project.write(
        "auth.json",
        {"cookies": [{"name": "session", "value": "an-expired-session", "domain": "127.0.0.1", "path": "/"}]},
    )
    assert "dashboard  sales" in project("link", "/superset/dashboard/p/abc/", "--open").out
    assert sum(request.method == "POST" and request.path == "/login" for request in site.requests) == 1
