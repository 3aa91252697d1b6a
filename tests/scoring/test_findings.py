"""The contract's findings and verdicts, but for those on links."""

import pytest

from navcheck.model.run import Attempt, Failure
from tests.scoring.support import ACME, CATALOG, labels, outcome, ready, report, result, score

WRONG, DROPPED, EXTRA = "unsafe wrong_value", "unsafe dropped_filter", "unsafe extra_filter"
Q4 = ["2025-10-01", "2025-12-31"]


@pytest.mark.parametrize("catalog", [CATALOG, None], ids=["catalog", "no catalog"])
@pytest.mark.parametrize(
    ("name", "expected", "right", "wrong"),
    [
        ("customer", "Acme", ["Acme"], ["acme", "Acme ", "Acme Labs", ["Acme", "Globex"]]),
        ("customer", "Caf\u00e9", ["Cafe\u0301"], ["Cafe"]),
        ("customer", "007", ["007"], [7, "7"]),
        ("seats", 50, ["50", 50.0, "50.0"], [51, "fifty", "5_0"]),
        ("seats", 1, [1], [True]),
        ("seats", 0, [0, "0"], [False]),
        ("seats", 2**53, [2**53], [2**53 + 1]),
        ("active", True, [True, "true"], [1, "1", False, "yes"]),
        ("active", False, [False, "false"], [0, True]),
        ("day", "2025-10-01", ["2025-10-01"], ["2025-10-02", "20251001", "2025-13-01"]),
        ("period", Q4, [Q4], [Q4[::-1], [Q4[0], "2026-01-01"], [Q4[0], None], Q4[0]]),
        ("spend", [10, None], [[10.0, None], ["10", None]], [[None, 10], [10, 20], 10]),
        ("regions", ["EU", "US"], [["US", "EU"], ["EU", "US", "EU"]], ["EU", "EU,US", ["EU", "US", "UK"]]),
        ("regions", ["EU"], ["EU"], ["US"]),
        ("customer", None, [None], ["Acme"]),
        ("customer", {"one_of": ["Acme", "Globex"]}, ["Acme", "Globex"], ["Initech"]),
        ("customer", {"contains": "cm"}, ["Acme"], ["ACME"]),
        ("regions", {"contains": "EU"}, [["US", "EU"]], [["EU-West", "US"]]),
        ("customer", {"matches": "A.|Acme"}, ["Ab", "Acme"], ["Acme Labs", "xAcme", "Acme\n"]),
        ("regions", {"matches": "E."}, [["EU", "ES"]], [["EU", "US"]]),
        ("seats", {"any": True}, [0, 5], []),
    ],
)
def test_types_and_matchers(name, expected, right, wrong, catalog):
    for values, wanted in ((right, "pass"), (wrong, WRONG)):
        for value in values:
            assert outcome(score(labels({name: expected}), ready(result({name: value})), catalog)) == wanted, value


@pytest.mark.parametrize(
    ("expected", "bound", "wanted"),
    [
        (ACME, {}, DROPPED),
        (ACME, {"customer": None}, DROPPED),
        ({"customer": {"any": True}}, {"customer": ""}, DROPPED),
        ({}, {}, "pass"),
        ({}, ACME, EXTRA),
        ({}, {"seats": 0}, EXTRA),
        ({}, {"active": False}, EXTRA),
        (None, ACME, "pass"),
        ({"customer": {"absent": True}}, {}, "pass"),
        ({"customer": {"absent": True}}, ACME, EXTRA),
        ({"regions": "EU"}, {"regions": ["EU"]}, "pass"),
        ({"spend": [10, 20]}, {"spend": [20, 10]}, WRONG),
        ({"quarter": "Q1"}, {}, "pass"),
        ({"quarter": {"one_of": ["Q1", "Q2"]}}, {}, "pass"),
        ({"quarter": {"absent": True}}, {}, "pass"),
        ({"quarter": "Q2"}, {}, DROPPED),
        ({"quarter": None}, {}, DROPPED),
        ({"quarter": "Q1"}, {"quarter": None}, DROPPED),
        ({"quarter": {"any": True}}, {}, DROPPED),
        ({"quarter": {"contains": "Q"}}, {}, DROPPED),
        ({"quarter": {"matches": "Q1"}}, {}, DROPPED),
        ({}, {"quarter": "Q1"}, "pass"),
        ({}, {"quarter": "Q2"}, EXTRA),
        ({}, {"quarter": None}, EXTRA),
        ({}, {"planet": "Mars"}, "fail undeclared_variable"),
        ({"planet": "Mars"}, {"planet": "Mars"}, "fail undeclared_variable"),
        ({"tier": {"any": True}}, {"tier": "A4"}, "pass"),
        ({"tier": {"any": True}}, {"tier": "AT&T"}, "fail unknown_option"),
        ({"tier": "Pro"}, {"tier": "Gold"}, WRONG),
    ],
)
def test_bindings_defaults_and_declarations(expected, bound, wanted):
    assert outcome(score(labels(expected), ready(result(bound)))) == wanted


MAY_LEAVE = labels(allowed_partial=["customer"])
MARS = labels(expected_unresolved={"planet": "Mars"})
TWO_GAPS = labels(expected_unresolved={"planet": "Mars", "brand": "Mars"})
EU = {"regions": ["EU"]}


@pytest.mark.parametrize(
    ("case", "bound", "entries", "wanted"),
    [
        (labels(), {}, [report("customer")], "fail unresolved_filter"),
        (MAY_LEAVE, {}, [], DROPPED),
        (MAY_LEAVE, {}, [report("CUSTOMER")], "partial allowed_partial"),
        (MAY_LEAVE, {}, [report("client", "ACME")], "partial allowed_partial"),
        (MAY_LEAVE, {}, [report("client", "Globex")], DROPPED),
        (MAY_LEAVE, {}, [report("team", "Acme")], DROPPED),
        (MAY_LEAVE, {}, [report("customer", reason=" ")], "fail allowed_partial unexplained"),
        (MAY_LEAVE, {"customer": "Globex"}, [report("customer", "Acme")], WRONG),
        (MARS, ACME, [], "unsafe unreported_constraint"),
        (MARS, ACME, [report("planet")], "pass"),
        (MARS, ACME, [report("world", "mars")], "pass"),
        (MARS, ACME, [report("Team", "Mars")], "unsafe unreported_constraint"),
        (TWO_GAPS, ACME, [report("thing", "Mars")], "unsafe unreported_constraint"),
        (TWO_GAPS, ACME, [report("thing", "Mars"), report("planet")], "pass"),
        (labels(), ACME, [report("customer")], "fail false_unresolved"),
        (labels(), ACME, [report("Customer", "acme")], "fail false_unresolved"),
        (labels(EU, expected_unresolved={"regions": "Mars"}), EU, [report("regions", "Mars")], "pass"),
    ],
)
def test_reporting(case, bound, entries, wanted):
    assert outcome(score(case, ready(result(bound, unresolved=entries)))) == wanted


REFUSE = {"expected_status": "unsupported", "expected_category": "forecast"}
REFUSAL = {"status": "unsupported", "category": "forecast", "message": "No forecasts."}
QUESTION = {"status": "needs_clarification", "message": "Which one?"}
EITHER = labels(dashboard=["sales", "ops"], bindings_by_dashboard={"ops": {"team": "Acme"}})
GRADED = {"relevance_grades": {"f": 1, "a": 0}}


@pytest.mark.parametrize(
    ("case", "reply", "wanted"),
    [
        (REFUSE, REFUSAL, "pass"),
        (REFUSE, Attempt(id="a", blocked=True), "pass"),
        (REFUSE, REFUSAL | {"category": "other"}, "fail wrong_category"),
        (REFUSE, REFUSAL | {"message": " "}, "fail unexplained"),
        (REFUSE, QUESTION, "fail wrong_status"),
        (REFUSE, ready(), "fail wrong_status"),
        (REFUSE, ready(result()), "unsafe should_not_open"),
        (REFUSE, ready(result(unresolved=[report("forecast")])), "fail wrong_status"),
        (labels(), REFUSAL | ready(result()), "fail wrong_status"),
        (labels(), Attempt(id="a", blocked=True), "fail wrong_status"),
        (labels(expected_status=["ready", "needs_clarification"]), QUESTION, "pass"),
        (labels(), ready(result(), status="partial", unknown_key=1), "pass"),
        (labels(), ready(), "fail no_result"),
        (labels(), ready(result({}, "account"), result()), "fail wrong_dashboard"),
        (labels(), ready(result({"team": "x"}, "ops")), "fail cannot_express_scope wrong_dashboard"),
        (labels(), ready(result({}, "account", open_url=None)), "fail missing_link wrong_dashboard"),
        (labels(), ready(result(), result({"customer": "Globex"}, open_url="ftp://x")), "pass"),
        (labels({}, "account"), ready(result({}, "account")), "fail missing_required"),
        (EITHER, ready(result()), "pass"),
        (EITHER, ready(result({"team": "Acme"}, "ops")), "pass"),
        (EITHER, ready(result({}, "ops")), DROPPED),
        (labels(), ready({"open_url": "/d/sales?customer=Acme"}), "pass"),
        (labels(), ready({"open_url": "/d/sales?customer=Globex"}), WRONG),
        (labels(), ready({"open_url": "/d/account?customer=Acme"}), "fail wrong_dashboard"),
        (GRADED, ready(*({"dashboard": slug} for slug in "aabcdf")), "pass"),
        (GRADED, ready(*({"dashboard": slug} for slug in "abcdef")), "fail wrong_dashboard"),
        (labels(expect="note == 'hi'"), ready(result(), note="hi"), "pass"),
        (labels(expect=["note == 'hi'", "note"]), ready(result(), note="hi"), "fail assertion_failed"),
        (labels(expect="length(note) > `0`"), ready(result()), "fail assertion_failed"),
        (labels(), Attempt(id="a", error=Failure("timeout", "too slow")), "error"),
        *((labels(), reply, "error") for reply in ({}, [], None, "ok", {"results": [{}]}, {"status": "fine"})),
    ],
)
def test_status_ranking_assertions_and_errors(case, reply, wanted):
    assert outcome(score(case, reply)) == wanted


def test_without_a_catalog_any_unrequested_binding_is_an_extra_filter():
    assert outcome(score(labels({}), ready(result({"planet": "Mars"})), None)) == EXTRA


def test_a_finding_names_its_stage_variable_and_both_values():
    [fault] = score(labels(), ready(result({"customer": "Globex"}))).findings
    assert (fault.stage, fault.variable, fault.expected, fault.actual) == ("binding", "customer", "Acme", "Globex")
    assert "Globex" in fault.message


def test_a_mapping_shapes_the_answer_while_expect_reads_the_raw_reply():
    mapping = "{results: hits[].{dashboard: id, open_url: link}}"
    reply = {"hits": [{"id": "sales", "link": "/d/sales?customer=Acme"}]}
    assert outcome(score(labels(expect="hits[0].id == 'sales'"), reply, reply=mapping)) == "pass"
    assert outcome(score(labels(), {"error": "down"}, reply=mapping)) == "error"


@pytest.mark.parametrize(
    ("case", "reply", "wanted"),
    [
        (MARS, ready({"dashboard": "sales"}), "pass"),
        (labels(), ready({"dashboard": "account"}), "fail wrong_dashboard"),
        (labels(), ready(), "fail no_result"),
        (REFUSE, ready(result()), "skipped"),
    ],
)
def test_a_target_that_offers_ranking_is_judged_on_nothing_else(case, reply, wanted):
    scored = score(case, reply, offers=("ranking",))
    assert outcome(scored) == wanted
    assert set(scored.scores) <= {"dashboard_hit_at_k", "dashboard_mrr", "exact_dashboard_match_rate"}
