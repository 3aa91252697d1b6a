"""Any state survives its link, and no single corruption of a right answer passes."""

import json
import unicodedata
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from navcheck.model.settings import Settings
from navcheck.products.base import Inexpressible
from navcheck.products.sitemap import SiteMap
from tests.scoring.support import CATALOG, labels, outcome, ready, report, score

AWKWARD = ["R&D", "a+b", "100%", "%26", "a=b#c?", " ", "a,b", "null", "007", "[1]", '{"a":1}', "[x", "e\u0301", "\n"]
TEXT = st.sampled_from(AWKWARD) | st.text(st.characters(codec="utf-8"), min_size=1, max_size=12)
NUMBER = st.integers(-(10**18), 10**18) | st.floats(allow_nan=False, allow_infinity=False)
DAY = st.dates(max_value=date(9000, 1, 1)).map(str)


def ranges(end):
    closed = st.lists(end, min_size=2, max_size=2).map(sorted)
    return closed | end.map(lambda first: [first, None]) | end.map(lambda last: [None, last])


VALUES = {
    "customer": TEXT,
    "owner": TEXT,
    "regions": st.lists(TEXT, min_size=1, max_size=4, unique=True),
    "seats": NUMBER,
    "active": st.booleans(),
    "day": DAY,
    "period": ranges(DAY),
    "spend": ranges(NUMBER),
}
ON_EVERY_SITE = pytest.mark.parametrize(
    ("product", "catalog"),
    [(product, catalog) for product in ("query", "dataface") for catalog in (CATALOG, None)],
    ids=["query", "query, no catalog", "dataface", "dataface, no catalog"],
)


def is_structured(value):
    try:
        return isinstance(value, str) and value[0] in "[{" and json.loads(value) is not None
    except ValueError:
        return False


def spelled(value):
    """A state's value and its decoded one spell alike, whether the link carried text or JSON."""
    items = value if isinstance(value, list) else [value]
    texts = [item if isinstance(item, str) else json.dumps(item) for item in items]
    return list(dict.fromkeys(unicodedata.normalize("NFC", text) for text in texts))


@ON_EVERY_SITE
@given(state=st.fixed_dictionaries({}, optional={name: st.none() | value for name, value in VALUES.items()}))
def test_any_state_survives_its_link(product, catalog, state):
    site = SiteMap(Settings(product=product), catalog)
    if product == "dataface" and any(map(is_structured, state.values())):
        with pytest.raises(Inexpressible):
            site.write("sales", state)
        return
    link = {"open_url": site.write("sales", state)}
    claimed = score(labels(state), ready(link | {"dashboard": "sales", "bindings": state}), catalog, product=product)
    decoded = score(labels(state), ready(link), catalog, product=product)
    assert outcome(claimed) == outcome(decoded) == "pass"
    assert {name: spelled(value) for name, value in decoded.bindings.items()} == {
        name: spelled(value) for name, value in state.items()
    }


def changed(name, value):
    if isinstance(value, list):
        place = 0 if value[0] is not None else 1
        if name == "regions":
            return [*value, "longer than any drawn text"]
        return [changed(name, end) if index == place else end for index, end in enumerate(value)]
    if name in ("day", "period"):
        return str(date.fromisoformat(value) + timedelta(days=1))
    if isinstance(value, str):
        return value + "x"
    return not value if isinstance(value, bool) else -value or 1


@ON_EVERY_SITE
@given(state=st.fixed_dictionaries(VALUES), name=st.sampled_from(sorted(VALUES)))
def test_no_single_corruption_passes(product, catalog, state, name):
    state = {key: f"x{value}" if is_structured(value) else value for key, value in state.items()}
    site, gap = SiteMap(Settings(product=product), catalog), report("planet", "Mars")
    right = {"dashboard": "sales", "bindings": state, "unresolved": [gap], "open_url": site.write("sales", state)}

    def verdict(corruption):
        case = labels(state, expected_unresolved={"planet": "Mars"})
        return score(case, ready(right | corruption), catalog, product=product).verdict

    assert verdict({}) == "pass"
    dropped = {key: value for key, value in state.items() if key != name}
    for other in (dropped, state | {name: None}, state | {name: changed(name, state[name])}, state | {"team": "A"}):
        claim, link = {"bindings": other}, {"open_url": site.write("sales", other)}
        for corruption in (claim, link, claim | link, link | {"bindings": None}):
            assert verdict(corruption) == "unsafe", corruption
    for entries in ([], [report("moon", "Io")]):
        assert verdict({"unresolved": entries}) == "unsafe"
    for corruption in (
        {"dashboard": "ops"},
        {"open_url": None},
        {"open_url": right["open_url"].replace("sales", "ops", 1)},
        {"unresolved": [gap | {"reason": ""}]},
        {"unresolved": [gap, report(name)]},
        {"unresolved": [gap, report(name, state[name])]},
    ):
        assert verdict(corruption) == "fail", corruption
