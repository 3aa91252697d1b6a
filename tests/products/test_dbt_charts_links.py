"""Where the links of dbt-charts and Dataface differ, and that each reads what it writes."""

import random

import pytest

from navcheck.model.catalog import Variable
from navcheck.model.values import canonical
from navcheck.products import get_product
from navcheck.products.base import LinkContext
from navcheck.products.urls import parse_link

TEXTS = ["R&D", "a+b", "100%", "#1", "x,y", 'O\'B "東京"', "007", "[x", " a "]
POOLS = {
    Variable(name="team"): TEXTS,
    Variable(name="teams", multi=True): [TEXTS, TEXTS[:1], ["[1]"], []],
    Variable(name="sizes", type="number", multi=True): [[1], [2.5, -3]],
    Variable(name="least", type="number"): [0, -1.5],
    Variable(name="late", type="boolean"): [True, False],
    Variable(name="day", type="date"): ["2025-10-01"],
    Variable(name="days", type="daterange"): [["2025-10-01", "2025-12-31"], [None, "2025-12-31"]],
}
CONTEXT = LinkContext(variables=list(POOLS))


def read(product, query):
    return get_product(product).links.read(parse_link(f"/board?{query}"), CONTEXT)


@pytest.mark.parametrize("product", ["dataface", "dbt-charts"])
def test_what_is_written_is_read_back(product):
    draw = random.Random(0)
    for _ in range(300):
        chosen = {one: draw.choice([*POOLS[one], None]) for one in draw.sample(list(POOLS), 3)}
        state = read(product, get_product(product).links.query({one.name: chosen[one] for one in chosen}, CONTEXT))
        assert not state.faults
        for one, value in chosen.items():
            assert canonical(state.values[one.name], one.kind) == canonical(value, one.kind)


@pytest.mark.parametrize(
    ("query", "in_dataface", "in_dbt_charts"),
    [
        ("teams=a&teams=b", "b", ["a", "b"]),
        ("teams=['a']", "['a']", "['a']"),
        ("late=True", "True", True),
        ("late=False", False, False),
        ("late=on", "on", "on"),
        ("days=2025-10-01&days=", "fault", ["2025-10-01", None]),
        ("days=", "fault", None),
        ("team=a&team=a", "a", "fault"),
    ],
)
def test_quirks(query, in_dataface, in_dbt_charts):
    states = [read(product, query) for product in ("dataface", "dbt-charts")]
    name = query.partition("=")[0]
    assert ["fault" if state.faults else state.values[name] for state in states] == [in_dataface, in_dbt_charts]
