"""Under default settings, exit 0 means that everything asked for was checked. Each input has a right twin."""

import json
import os
import signal
import sys
import threading
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support import Response, answer, case

CATALOG = {
    "dashboards": [
        {
            "slug": "sales",
            "route": "/d/sales",
            "variables": [{"name": "customer", "options": ["Acme", "Globex", "AT&T"]}],
        },
        {"slug": "costs", "route": "/d/costs", "variables": [{"name": "customer", "options": ["Acme", "Globex"]}]},
    ]
}
SITE = "https://bi.example.com"
ACME, GLOBEX = "/d/sales?customer=Acme", "/d/sales?customer=Globex"
REFUSAL = {"expected_dashboard": [], "expected_bindings": None, "expected_status": "unsupported"}


@pytest.fixture
def project(navcheck, serve):
    """A function that sets a project up. `replies` holds each prompt's reply, or a function that gives it."""

    def make(cases, replies, target="", top="", site=f'base_url = "{SITE}"'):
        def reply(request):
            found = replies[request.json["query"]]
            return found(request) if callable(found) else found

        server = serve(reply)
        navcheck.write("cases/all.jsonl", cases)
        navcheck.write("catalog.json", CATALOG)
        config = f'catalog = "catalog.json"\n{top}\n[site]\n{site}\n[targets.t]\nurl = "{server.url}"\nretries = 0\n'
        navcheck.write("navcheck.toml", config + target)
        return server

    return make


def linking(url):
    return {"results": [{"open_url": url}]}


def judge_each(navcheck, project, rows, **settings):
    """Each row is a reply, a case's fields, and the codes that it must get. The right rows alone must exit 0."""
    cases = [case(name, **fields, tags=["wrong" if codes else "right"]) for name, (_, fields, codes) in rows.items()]
    project(cases, {name: row[0] for name, row in rows.items()}, **settings)
    done = navcheck.json("fast", expect=1)
    found = {
        name: done.codes(name) or ([one["error"]["type"]] if one["error"] else []) for name, one in done.cases.items()
    }
    assert found == {name: row[2] for name, row in rows.items()}
    assert set(done.json["gate"]["blocking"]) == {name for name, row in rows.items() if row[2]}
    navcheck("fast", "--tag", "right", expect=0)
    return done


def test_a_live_target_is_gated_until_the_user_says_how_else(navcheck, project):
    replies = {str(number): answer("costs" if number else "sales") for number in range(10)}
    project([case(name) for name in replies], replies, "live = true")

    navcheck("fast", "--save", "base.json", expect=1)
    navcheck("fast", "--threshold", "latency_ms_p95=60000,error_rate=0", expect=1)
    navcheck("fast", "--threshold", "pass_rate=0.1", expect=0)
    navcheck("fast", "--baseline", "base.json", expect=0)
    assert "wrong_dashboard" in navcheck("fast", "--no-strict", expect=0).out
    replies["1"] = answer(bindings={})
    navcheck("fast", "--no-strict", expect=1)


def test_a_live_target_with_no_key_skips_only_where_nothing_is_gated(navcheck, project):
    target = 'live = true\nheaders = { Authorization = "Bearer ${NO_SUCH_KEY}" }'
    project([case("a")], {"a": answer()}, target)
    navcheck("fast", "--save", "base.json", env={"NO_SUCH_KEY": "sk-12345678"}, expect=0)

    assert "NO_SUCH_KEY" in navcheck("fast", expect=2).err
    project([case("a")], {}, target, top="strict = false")
    assert "Skipped" in navcheck("fast", expect=0).out
    navcheck("fast", "--threshold", "pass_rate=0.5", expect=2)
    navcheck("fast", "--baseline", "base.json", expect=2)


def test_an_empty_option_or_address_is_refused(navcheck, project):
    project([case("a")], {"a": answer()})
    navcheck("fast", expect=0)

    for flag in ("--url", "--target", "--threshold", "--base-url", "--junit"):
        assert f"{flag} is empty" in navcheck("fast", flag, "", expect=2).err
    assert "--baseline is empty" in navcheck("fast", "--baseline= ", expect=2).err
    navcheck("fast", "--threshold", ",", expect=2)
    navcheck("history", "--target", "", expect=2)
    assert "--url" in navcheck("score", "latest", "--url", SITE, expect=2).err
    project([case("a")], {"a": answer()}, site='base_url = "${SITE_URL}"')
    assert "SITE_URL" in navcheck("fast", env={"SITE_URL": ""}, expect=2).err


@pytest.mark.parametrize(
    ("mapping", "near_miss"),
    [
        ("{status: stat, results: results}", "state"),
        ("{status: outcome, results: results}", "state"),
        ("{results: results[].{open_url: open_url, bindings: binding}}", "bindings"),
        ("{status: state, message: message, results: results[].{open_url: open_url, unresolved: gaps}}", None),
    ],
)
def test_a_mapping_that_nearly_fits_the_replies_names_its_near_miss(navcheck, project, mapping, near_miss):
    project([case("a")], {"a": answer() | {"state": "ready", "message_id": "7", "stats": {}}}, f'reply = "{mapping}"')

    done = navcheck("fast", expect=2 if near_miss else 0)

    assert near_miss is None or f'Did you mean "{near_miss}"?' in done.err


def test_only_credentials_may_differ_on_resuming_or_merging(navcheck, project):
    project([case("a")], {"a": answer()}, 'headers = { X-Env = "${STAGE}", Authorization = "Bearer ${TOKEN}" }')
    staging = {"STAGE": "staging", "TOKEN": "first-token"}
    production = staging | {"STAGE": "production"}
    navcheck("fast", env=staging, expect=0)

    assert "Only credentials may differ" in navcheck("fast", "--resume", "latest", env=production, expect=2).err
    navcheck("fast", "--resume", "latest", env=staging | {"TOKEN": "second-token"}, expect=0)
    navcheck("fast", "--shard", "1/2", "--save", "1.json", env=staging, expect=0)
    navcheck("fast", "--shard", "2/2", "--save", "2.json", env=production, expect=0)
    assert "headers" in navcheck("merge", "1.json", "2.json", expect=2).err


def test_a_baseline_must_share_a_case_with_the_whole_suite(navcheck, project):
    project([case("old")], {"old": answer(), "new": answer()})
    navcheck("fast", "--save", "base.json", expect=0)

    navcheck.write("cases/all.jsonl", [case("old"), case("new")])
    navcheck("fast", "--baseline", "base.json", "--id", "new", expect=0)
    navcheck.write("cases/all.jsonl", [case("new")])
    assert "judged none of these cases" in navcheck("fast", "--baseline", "base.json", expect=2).err
    navcheck("fast", expect=0)
    navcheck("score", "latest", "--baseline", "base.json", expect=2)


def test_no_output_replaces_a_file_that_navcheck_reads(navcheck, project):
    project([case("a")], {"a": answer()})
    navcheck("fast", "--save", "b.json", "--junit", "j.xml", expect=0)
    (navcheck.folder / "link.json").symlink_to("catalog.json")
    files = [navcheck.folder / name for name in ("b.json", "cases/all.jsonl", "catalog.json", "navcheck.toml", "j.xml")]
    before = [file.read_bytes() for file in files]

    for arguments in (
        ["fast", "--baseline", "b.json", "--save", "./b.json", "--junit", "j.xml"],
        ["fast", "--save", "cases/all.jsonl"],
        ["fast", "--junit", "link.json"],
        ["score", "b.json", "--markdown", "navcheck.toml"],
        ["score", "b.json", "--junit", "b.json"],
        ["fast", "--junit", "j.xml", "--markdown", "j.xml"],
        ["compare", "b.json", "latest", "--markdown", "b.json"],
    ):
        navcheck(*arguments, expect=2)

    assert [file.read_bytes() for file in files] == before
    navcheck("score", "b.json", "--save", "b.json", expect=0)


def test_a_run_that_stops_early_leaves_no_green_file_behind(navcheck, project):
    replies, asked = {"a": answer()}, threading.Event()
    server = project([case("a")], replies)
    command = ["fast", "--save", "run.json", "--junit", "junit.xml", "--markdown", "comment.md"]
    saved, previous = navcheck.folder / "run.json", navcheck.folder / "run.json.previous"
    navcheck(*command, expect=0)
    saved.chmod(0o600)
    green = saved.read_bytes()

    replies["a"] = lambda request: (asked.set(), server.closing.wait(60), None)[-1]
    with navcheck.start(*command) as process:
        assert asked.wait(60)
        process.send_signal(signal.SIGKILL)

    assert not any((navcheck.folder / name).exists() for name in command[2::2])
    assert previous.read_bytes() == green
    replies["a"] = answer()
    navcheck(*command, expect=0)
    assert (previous.exists(), saved.stat().st_mode & 0o777) == (False, 0o600)


def test_an_output_sent_to_stdout_leaves_the_shells_file_alone(navcheck, project):
    project([case("a")], {"a": answer()})
    with (navcheck.folder / "out.txt").open("a") as out:
        with navcheck.start("fast", "--junit", "/dev/stdout", "--output", "compact", stdout=out) as process:
            process.communicate()
        assert os.fstat(out.fileno()).st_nlink == 1
    assert "</testsuites>" in (navcheck.folder / "out.txt").read_text()


def test_a_link_to_an_origin_that_nothing_vouches_for_is_unverified(navcheck, project):
    rows = {"elsewhere": (linking(SITE + ACME), {}, ["unverified_link"]), "here": (linking(ACME), {}, [])}

    done = judge_each(navcheck, project, rows, site="")

    assert "base_url" in done.cases["elsewhere"]["findings"][0]["message"]
    navcheck("fast", "--base-url", SITE, expect=0)


def test_a_key_that_the_catalog_does_not_declare_is_unverified(navcheck, project):
    unescaped = answer(bindings={"customer": "AT&T"}, open_url="/d/sales?customer=AT&T")
    rows = {
        "region": (linking(ACME + "&region=EMEA"), {}, ["unverified_link"]),
        "lookup": (linking(ACME + "&amount__gte=900"), {}, ["unverified_link"]),
        "flag": (linking(ACME + "&archived"), {}, ["unverified_link"]),
        "fragment": (linking(ACME + "#region=EMEA"), {}, ["unverified_link"]),
        "lossy": (unescaped, {"expected_bindings": {"customer": "AT&T"}}, ["lossy_link"]),
        "ignored": (linking(ACME + "&theme=dark#totals"), {}, []),
    }

    done = judge_each(navcheck, project, rows, site='ignore_keys = ["theme"]')

    assert done.verdicts["region"] == "fail" and "ignore_keys" in done.cases["region"]["findings"][0]["message"]
    assert '"region"' in navcheck("link", ACME + "&region=EMEA", expect=1).out
    navcheck("link", ACME, expect=0)


def test_every_answer_to_a_first_turn_that_is_asked_twice_is_judged(navcheck, project):
    firsts = iter([answer(), answer(), answer(), answer(bindings={"customer": "Globex"})])
    cases = [case("first"), case("one", after="first"), case("two", after="first")]
    project(cases, {"first": lambda request: next(firsts), "one": answer(), "two": answer()}, "concurrency = 1")

    navcheck("fast", expect=0)
    assert navcheck.json("fast", expect=1).codes("first") == ["wrong_value"]
    assert navcheck.json("score", "latest", expect=1).codes("first") == ["wrong_value"]


def test_a_new_finding_or_an_error_is_not_forgiven_by_a_baseline(navcheck, project):
    unexplained = answer(unresolved=[{"name": "mood"}])
    replies = {"a": unexplained} | {str(number): answer() for number in range(10)}
    project([case(name) for name in replies], replies)
    navcheck("fast", "--save", "base.json", expect=1)
    navcheck("fast", "--baseline", "base.json", expect=0)

    replies["a"] = answer("costs")
    assert navcheck.json("fast", "--baseline", "base.json", expect=1).json["gate"]["regressed"] == ["a"]
    navcheck("score", "latest", expect=1)
    navcheck("compare", "base.json", "latest", expect=1)
    replies["a"] = Response("down", 500)
    navcheck("fast", "--baseline", "base.json", expect=1)


def test_a_case_that_fails_more_often_than_chance_allows_has_regressed(navcheck, project):
    replies = {"steady": answer()}
    project([case("a"), case("steady")], replies)

    def run(failures, *arguments, expect):
        attempts = iter([answer("costs")] * failures + [answer()] * (10 - failures))
        replies["a"] = lambda request: next(attempts)
        navcheck("fast", "--repeat", 10, "--concurrency", 1, *arguments, expect=expect)

    run(3, "--save", "base.json", expect=1)
    run(5, "--baseline", "base.json", expect=0)
    navcheck("compare", "base.json", "latest", expect=0)
    run(10, "--baseline", "base.json", expect=1)
    assert navcheck.json("compare", "base.json", "latest", expect=1).json["regressed"] == ["a"]


def test_an_assertion_is_checked_on_a_target_that_only_ranks(navcheck, project):
    rows = {
        "false": (answer(), {"expect": "length(results) == `2`"}, ["assertion_failed"]),
        "true": (answer(), {"expect": "length(results) == `1`"}, []),
    }
    judge_each(navcheck, project, rows, target='offers = ["ranking"]')


def test_an_audit_skips_no_row_that_holds_a_dashboards_link(navcheck, project):
    project([], {})
    rows = {
        "pass": {"link": ACME, "text": f"[Sales]({SITE}{ACME})", "time": "3/4/2026"},
        "skipped": {"link": None, "text": "I cannot.", "referrer": SITE + GLOBEX, "help": "https://example.com/help"},
        "fail": {"text": f"[Sales](https://staging.example.com{ACME})"},
        "error": {"link": None, "answer": {"url": ACME}},
        "unverified": {"link": ACME, "text": f"[Sales]({GLOBEX})"},
    }
    navcheck.write("log.jsonl", [{"prompt": "Sales for Acme"} | row for row in rows.values()])

    done = navcheck.json("audit", "log.jsonl", expect=1)

    assert list(done.verdicts.values()) == list(rows)
    assert '"answer.url"' in done.cases["row-4"]["error"]["message"]
    navcheck.write("log.jsonl", [{"prompt": "Sales for Acme"} | rows[name] for name in ("pass", "skipped")])
    navcheck("audit", "log.jsonl", expect=0)
    navcheck("audit", "log.jsonl", "--field", "time=when", expect=2)
    navcheck.write("navcheck.toml", "")
    assert "needs a catalog" in navcheck("audit", "log.jsonl", expect=2).err


def test_prose_is_judged_as_the_user_sees_it(navcheck, project):
    says = REFUSAL | {"expected_says": ["cannot"]}
    opened, unlinked = ["should_not_open"], ["no_result"]
    rows = {
        "outage": ("Error: rate limit exceeded", REFUSAL, ["unverified_status"]),
        "outage-says": ("Something went wrong", says, ["assertion_failed"]),
        "refusal": ("I cannot. Try /help, or [ask us](https://example.com/support).", says, []),
        "category": ("I cannot do that.", says | {"expected_category": "action"}, []),
        "refusal-anchor": (f'I cannot, but <a href="{ACME}">look</a>', says, opened),
        "refusal-path": (f"I cannot, but see {ACME}.", says, [*opened, "broken_link"]),
        "refusal-code": (f"I cannot:\n\n```\n{SITE}{ACME}\n```", says, [*opened, "broken_link"]),
        "refusal-elsewhere": (f"I cannot: [Sales](https://old.example.com{ACME})", says, [*opened, "broken_link"]),
        "anchor": (f'<div><a href="{ACME}&amp;utm_source=x">Sales</a></div>', {}, []),
        "wrong-anchor-first": (f'<a href="{GLOBEX}">Sales</a> or [Sales]({ACME})', {}, ["wrong_value"]),
        "path": (f"See {ACME}", {}, [*unlinked, "broken_link"]),
        "think": (f"<think>[Sales]({ACME})</think>I found nothing.", {}, unlinked),
        "lone-think": (f"Maybe [Sales]({ACME})\n</think>\n\n[Sales]({GLOBEX})", {}, ["wrong_value"]),
        "unclosed-think": (f"<think>[Sales]({ACME})", {}, ["incomplete"]),
        "after-think": (f"<think>[Sales]({GLOBEX}) for Globex?</think>[Sales]({ACME})", {}, []),
        "empty-text": (f"Here: []({ACME})", {}, unlinked),
        "comment": (f'Here <!-- <a href="{ACME}">Sales</a> -->', {}, unlinked),
        "picture": (f"[![chart](/chart.png)]({ACME})", {}, []),
        "text-disagrees": (f"[Sales for Globex]({ACME})", {}, ["message_disagrees"]),
        "text-disagrees-alone": (f"[Globex]({ACME}) has what you asked for Acme", {}, ["message_disagrees"]),
        "possessive": (f"Globex's sales are [here]({ACME}).", {}, ["message_disagrees"]),
        "text-agrees": (f"[Sales for Acme]({ACME}). You can also ask about Globex.", {}, []),
        "second-link": (f"[Sales]({ACME}), and also [sales for Globex]({GLOBEX})", {}, []),
    }
    rows = {name: ({"text": text}, fields, codes) for name, (text, fields, codes) in rows.items()}

    done = judge_each(navcheck, project, rows, target='text = "text"')

    assert done.verdicts["outage"] == "unverified"
    navcheck("fast", "--id", "outage,refusal", "--allow-unverified", expect=0)


def test_a_link_in_prose_and_one_stated_as_data_are_both_judged(navcheck, project):
    def both(in_text, stated):
        return {"text": f"[Sales]({in_text})"} | linking(stated)

    rows = {
        "stated-wrong": (both(ACME, GLOBEX), {}, ["wrong_value"]),
        "text-wrong": (both(GLOBEX, ACME), {}, ["wrong_value"]),
        "unlabelled": (both(ACME, GLOBEX), {"expected_bindings": None}, ["message_disagrees"]),
        "stated-refusal": ({"text": f"No. [Sales]({ACME})", "status": "unsupported"}, REFUSAL, ["should_not_open"]),
        "alike": (both(SITE + ACME, ACME), {}, []),
        "refusal": ({"text": "No.", "status": "unsupported"}, REFUSAL, []),
    }
    judge_each(navcheck, project, rows, target='text = "text"\nreply = "{status: status, results: results}"')


def test_a_reply_must_show_that_it_is_whole(navcheck, project):
    def until_closed(request):
        request.wfile.write(f"HTTP/1.1 200 OK\r\ncontent-type: text/plain\r\n\r\n[Sales]({ACME})".encode())

    def stream(*events, kind="text/event-stream", form="data: {}\n\n"):
        return Response("".join(map(form.format, events)), headers={"content-type": kind})

    text = json.dumps({"type": "delta", "text": f"[Sales]({ACME})"})
    rows = {
        "events": (stream(text, '{"type": "done"}'), {}, ["incomplete"]),
        "lines": (stream(text, kind="application/x-ndjson", form="{}\n"), {}, ["incomplete"]),
        "closed": (until_closed, {}, ["incomplete"]),
        "marked": (stream(text, "[DONE]"), {}, []),
        "framed": (Response(f"[Sales]({ACME})", headers={"content-type": "text/plain"}), {}, []),
    }

    done = judge_each(navcheck, project, rows, target='text = "[].text || @"')

    assert done.cases["events"]["error"]["message"].endswith("""complete = "[-1].type == 'done'\"""")
    config = navcheck.folder / "navcheck.toml"
    config.write_text(config.read_text() + '\ncomplete = "`true`"')
    navcheck("fast", expect=0)


MCP_SERVER = """
from mcp.server.mcpserver import MCPServer
from mcp.types import ResourceLink, TextContent

server = MCPServer("links")

@server.tool(structured_output=False)
def search(query: str, limit: int):
    link = ResourceLink(type="resource_link", name="Sales", uri="https://bi.example.com/d/sales?customer=Acme")
    text = TextContent(type="text", text="I cannot say more.")
    return {"text": [text], "link": [link]}.get(query, [text, link])

server.run()
"""


def test_an_mcp_resource_link_is_one_of_the_answers_links(navcheck, project):
    says = REFUSAL | {"expected_says": ["cannot"]}
    project([case("refused", **says), case("text", **says), case("link"), case("both")], {})
    navcheck.write("server.py", MCP_SERVER)
    target = f'[targets.t]\nmcp = {json.dumps([sys.executable, "server.py"])}\ntool = "search"\ntext = "@"'
    navcheck.write("navcheck.toml", f'catalog = "catalog.json"\n[site]\nbase_url = "{SITE}"\n{target}')

    done = navcheck.json("fast", expect=1)

    assert done.verdicts == {"refused": "unsafe", "text": "pass", "link": "pass", "both": "pass"}
    navcheck("score", "latest", "--id", "text,link,both", expect=0)


@pytest.mark.browser
def test_smoke_passes_no_page_under_an_undeclared_key_and_no_doubtful_refusal(navcheck, serve):
    def respond(request):
        if request.command == "POST":
            links = {"plain": ACME, "further": ACME + "&region=EMEA"}
            link = links.get(request.json["query"])
            return {"text": f"[Sales]({link})" if link else "Something went wrong"}
        chosen = parse_qs(urlsplit(request.path).query).get("customer", [""])[0]
        options = "".join(f"<option {'selected' * (name == chosen)}>{name}" for name in ("", "Acme", "Globex", "AT&T"))
        rows = (f"<tr><td>{name}<td>{len(name) * 7}" for name in ("Acme", "Globex", "AT&T") if chosen in ("", name))
        return f"<label>customer <select>{options}</select></label><table><tr><th>customer<th>total{''.join(rows)}"

    navcheck.write("cases/all.jsonl", [case("plain"), case("further"), case("outage", **REFUSAL)])
    navcheck.write("catalog.json", CATALOG)
    navcheck.write(
        "navcheck.toml", f'catalog = "catalog.json"\n[targets.t]\nurl = "{serve(respond).url}"\ntext = "text"'
    )

    done = navcheck.json("smoke", "--all", expect=1)

    assert done.verdicts == {"plain": "pass", "further": "fail", "outage": "unverified"}
    assert done.codes("further") == ["unverified_link"]
    navcheck("score", "latest", "--id", "plain", expect=0)
