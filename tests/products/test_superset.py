"""Superset's links."""

import json
from datetime import date
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from navcheck.model.catalog import Variable
from navcheck.model.observation import Item, Reading
from navcheck.model.values import canonical
from navcheck.products.base import Inexpressible, LinkContext
from navcheck.products.superset import PRODUCT
from navcheck.products.urls import parse_link

CUSTOMER = Variable(name="customer", multi=True, url_key="C", column="cust")
VARIABLES = [
    CUSTOMER,
    Variable(name="region", url_key="R", column="region", default="East"),
    Variable(name="period", type="daterange", url_key="T"),
    Variable(name="amount", type="numberrange", url_key="A", column="amount"),
    Variable(name="late", type="boolean", url_key="L", column="late"),
    Variable(name="grain", url_key="G", column="__time_grain"),
    Variable(name="basis", url_key="B", column="__time_col"),
]
CONTEXT = LinkContext(variables=VARIABLES, today=date(2026, 3, 31))
SEEDED = settings(derandomize=True, deadline=None, max_examples=150)
ACME = "filters:!((col:cust,op:IN,val:!(Acme)))"


def read_query(query, context=CONTEXT):
    return PRODUCT.links.read(parse_link(f"/superset/dashboard/1/?{query}"), context)


def read(masks, context=CONTEXT):
    return read_query(f"native_filters={quote(masks)}", context)


def mask(key, value, extra):
    return f"({key}:(filterState:(value:{value}),extraFormData:({extra})))"


def period(text):
    return mask("T", f"'{text}'", f"time_range:'{text}'")


@pytest.mark.parametrize(
    ("masks", "values"),
    [
        (mask("C", "!(Acme)", ACME), {"customer": ["Acme"]}),
        (mask("C", "!(AT&T,b)", "filters:!((col:cust,op:IN,val:!(b,'AT&T')))"), {"customer": ["AT&T", "b"]}),
        (mask("R", "!n", ""), {"region": None}),
        (mask("A", "!(5,!n)", "filters:!((col:amount,op:'>=',val:5))"), {"amount": [5, None]}),
        (period("2025-10-01 : 2026-01-01"), {"period": ["2025-10-01", "2025-12-31"]}),
        (period("Last month"), {"period": ["2026-02-28", "2026-03-30"]}),
        (period("previous calendar quarter"), {"period": ["2025-10-01", "2025-12-31"]}),
        (period("previous calendar week"), {"period": ["2026-03-23", "2026-03-29"]}),
        (period("No filter"), {"period": None}),
        (mask("G", "!(P1M)", "time_grain_sqla:P1M"), {"grain": "P1M"}),
        (mask("B", "!(due)", "granularity_sqla:due"), {"basis": "due"}),
    ],
)
def test_a_sound_link_is_read(masks, values):
    state = read(masks)
    assert (state.values, state.faults) == (values, {})


@pytest.mark.parametrize(
    ("masks", "name", "cause"),
    [
        (mask("C", "!(Wayne)", ACME), "customer", "asks for"),
        ("(C:(filterState:(value:!(Acme))))", "customer", "is unfiltered"),
        (f"(C:(extraFormData:({ACME})))", "customer", "is empty"),
        ("(R:(filterState:(value:!n)))", "region", "East"),
        ("(C:Acme)", "customer", "neither"),
        (mask("C", "!(Acme)", ACME.replace("cust", "supplier")), "customer", "supplier"),
        (mask("C", "!(Acme)", ACME.replace("IN", "'NOT IN'")), "customer", "NOT IN"),
        (mask("C", "!(Acme)", ACME + ",time_range:'Last day'"), "customer", "time_range"),
        (mask("A", "!(5,!n)", "filters:!((col:amount,op:'>',val:5))"), "amount", ">"),
        (mask("G", "!(P1M)", "time_grain_sqla:P1Y"), "grain", "asks for"),
        (mask("G", "!(P1M)", "time_grain_sqla:!(P1M)"), "grain", "one text"),
        (mask("G", "!(P1M)", "filters:!((col:__time_grain,op:IN,val:!(P1M)))"), "grain", "filters"),
        (mask("B", "!(due)", "time_grain_sqla:due"), "basis", "time_grain_sqla"),
        (period("2025-10-01 : 2025-10-01"), "period", "whole days"),
        (period("2025-10-01T09:00:00 : now"), "period", "whole days"),
        ('{"id":4}', None, "rison"),
        ("!(" * 500, None, "rison"),
        (mask("C", f"!({'a' * 4100})", ACME), None, "414"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_fault_is_named(masks, name, cause):
    assert cause in read(masks).faults[name]


def test_an_unknown_filter_id_sets_no_variable():
    state = read(mask("X", "!(Acme)", ACME))
    assert (state.values, state.undeclared) == ({}, {"X": "Acme"})


def test_with_no_catalog_a_filter_goes_by_its_column():
    assert read(mask("X", "!(Acme)", ACME), LinkContext(declared=False)).values == {"cust": "Acme"}


def test_with_no_catalog_time_settings_go_by_their_kind():
    bindings, context = {"time_grain": "P1M", "time_column": "due"}, LinkContext(declared=False)
    query = PRODUCT.links.query(bindings, context)
    assert "time_grain_sqla:P1M" in query
    assert read_query(query, context).values == bindings


@pytest.mark.parametrize(
    ("shown", "read_as"),
    [
        ("Last quarter", ["2025-12-31", "2026-03-30"]),
        ("previous calendar year", ["2025-01-01", "2025-12-31"]),
        ("Last fortnight", ["Last fortnight"]),
        ("2025-10-01 : 2026-01-01", ["2025-10-01 : 2026-01-01"]),
    ],
)
def test_a_named_period_in_the_widget_is_read_as_its_days(shown, read_as):
    reading = PRODUCT.page.interpret(Reading(items=(Item(shown),)), VARIABLES[2], CONTEXT)
    assert [item.text for item in reading.items] == read_as


def test_keys_are_held_and_permalinks_short():
    assert read_query("native_filters_key=k").held
    assert PRODUCT.links.is_short(parse_link("/bi/superset/dashboard/p/k/"))
    assert not PRODUCT.links.is_short(parse_link("/superset/dashboard/p/"))


TEXT = st.text(min_size=1, max_size=12)
DAYS = st.lists(st.dates(date(1900, 1, 1), date(2200, 1, 1)).map(str), min_size=2, max_size=2).map(sorted)
NUMBER = st.none() | st.integers(-(10**9), 10**9) | st.floats(-1e9, 1e9)
VALUES = {
    "customer": st.lists(TEXT, max_size=4),
    "region": st.none() | TEXT,
    "period": DAYS | DAYS.map(lambda ends: [None, ends[1]]),
    "amount": st.lists(NUMBER, min_size=2, max_size=2),
    "late": st.booleans(),
    "grain": st.none() | TEXT,
    "basis": st.none() | TEXT,
}


@SEEDED
@given(st.fixed_dictionaries({}, optional=VALUES))
def test_what_is_written_is_read(bindings):
    try:
        state = read_query(PRODUCT.links.query(bindings, CONTEXT))
    except Inexpressible:
        assert "\\n" in json.dumps(bindings)
        return
    assert (state.faults, state.values.keys()) == ({}, bindings.keys())
    for one in VARIABLES:
        assert canonical(state.values.get(one.name), one.kind) == canonical(bindings.get(one.name), one.kind)


KEYS = st.sampled_from(["value", "filters", "time_range", "time_grain_sqla", "col", "op", "val"])
JUNK = st.recursive(
    st.sampled_from(["!n", "!t", "1e999", "-", "''", "IN", "'>='", "4", "cust", "'", "!", "("]),
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"!({','.join(items)})")
        | st.dictionaries(KEYS, inner, max_size=3).map(lambda items: f"({','.join(map(':'.join, items.items()))})")
    ),
)


@SEEDED
@given(st.sampled_from("CRTALGBX"), JUNK, JUNK, st.booleans())
def test_reading_never_raises(key, shown, condition, declared):
    context = LinkContext(variables=VARIABLES, declared=declared)
    for extra in (condition, f"(filters:!({condition}))", f"(filters:!((col:{shown},op:IN,val:{condition})))"):
        assert not read(f"({key}:(filterState:(value:{shown}),extraFormData:{extra}))", context).held
