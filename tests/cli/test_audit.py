"""A log with no labels."""

import csv
import io
import json

import pytest

from tests.snips_log import precision_and_recall

PORT = {"name": "port", "options": ["Hull", "Hull East", "Leeds", "IN", {"value": "zrh", "label": "Zürich"}]}
VARIABLES = [PORT, {"name": "ship"}, {"name": "period", "type": "daterange"}]
BOARDS = [
    {"slug": "cargo", "route": "/d/cargo", "variables": VARIABLES},
    {"slug": "crew", "route": "/d/crew", "variables": [PORT | {"required": True}]},
]
ROWS = [
    ("cargo in hull", "/d/cargo?port=Hull", []),
    ("Cargo for Hull East", "/d/cargo?port=Hull+East", []),
    ("Cargo for Hullbridge, in total", "/d/cargo", []),
    ("Cargo on the Pride of Hull", "/d/cargo?ship=Pride+of+Hull", []),
    ("Cargo for Zürich", "/d/cargo?port=zrh", []),
    ("Cargo for Leeds,\nplease", "/d/cargo", ["suspected_dropped_filter"]),
    ("Cargo for IN", "/d/cargo", ["suspected_dropped_filter"]),
    ("Cargo for Hull East now", "/d/cargo?port=Hull", ["suspected_wrong_value"]),
    ("Cargo for York", "/d/cargo?port=York", ["unknown_option"]),
    ("Crew", "/d/crew", ["missing_required"]),
    ("Cargo last year", "/d/cargo?period=lastyear", ["lossy_link"]),
    ("Fuel", "/d/fuel", ["broken_link"]),
]
LOG = [{"prompt": prompt, "link": link} for prompt, link, _ in ROWS]


@pytest.fixture
def audit(navcheck):
    navcheck.write("navcheck.toml", 'catalog = "catalog.json"')
    navcheck.write("catalog.json", {"dashboards": BOARDS})

    def run(content, *flags, name="log.jsonl", **options):
        return navcheck.json("audit", navcheck.write(name, content), *flags, **options)

    return run


def codes(run):
    return [run.codes(name) for name in run.cases]


def test_each_finding_and_the_commands_that_read_the_run(navcheck, audit):
    run = audit(LOG, expect=1)
    assert codes(run) == [wanted for _, _, wanted in ROWS]
    assert run.json["gate"]["blocking"] == [f"row-{line}" for line in range(6, 13)]
    again = navcheck.json("score", "latest", expect=1)
    assert (again.verdicts, again.json["metrics"]) == (run.verdicts, run.json["metrics"])
    navcheck("report", run.json["run_id"], expect=0)
    assert "7 sheets" in navcheck("review", "new", run.json["run_id"], expect=0).err
    out = navcheck("audit", "log.jsonl", expect=1).out
    assert out.startswith("2 rows  suspected_dropped_filter  cargo: port\n  example  row-6")


@pytest.mark.parametrize(("encoding", "delimiter"), [("utf-8-sig", ","), ("cp1252", ";"), ("utf-16", "\t")])
def test_a_log_saved_by_a_spreadsheet_gives_the_same_result(audit, encoding, delimiter):
    table = io.StringIO()
    csv.writer(table, delimiter=delimiter).writerows(
        [("Log of May",), ("User Question", "Link"), *(row[:2] for row in ROWS)]
    )
    run = audit(table.getvalue().encode(encoding), "--field", "prompt=User Question", name="log.csv", expect=1)
    assert codes(run) == [wanted for _, _, wanted in ROWS]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("log.jsonl", '{good}\n{{"prompt": "cut\n{{"link": 1}}\n{long}\n{good}\n'),
        ("log.csv", 'prompt,link\nCargo,/d/cargo\n"never closed,/d/cargo\na,b,c\n{long}\nCargo,/d/cargo\n'),
    ],
)
def test_a_row_that_cannot_be_read_costs_that_row_only(audit, name, content):
    run = audit(content.format(good=json.dumps(LOG[0]), long="x" * 1_100_000), name=name, expect=1)
    assert list(run.verdicts.values()) == ["pass", "error", "error", "error", "pass"]


def test_prose_nested_fields_and_the_time_of_each_row(navcheck, audit):
    navcheck.write("navcheck.toml", 'catalog = "catalog.json"\n[site]\nproduct = "metabase"\ntimezone = "Asia/Tokyo"')
    navcheck.write("catalog.json", {"dashboards": [{"slug": "7", "variables": VARIABLES}]})
    texts = ["See [it](/dashboard/7?period=yesterday).", "Sorry, no.", "[It](/dashboard/7?port=Hull East)"]
    log = [{"in": {"q": "Cargo"}, "out": [text], "at": "2026-03-01T20:00:00Z"} for text in texts]
    run = audit(log, "--field", "prompt=in.q", "--field", "text=out[0]", "--field", "time=at", expect=1)
    assert list(run.verdicts.values()) == ["pass", "skipped", "fail"]
    assert run.cases["row-1"]["bindings"] == {"period": ["2026-03-01", "2026-03-01"]}
    assert "--field text" in navcheck("audit", "log.jsonl", "--field=prompt=in.q", "--field=text=no", expect=2).err
    assert len(navcheck.runs) == 1


def test_no_fault_becomes_a_draft_label(navcheck, audit):
    twice = [LOG[0], {"prompt": "Cargo for Zürich", "link": "/d/cargo"}]
    said = audit([*LOG, *twice], "--draft", "draft.jsonl", expect=1).err
    drafts = [json.loads(line) for line in (navcheck.folder / "draft.jsonl").read_text().splitlines()]
    assert [one["prompt"] for one in drafts] == [prompt for prompt, _, _ in ROWS[:4]]
    assert (drafts[0]["expected_bindings"], drafts[0]["tags"]) == ({"port": "Hull"}, ["draft"])
    assert "Left out 8 rows with a finding" in said and "Left out 1 row whose request" in said
    navcheck("validate", "draft.jsonl", expect=0)
    assert "already exists" in navcheck("audit", "log.jsonl", "--draft", "draft.jsonl", expect=2).err


@pytest.mark.browser
def test_smoke_opens_the_links_of_an_audit(navcheck):
    navcheck.write("log.jsonl", [{"prompt": "Renewals for Acme", "link": "/d/renewal-risk?customer=Acme"}])
    navcheck("audit", "log.jsonl", "--demo", expect=0)
    run = navcheck.json("smoke", "--run", "latest", "--all", "--no-contrast", "--fault", "page-ignores-url", expect=1)
    assert run.codes("row-1") == ["wrong_scope_shown"]


def test_seeded_faults_in_the_snips_requests_are_found(navcheck, outside_data):
    precision, recall = precision_and_recall(navcheck, outside_data / "snips", seed=0)
    assert precision >= 0.9 and recall >= 0.9
