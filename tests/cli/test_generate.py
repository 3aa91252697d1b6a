"""Cases from the catalog, variants of cases, and coverage."""

import json
from datetime import date

import pytest

from navcheck import demo
from navcheck.jobs.generate.templates import Templates
from navcheck.jobs.generate.variants import vary
from navcheck.model.case import Case
from navcheck.model.catalog import Catalog
from tests.support import ROOT, Navcheck, answer, case


def generated(navcheck, *arguments):
    return [json.loads(line) for line in navcheck("generate", *arguments, expect=0).out.splitlines()]


@pytest.fixture(scope="module")
def with_baseline(tmp_path_factory):
    navcheck = Navcheck(tmp_path_factory.mktemp("generated"))
    navcheck("generate", "--demo", "--follow-ups", "--save", "made.jsonl", expect=0)
    navcheck("fast", "made.jsonl", "--demo", "--save", "baseline.json")
    return navcheck


@pytest.mark.xdist_group("generated")
@pytest.mark.parametrize("fault", [name for name, one in demo.FAULTS.items() if one.stage in ("binding", "link")])
def test_generated_cases_catch_each_fault_as_a_regression(with_baseline, fault):
    run = with_baseline.json("fast", "made.jsonl", "--demo", "--fault", fault, "--baseline", "baseline.json", expect=1)
    stages = {one["stage"] for name in run.json["gate"]["regressed"] for one in run.cases[name]["findings"]}
    assert demo.FAULTS[fault].stage in stages


@pytest.mark.xdist_group("generated")
def test_they_cover_the_catalog_can_be_passed_and_are_never_overwritten(with_baseline):
    navcheck = with_baseline
    assert navcheck.json("validate", "made.jsonl", "--demo", expect=0).json["uncovered"] == {
        "dashboards": [],
        "variables": {},
    }
    navcheck("selfcheck", "made.jsonl", "--demo", "--strict", expect=0)
    before = (navcheck.folder / "made.jsonl").read_text()
    assert "already exists" in navcheck("generate", "--demo", "--save", "made.jsonl", expect=2).err
    assert navcheck("generate", "--demo", "--follow-ups").out == before == (navcheck.folder / "made.jsonl").read_text()
    assert generated(navcheck, "--demo", "--seed", 1, "--limit", 30) != generated(navcheck, "--demo", "--limit", 30)


@pytest.mark.parametrize("example", ["dataface", "superset", "dbt-charts", "streamlit"])
def test_cases_from_a_real_products_catalog_pass_validate_and_selfcheck(navcheck, example):
    source = ("--catalog", ROOT / "examples" / example / "catalog.json", "--product", example)
    navcheck("generate", *source, "--follow-ups", "--save", "made.jsonl", expect=0)
    navcheck("validate", "made.jsonl", *source[:2], expect=0)
    navcheck("selfcheck", "made.jsonl", *source, expect=0)


CITIES = [
    {"name": name, "options": ["New York", own]} for name, own in (("origin", "San José"), ("destination", "La Paz"))
]
BOARDS = [
    {"slug": "a", "title": "Twin"},
    {"slug": "b", "title": "twin"},
    {"slug": "f", "title": "Flights", "variables": CITIES},
]


def test_no_request_is_ambiguous(navcheck):
    navcheck.write("catalog.json", {"dashboards": BOARDS})
    cases = generated(navcheck, "--catalog", "catalog.json")
    assert {one["expected_dashboard"] for one in cases} == {"f"}
    assert any(one["prompt"].endswith("for La Paz") for one in cases)
    shared = [
        (one["prompt"], name)
        for one in cases
        for name, value in one["expected_bindings"].items()
        if value == "New York"
    ]
    assert shared and all(f"{name} New York" in prompt for prompt, name in shared)


def test_templates_give_the_wording_and_may_leave_nothing_out(navcheck):
    navcheck.write("catalog.json", {"dashboards": BOARDS})
    navcheck.write("de.toml", 'lang = "de"\nrequest = "Zeig {title} {scope}"\nname = "für {value}"')
    cases = generated(navcheck, "--catalog", "catalog.json", "--templates", "de.toml")
    assert ("Zeig Flights für La Paz", "de") in [(one["prompt"], one["lang"]) for one in cases]
    navcheck.write("de.toml", 'request = "Zeig {title}"\nnames = "x"')
    problems = navcheck("generate", "--catalog", "catalog.json", "--templates", "de.toml", expect=2).err
    assert "lacks {scope}" in problems and 'Did you mean "name"' in problems


@pytest.mark.parametrize(
    ("prompt", "bindings", "kind", "wanted"),
    [
        (
            'Flights to NA about "Late Bags" for La Paz',
            {"q": "Late Bags"},
            "lower-case",
            'flights to NA about "Late Bags" for la paz',
        ),
        ("Flights for Zed Air", {"q": "Zed Air"}, "lower-case", "flights for Zed Air"),
        ("Flights for La Paz in 2025?", {"destination": "La Paz", "q": "2025"}, "order", "Flights in 2025 for La Paz?"),
        ("Flights for Stoke on Trent", {"q": "Stoke on Trent", "r": True}, "order", None),
        ("Flights for 1 to 15 March 2025", {}, "date", None),
        (
            "Flights on 2025-03-04",
            {"day": "2025-03-04"},
            "date",
            ("Flights on 4 March 2025", "Flights on March 4, 2025"),
        ),
        ("Trips for Flights", {"q": "Flights"}, "slip", None),
    ],
)
def test_a_variant_keeps_the_meaning(prompt, bindings, kind, wanted):
    original = Case(id="o", prompt=prompt, expected_dashboard="f", expected_bindings=bindings, as_of=date(2026, 1, 1))
    made = {
        one.id: one for one in vary([original], Catalog.model_validate({"dashboards": BOARDS}), Templates(), seed=0)
    }
    variant = made.get(f"o~{kind}")
    assert (variant and variant.prompt) in (wanted if isinstance(wanted, tuple) else [wanted])
    assert all(
        (one.variant_of, one.expected_bindings, one.as_of) == ("o", bindings, original.as_of) for one in made.values()
    )


def test_consistency_counts_the_variants_whose_original_succeeds(navcheck, serve):
    url = serve(lambda request: answer("sales" if request.json["query"].startswith("good") else "other")).url
    variants = [case("good-2", variant_of="good"), case("lost", variant_of="good"), case("good-3", variant_of="bad")]
    navcheck.write("c.jsonl", [case("good"), case("bad"), *variants])
    metric = navcheck.json("fast", "c.jsonl", "--url", url).json["details"]["consistency_rate"]
    assert (metric["value"], metric["count"]) == (0.5, 2)


def test_validate_says_what_no_case_covers(navcheck):
    navcheck.write("catalog.json", {"dashboards": BOARDS})
    navcheck.write("c.jsonl", [case("x", expected_dashboard="f", expected_bindings={"origin": "New York"})])
    out = navcheck("validate", "c.jsonl", "--catalog", "catalog.json", expect=0).out
    assert (
        "1 of 3 dashboards, and 1 of 2 variables" in out
        and "a: no case opens" in out
        and "f: no case sets destination" in out
    )
