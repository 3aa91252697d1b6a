import base64
import html
import json
from urllib.parse import quote, quote_plus

from navcheck.project.config.secrets import Secrets
from tests.support import Response, answer, case

TOKEN = 'Zq8/v+Lw9 "Kx&Tt47'


def everything_said(navcheck, *runs):
    files = [path for path in navcheck.folder.rglob("*") if path.is_file() and path.name != "navcheck.toml"]
    return "".join(run.out + run.err for run in runs) + "".join(path.read_text(errors="replace") for path in files)


def test_an_echoed_secret_is_never_written_or_printed_in_any_spelling(navcheck, serve):
    spellings = [TOKEN, quote(TOKEN), quote_plus(quote(TOKEN)), html.escape(TOKEN), json.dumps(TOKEN), TOKEN.lower()]
    encoded = base64.b64encode(TOKEN.encode()).decode()
    replies = {
        "body": answer(reasons=[*spellings, encoded], debug={TOKEN: 1}),
        "value": answer(bindings={"customer": TOKEN}),
        "error": Response(" ".join(spellings), 401),
        "cut": Response("x" * 480 + TOKEN, 403),
        "text": Response(TOKEN),
        "redirect": Response("", 302, {"location": f"/login?token={quote(TOKEN)}"}),
    }
    navcheck.write("cases/a.jsonl", [case(name) for name in replies])
    target = serve(lambda request: replies[request.json["query"]])
    navcheck.write("navcheck.toml", f'[targets.t]\nurl = "{target.url}"\nheaders = {{ x = "Bearer ${{TOKEN}}" }}')
    run = navcheck("fast", "--verbose", "--save", "saved.json", env={"TOKEN": TOKEN + "\n"}, expect=1)
    assert target.requests[0].headers["x"] == f"Bearer {TOKEN}"
    said = everything_said(navcheck, run)
    assert "redacted-token" in said
    assert not [part for part in ("zq8", "tt47", encoded[:12].lower()) if part in said.lower()]


def test_a_password_in_a_url_signs_in_and_is_hidden(navcheck, serve):
    navcheck.write("cases/a.jsonl", [case("a"), case("b")])
    target = serve(lambda request: answer("other", reasons=[request.headers["authorization"], request.path]))
    run = navcheck("fast", "--url", target.url.replace("//", "//me:pw%40Zq8x@") + "/?api_key=Tt47kk", "--verbose")
    credentials = base64.b64encode(b"me:pw@Zq8x").decode()
    assert target.requests[0].headers["authorization"] == f"Basic {credentials}"
    assert not [part for part in ("Zq8x", "Tt47kk", credentials[:12]) if part in everything_said(navcheck, run)]


def test_hiding_a_secret_changes_no_verdict_now_or_on_rescoring(navcheck, serve):
    replies = {
        "named": answer("admin-overview", {"customer": "admin"}),
        "status": {"status": "ready"} | answer(),
        "pattern": answer(bindings={"customer": "Zq8secret"}),
        "twice-encoded": answer(bindings={"customer": "p@ss"}, open_url="/d/sales?customer=p%2540ss"),
    }
    navcheck.write(
        "cases/a.jsonl",
        [
            case("named", expected_dashboard="admin-overview", expected_bindings={"customer": "admin"}),
            case("status"),
            case("pattern", expected_bindings={"customer": {"matches": "Z[a-z0-9]+"}}),
            case("twice-encoded", expected_bindings={"customer": {"any": True}}),
        ],
    )
    target = serve(lambda request: replies[request.json["query"]])
    env = {"NAME": "admin", "STATE": "ready", "KEY": "Zq8secret", "PASS": "p@ss", "PORT": str(target.server_port)}
    navcheck.write(
        "navcheck.toml",
        """[site]
        base_url = "http://127.0.0.1:${PORT}"
        [targets.t]
        url = "http://127.0.0.1:${PORT}/"
        headers = { x = "${NAME} ${STATE} ${KEY} ${PASS}" }""",
    )
    first, second = navcheck.json("fast", env=env, expect=1), navcheck.json("score", "latest", expect=1)
    expected = {"named": "pass", "status": "pass", "pattern": "pass", "twice-encoded": "unsafe"}
    assert first.verdicts == second.verdicts == expected
    said = everything_said(navcheck, first, second)
    assert not [part for part in ("Zq8secret", "p@ss", "40ss", f":{target.server_port}") if part in said]


def test_a_session_that_begins_during_a_run_is_hidden_too():
    secrets = Secrets()
    secrets.add("admin", "USER")
    for_the_run = secrets.except_those_in("admin-overview")
    secrets.add("Zq8cookie", "session")
    assert for_the_run.hide("admin Zq8cookie") == "admin redacted-session"


def test_each_of_many_tokens_has_a_stand_in_of_its_own():
    secrets, tokens = Secrets(), [f"eyJhbGciOiJ.{number}/Zq8xTt47" for number in range(300)]
    for token in tokens:
        secrets.add(token, "token")
    hidden = secrets.hide(" ".join(tokens))
    assert "Zq8x" not in hidden and secrets.restore(hidden) == " ".join(tokens)
    assert (
        secrets.hide(quote(tokens[299], safe="") + " " + tokens[7][:15] + "...")
        == "redacted-token-300x redacted-part..."
    )
