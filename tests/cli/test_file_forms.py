import csv
import io
import json

import pytest

from navcheck.model.catalog import Catalog
from navcheck.project.cases.load import load_cases, read_cases
from navcheck.project.cases.subset import load_subset
from tests.support import answer, case

VARIABLES = [{"name": "storeId"}, {"name": "top", "type": "number"}, {"name": "open", "type": "boolean"}]
VARIABLES += [{"name": "day", "type": "date"}, {"name": "regions", "multi": True}]
CATALOG = {"dashboards": [{"slug": "sales", "variables": VARIABLES}]}
SCOPE = {"storeId": "007", "top": 50, "open": True, "regions": ["EU", "US"]}
CASES = [
    case("007", prompt='Café “sales”; for 007, "now"', expected_bindings=SCOPE, tags=["a", "b"]),
    case("b", expected_bindings={}, carried_over=False, as_of="2026-01-15"),
]
HEADER = [
    "id",
    "prompt",
    "expected_dashboard",
    *(f"expected_bindings.{name}" for name in SCOPE),
    "tags",
    "carried_over",
    "as_of",
]
ROWS = [
    ["007", CASES[0]["prompt"], "sales", "007", "50", "TRUE", '["EU", "US"]', '["a", "b"]', "", ""],
    ["b", "b", "sales", "", "", "", "", "", "FALSE", "2026-01-15 00:00:00"],
]
LINES = "".join(json.dumps(one, ensure_ascii=False) + "\n" for one in CASES)


def table(*rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


FORMS = {
    "array.json": json.dumps(CASES, indent=2).encode(),
    "pretty.jsonl": "\n".join(json.dumps(one, indent=2) for one in CASES).encode(),
    "nulls.jsonl": "\n".join(json.dumps({"notes": None, "allowed_partial": None} | one) for one in CASES).encode(),
    "bom.jsonl": LINES.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    "utf16.jsonl": LINES.encode("utf-16"),
    "ansi.jsonl": LINES.encode("cp1252"),
    "ansi-cr.jsonl": LINES.replace("\n", "\r").encode("cp1252"),
    "plain.csv": table(HEADER, *ROWS).encode(),
    "excel.csv": table(["sep=;"], ["Cases for Q4", ""], [], HEADER, ROWS[0], [""] * 10, ROWS[1], delimiter=";").encode(
        "cp1252"
    ),
    "headings.csv": table([f" {name.replace('_', ' ').title()} " for name in HEADER], *ROWS).encode("utf-8-sig"),
    "unicode.tsv": table(HEADER, *ROWS, delimiter="\t").encode("utf-16"),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_clean_files_cases(navcheck, name):
    clean, other = (
        [entry.case for entry in load_cases([path], catalog=Catalog.model_validate(CATALOG))]
        for path in (navcheck.write("clean.jsonl", CASES), navcheck.write(name, FORMS[name]))
    )
    assert other == clean


def test_windows_files_of_every_kind_go_through_the_command(navcheck, serve):
    bindings = SCOPE | {"open": "true"}
    target = serve(lambda request: answer(bindings={} if request.json["query"] == "b" else bindings))
    navcheck.write("cases/excel.csv", FORMS["excel.csv"])
    navcheck.write("catalog.json", json.dumps(CATALOG, indent=1).replace("\n", "\r\n").encode("utf-16"))
    navcheck.write(
        "navcheck.toml",
        f'# café\r\ncatalog = "catalog.json"\r\n[targets.t]\r\nurl = "{target.url}"'.encode("utf-8-sig"),
    )
    assert navcheck.json("fast", expect=0).verdicts == {"007": "pass", "b": "pass"}
    subset = navcheck.write("subset.csv", 'ID;Shows\r\n007;"[""€5""]"\r\n'.encode("cp1252"))
    assert load_subset([subset], load_cases([navcheck.write("a.jsonl", CASES)]))["007"].shows == ("€5",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            'prompt,expected_dashboard,expected_bindings.top\np,sales,"1,500"',
            ':2: expected_bindings.top: "1,500" is not a number',
        ),
        ("prompt,expected_dashboard,expected_bindings.day\np,sales,01/02/2025", "write it as YYYY-MM-DD"),
        ('prompt,expected_dashboard,tags\np,sales,"[""a"", ""b"""', "not valid JSON"),
        ("prompt,expected_dashboard\nsales, please,sales", ':2: the cell "sales" has no heading'),
        ('prompt,expected_dashboard\n"open,sales\nother,sales', ":2: a quoted cell is not closed"),
        ("prompt,Prompt\na,b", 'the column "prompt" is given twice'),
        ("request,board\na,b", 'no header row has a "prompt" column'),
        ("prompt,expected_dashbord\na,b", 'Did you mean "expected_dashboard"?'),
        ("PK\3\4\0\0", "not a text file"),
    ],
)
def test_an_ambiguous_table_gets_a_message_that_names_the_cause(navcheck, text, message):
    entries, [problem] = read_cases([navcheck.write("a.csv", text)], catalog=Catalog.model_validate(CATALOG))
    assert entries == [] and message in problem
