import csv
import io
import json

import pytest

from navcheck.model.worksheet import QUESTIONS
from navcheck.runs.reviews.summary import agreement
from tests.support import answer, case

FAILING = {
    "reviewer_verdict": "Fail",
    "primary_failure_reason": "Wrong café; see\nnotes",
    "suggested_fix_category": "ranking",
}


@pytest.fixture
def target(navcheck, serve):
    navcheck.write(
        "cases/a.jsonl", [case("plain"), case("-wrong"), case("007", type="ambiguous"), case("left", tags=["partial"])]
    )
    server = serve(lambda request: answer("other" if request.json["query"] == "-wrong" else "sales"))
    navcheck("fast", "--url", server.url, expect=1)
    return server


def test_a_run_goes_through_a_spreadsheet_and_back_unchanged(navcheck, target):
    files = {path: path.read_bytes() for path in navcheck.runs[0].iterdir()}
    blank = (
        navcheck.folder
        / navcheck("review", "new", "latest", "--format", "csv", "--reviewer", "r1", expect=0).out.strip()
    )
    rows = list(csv.DictReader(io.StringIO(blank.read_text("utf-8-sig"))))
    assert [row["case_id"] for row in rows] == ["'-wrong", "007", "left"]

    def saved(second):
        text = io.StringIO("Review;;\r\n;;\r\n")
        text.seek(0, io.SEEK_END)
        writer = csv.writer(text, delimiter=";")
        writer.writerow(name.replace("_", " ").title() for name in rows[0])
        filled = [
            rows[0] | FAILING | {"deep_link_useful": "FALSE"},
            rows[1] | second | {"deep_link_useful": "yes"},
            rows[2],
        ]
        writer.writerows(row.values() for row in filled)
        return navcheck.write("filled.csv", text.getvalue().encode("cp1252"))

    assert (
        "2 sheets; 1 left blank"
        in navcheck("review", "import", "latest", saved({"reviewer_verdict": "pass"}), expect=0).out
    )
    assert navcheck.json("review", "summary", "latest").json["agreement"][0]["kappa"] == 1
    navcheck("review", "import", "latest", saved(FAILING), expect=0)
    found = navcheck.json("review", "summary", "latest").json
    assert (found["reviewed"], found["disagreements"], found["fix_categories"]) == (2, ["007"], {"ranking": 2})
    assert found["answers"]["deep_link_useful"] == {"rate": 0.5, "count": 2}
    stored = [path.read_text() for path in navcheck.runs[0].glob("reviews/*/sheets.jsonl")]
    assert len(stored) == 2 and all("Wrong café; see\\nnotes" in text for text in stored)
    assert ({path: path.read_bytes() for path in files}, len(target.requests)) == (files, 4)
    navcheck("report", expect=0)
    assert "2 cases reviewed, by r1" in (navcheck.runs[0] / "report.html").read_text()


def test_a_bad_file_is_refused_whole_with_line_and_field(navcheck, target):
    good = {
        "case_id": "plain",
        "run_id": navcheck.runs[0].name,
        "reviewer": "r1",
        "reviewer_verdict": "pass",
    } | dict.fromkeys(QUESTIONS)
    faults = [
        {},
        {"reviewer_verdict": "fail"},
        {"deep_link_useful": "maybe"},
        {"case_id": "plane"},
        {"run_id": "old"},
        {},
    ]
    navcheck.write("bad.jsonl", "\n".join(json.dumps(good | fault) for fault in faults))
    lines = navcheck("review", "import", "latest", "bad.jsonl", expect=2).err.splitlines()
    fields = ["primary_failure_reason", "deep_link_useful", "case_id", "run_id", "case_id"]
    assert [line.split(": ")[:2] for line in lines[:-1]] == [
        [f"bad.jsonl:{at}", name] for at, name in enumerate(fields, 2)
    ]
    assert navcheck.json("review", "summary", "latest").json["reviewed"] == 0


def test_kappa_on_a_table_worked_by_hand():
    # Observed 0.7; by chance 0.5 * 0.6 + 0.5 * 0.4 = 0.5.
    pairs = [("y", "y")] * 20 + [("y", "n")] * 5 + [("n", "y")] * 10 + [("n", "n")] * 15
    assert agreement(("a", "b"), pairs).kappa == pytest.approx(0.4)
    assert agreement(("a", "b"), [("y", "y")] * 3).kappa is None
