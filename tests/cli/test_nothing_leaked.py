"""No part of a secret is printed or stored."""

from urllib.parse import quote

import pytest

from navcheck.project.config.secrets import Secrets
from tests.cli.test_secrets import everything_said
from tests.support import Response, answer, case


@pytest.mark.parametrize("mark", "#/?")
@pytest.mark.parametrize("place", ["--url", "--base-url", "url", "mcp"])
def test_a_password_that_breaks_its_url_is_not_printed(navcheck, serve, place, mark):
    navcheck.write("cases/a.jsonl", [case("a")])
    good = serve(lambda request: answer()).url
    broken = good.replace("//", f"//me:Zq8x{mark}Tt47@")
    flags = {"--url": ["--url", broken], "--base-url": ["--url", good, "--base-url", broken]}.get(place, [])
    if not flags:
        navcheck.write("navcheck.toml", f'[targets.t]\n{place} = "{broken}"\ntool = "search"')
    said = everything_said(navcheck, navcheck("fast", *flags, expect=2))
    assert "Zq8x" not in said and "Tt47" not in said
    assert "URL" in said


@pytest.mark.parametrize(
    ("url", "password"),
    [
        ("http://me:123#Tt47@example.com/", "123#Tt47"),
        ("http://me:123/Tt47==@example.com/", "123/Tt47=="),
        ("http://me:Zq@8x/Tt47@example.com/", "Zq@8x/Tt47"),
        ("http://me@example.com:Zq@8x@example.com/?to=a@b", "Zq@8x"),
        ("http://me:%5Aq8x@example.com/", "%5Aq8x"),
        (" htp://me:Zq8x@example.com/", "Zq8x"),
        ("me:Zq8x@example.com", "Zq8x"),
        ("http://search:8000/find?owner=a@example.com", None),
        ("http://search:8000/@kim/find", None),
        ("http://localhost:8000/users/a@example.com", None),
        ("http://[::1]:8000/users/a@example.com", None),
        ("https://example.com/a:b@c", None),
    ],
)
def test_the_password_of_a_url_is_hidden_and_nothing_else(url, password):
    secrets = Secrets()
    secrets.add_url(url)
    assert secrets.hide(url).replace("-x@", "@") == (url.replace(password, "redacted-password") if password else url)


def test_one_part_of_a_header_is_hidden_when_echoed(navcheck, serve):
    navcheck.write("cases/a.jsonl", [case("a")])
    target = serve(lambda request: answer(reasons=["Zq8x/Tt47kk", "Lw9v4", "Kx55pp0a", "dark 1"]))
    headers = """{ Cookie = 'theme=dark; n=1; a="Zq8x%2FTt47kk"; sid=Lw9v4', Authorization = "ApiKey Kx55pp0a" }"""
    navcheck.write("navcheck.toml", f'[targets.t]\nurl = "{target.url}"\nheaders = {headers}')
    said = everything_said(navcheck, navcheck("fast", "--verbose", expect=0))
    assert not [part for part in ("Zq8x", "Lw9v4", "Kx55") if part in said]
    assert "dark 1" in said


def test_a_secret_that_an_excerpt_cuts_is_hidden(navcheck, serve):
    token = "Zq8x&/Tt47+Lw9vKx55pp0a"
    bodies = [" " * (16_384 - kept) + form for form in (token, quote(token, safe="")) for kept in range(4, 23)]
    navcheck.write("cases/a.jsonl", [case(str(number)) for number in range(len(bodies))])
    target = serve(lambda request: Response(bodies[int(request.json["query"])], 422))
    navcheck.write("navcheck.toml", f'[targets.t]\nurl = "{target.url}"\nheaders = {{ x = "${{TOKEN}}" }}')
    said = everything_said(navcheck, navcheck("fast", env={"TOKEN": token}))
    assert "HTTP 422" in said and "Zq8x" not in said


def test_a_secret_that_a_library_shortens_is_hidden(navcheck):
    navcheck.write("cases/a.jsonl", [case("a")])
    navcheck.write("navcheck.toml", '[targets.t]\npython = "search:resolve"\nenv = { x = "${TOKEN}" }')
    source = "import os, pydantic\ndef resolve(_): pydantic.TypeAdapter(int).validate_python(os.environ['TOKEN'])"
    navcheck.write("search.py", source)
    said = everything_said(navcheck, navcheck("fast", env={"TOKEN": "Zq8x" + "0123456789" * 9 + "Tt47"}))
    assert "input_value" in said and "Zq8x" not in said and "Tt47" not in said


def test_the_last_lines_of_a_secret_are_hidden_in_a_servers_log(navcheck):
    navcheck.write("cases/a.jsonl", [case("a")])
    config = """[targets.t]\nmcp = ["sh", "-c", 'echo "$KEY" >&2']\ntool = "search"\nenv = { KEY = "${KEY}" }"""
    navcheck.write("navcheck.toml", config)
    err = navcheck("fast", env={"KEY": "\n".join(f"Zq8xTt47Lw9v{line:04}" for line in range(30))}, expect=2).err
    assert "stderr ended with" in err and "Zq8x" not in err
