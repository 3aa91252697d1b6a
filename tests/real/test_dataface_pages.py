"""One smoke run over Dataface's real pages: the example's right links, and links and boards that are wrong."""

import asyncio
import json
import shutil
import socket
from urllib.parse import urlsplit

import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from tests.support import ROOT, Navcheck

pytestmark = [pytest.mark.product, pytest.mark.xdist_group("dataface")]

EXAMPLE_CASES = [
    json.loads(line) for line in (ROOT / "examples/dataface/page-cases.jsonl").read_text("utf-8").splitlines()
]

# Dataface's own builder writes the links of these.
BUILT = {
    "built-list": ("freight/lanes", {"ports": ["Lyon", "Oslo"]}),
    "built-range": ("freight/calendar", {"sent": ["2025-10-01", "2025-12-31"]}),
    "built-true": ("freight/loads", {"late_only": True}),
}
WRITTEN = {
    "one-month": ("freight/calendar", {"sent": ["2025-10-01", "2025-10-15"]}, '?sent=["2025-10-01","2025-10-15"]'),
    "no-controls": ("shipped/kpi-row", {}, ""),
    "other-customer": ("freight/lanes", {"customer": "Acme"}, "?customer=Acme%20Labs"),
    "filters-nothing": ("shipped/filter-bar-with-variables", {"region": "North"}, "?region=North"),
    "failed-chart": ("broken", {}, ""),
    "folder": ("freight", {}, ""),
}

BROKEN_BOARD = """
title: Broken
source: freight
charts:
  sound: { type: table, query: "SELECT COUNT(*) AS shipments FROM shipments" }
  faulty: { type: table, query: "SELECT no_such_column FROM shipments" }
rows: [sound, faulty]
"""

TARGET = """
import json, pathlib
import assistant

ANSWERS = json.loads(pathlib.Path(__file__).with_name("answers.json").read_text())

def resolve(request):
    return ANSWERS.get(request["query"]) or assistant.resolve(request)
"""


async def built_queries(dft, project):
    server = StdioServerParameters(command=str(dft), args=["mcp", "serve"], cwd=project, env={"DO_NOT_TRACK": "1"})
    queries = {}
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        for name, (board, bindings) in BUILT.items():
            arguments = {"path": f"faces/{board}.yml", "variables": bindings, "as_link": True}
            reply = await session.call_tool("render_dashboard", arguments)
            queries[name] = "?" + urlsplit(json.loads(reply.content[0].text)["url"]).query
    return queries


@pytest.fixture(scope="module")
def run(product_example, tmp_path_factory):
    example = product_example("dataface")
    navcheck = Navcheck(tmp_path_factory.mktemp("dataface-pages"))
    project = navcheck.folder
    shutil.copytree(example, project, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".venv", "artifacts"))
    dft = example / ".venv/bin/dft"

    queries = asyncio.run(built_queries(dft, project))
    links = WRITTEN | {name: (*BUILT[name], query) for name, query in queries.items()}
    cases, answers = list(EXAMPLE_CASES), {}
    for name, (board, bindings, query) in links.items():
        cases.append({"id": name, "prompt": name, "expected_dashboard": board, "expected_bindings": bindings})
        answers[name] = {"results": [{"dashboard": board, "bindings": bindings, "open_url": f"/{board}{query}"}]}
    navcheck.write("page-cases.jsonl", cases)
    navcheck.write("answers.json", answers)
    navcheck.write("target.py", TARGET)
    navcheck.write("faces/broken.yml", BROKEN_BOARD)

    catalog = json.loads((project / "catalog.json").read_text("utf-8"))
    catalog["dashboards"] += [{"slug": slug} for slug in ("shipped/kpi-row", "broken", "freight")]
    navcheck.write("catalog.json", catalog)

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    config = (project / "pages.toml").read_text().replace("8431", str(port)).replace(".venv/bin/dft", str(dft))
    navcheck.write("pages.toml", config.replace("assistant:resolve", "target:resolve"))
    # The screenshots land inside the project, where any new file makes `dft serve` tell open pages to reload.
    return navcheck.json("smoke", "--all", "--config", "pages.toml", "--timeout", 120, expect=1)


@pytest.mark.parametrize("name", [*(case["id"] for case in EXAMPLE_CASES), "one-month"])
def test_a_right_link_is_shown_and_applied(run, name):
    case = run.cases[name]
    assert case["verdict"] == "pass", case
    assert {(check["shown_right"], check["applied"]) for check in case["checks"]} == {(True, "yes")}


def test_a_board_with_no_controls_settles(run):
    assert run.verdicts["no-controls"] == "pass", run.cases["no-controls"]


@pytest.mark.parametrize(
    ("name", "verdict", "code"),
    [
        ("built-list", "unsafe", "wrong_scope_shown"),
        ("built-true", "unsafe", "wrong_scope_shown"),
        ("built-range", "fail", "page_error"),
        ("other-customer", "unsafe", "wrong_scope_shown"),
        ("filters-nothing", "unsafe", "filter_ignored"),
        ("failed-chart", "fail", "page_error"),
        ("folder", "fail", "page_error"),
    ],
)
def test_a_wrong_page_is_caught(run, name, verdict, code):
    assert (run.verdicts[name], run.codes(name)) == (verdict, [code]), run.cases[name]


def test_a_failed_chart_is_named(run):
    assert 'chart "faulty" failed' in run.cases["failed-chart"]["findings"][0]["message"]
