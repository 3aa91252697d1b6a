import random
from datetime import date
from urllib.parse import parse_qsl, urlsplit

import pytest

from navcheck.demo import FAULTS
from navcheck.demo._catalog import DASHBOARDS
from navcheck.demo._search.answer import SearchRequest, search
from navcheck.demo._site.state import read_state

BY_SLUG = {dashboard.slug: dashboard for dashboard in DASHBOARDS}


def ask(query, faults=(), **request):
    return search(SearchRequest(query=query, **request), faults)


def first(query, faults=(), **request):
    return ask(query, faults, **request)["results"][0]


@pytest.mark.parametrize(
    ("phrase", "period"),
    [
        ("last quarter", ["2023-10-01", "2023-12-31"]),
        ("last month", ["2024-02-01", "2024-02-29"]),
        ("last week", ["2024-03-18", "2024-03-24"]),
        ("next year", ["2025-01-01", "2025-12-31"]),
        ("in the past 7 days", ["2024-03-25", "2024-03-31"]),
        ("in the past 1 month", ["2024-03-01", "2024-03-31"]),
        ("in December", ["2023-12-01", "2023-12-31"]),
        ("between November and February 2022", ["2021-11-01", "2022-02-28"]),
        ("after Q1 2023", ["2023-04-01", None]),
        ("until March 3rd, 2023", [None, "2023-03-03"]),
        ("seit 1.2.2023", ["2023-02-01", None]),
    ],
)
def test_dates_are_relative_to_as_of(phrase, period):
    assert first(f"tickets {phrase}", as_of=date(2024, 3, 31))["bindings"] == {"period": period}


@pytest.mark.parametrize(
    ("query", "name", "reason"),
    [
        ("tickets on 2025-02-30", "period", "no such day"),
        ("tickets except in March 2025", "period", "leave one out"),
        ("tickets for Acme and Globex", "customer", "one value"),
        ("tickets, not for Acme or Globex", "customer", "leave one out"),
        ("tickets for Hooli", "scope", "Hooli"),
        ("churn in March 2025", "quarter", "whole quarter"),
        ("store sales last month", "day", "one day"),
        ("usage under 5 seats", "min_seats", "lower bound"),
        ("pipeline in 2025", "time", "no time filter"),
    ],
)
def test_what_cannot_be_applied_is_reported_and_not_bound(query, name, reason):
    result = first(query)
    assert result["bindings"] == {}
    assert {entry["name"] for entry in result["unresolved"]} == {name}
    assert all(reason in entry["reason"] for entry in result["unresolved"])


def test_every_text_option_can_be_asked_for_by_its_label():
    for dashboard in DASHBOARDS:
        for variable in dashboard.variables.values():
            for value, label in variable.options.items() if variable.type == "string" else ():
                result = first(f"{dashboard.title}, {variable.label} {label}")
                expected = {variable.name: [value] if variable.multi else value}
                assert (result["dashboard"], result["bindings"]) == (dashboard.slug, expected)


def test_limit_cuts_the_ranking():
    assert ask("revenue", limit=2)["results"] == ask("revenue")["results"][:2] != ask("revenue")["results"]


def test_any_jumble_gets_an_explained_answer_whose_links_the_site_reads_back():
    topics = ["tickets", "revenue", "pipeline", "usage", "store", "renewals", "seats", "trials", "mentioning"]
    values = ["AT&T", "C# SDK", "Pro+EU", "007", "P1", "EMEA", "東京", "İ", "\0", '"', "$5k", "70%", "99999999999"]
    times = ["Q4", "2025", "31", "February", "2025-13-01", "last", "days", "quarter"]
    pieces = [*topics, *values, *times, "not", "and", "for", "since", "before", "between", "to", "over"]
    rng = random.Random(1)
    links = 0
    for _ in range(600):
        as_of = rng.choice([None, date.min, date.max])
        answer = ask(" ".join(rng.choices(pieces, k=rng.randrange(12))), as_of=as_of)
        assert answer["results"] or answer["message"]
        for result in answer["results"]:
            dashboard = BY_SLUG[result["dashboard"]]
            defaults = {name: variable.default for name, variable in dashboard.variables.items()}
            query = parse_qsl(urlsplit(result["open_url"]).query, keep_blank_values=True)
            assert read_state(dashboard, query) == defaults | result["bindings"]
            links += bool(query)
    assert links > 100


# The faults that show only in a conversation are in tests/cli/test_conversations.py.
IN_ONE_ANSWER = {name for name, fault in FAULTS.items() if fault.stage != "page" and not fault.in_chat_only}


@pytest.mark.parametrize("fault", sorted(IN_ONE_ANSWER - {"forgets-context"}))
def test_a_fault_changes_its_own_part_of_the_answer(fault):
    parts = {"ranking": "dashboard", "binding": "bindings", "link": "open_url", "explanation": "unresolved"}
    queries = ["renewals for Acme", "revenue by product", "P1 and P2 tickets for AT&T in EMEA in 2025"]
    earliest_changes = set()
    for query in queries:
        healthy, faulty = first(query), first(query, [fault])
        earliest_changes.add(next((stage for stage, key in parts.items() if healthy[key] != faulty[key]), None))
    assert earliest_changes == {FAULTS[fault].stage, None}
