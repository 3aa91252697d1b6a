"""The page judge, on observations written by hand: no browser."""

import pytest

from navcheck.model.catalog import Variable
from navcheck.model.observation import Datum, Item, Observation, Reading, Request
from navcheck.model.smoke import SubsetLine
from navcheck.scoring.pages.checks.pins import broken_pins
from navcheck.scoring.pages.checks.shown_scope import check_shown
from navcheck.scoring.pages.data import Echo, Loads

CUSTOMER = {"options": ["Acme", "Acme Labs", "Globex", {"value": "A4", "label": "AT&T"}]}
RIGHT, WRONG, UNREADABLE = None, "wrong_scope_shown", "control_unreadable"


def control(*items, **fields):
    return Reading(items=tuple(Item(*item) if isinstance(item, tuple) else Item(item) for item in items), **fields)


@pytest.mark.parametrize(
    ("declared", "value", "controls", "code"),
    [
        (CUSTOMER, "Acme", [control("Acme")], RIGHT),
        (CUSTOMER, "Acme", [control("Acme Labs")], WRONG),
        (CUSTOMER, "Acme", [control(("Globex", "Acme"))], WRONG),
        (CUSTOMER, "A4", [control("AT&T")], RIGHT),
        (CUSTOMER, "Acme", [control()], WRONG),
        (CUSTOMER, "Acme", [control("", beside="Acme x")], UNREADABLE),
        (CUSTOMER, "Acme", [control("Acme"), control("Globex")], UNREADABLE),
        (CUSTOMER, "Acme Labs", [control("Acme L…")], UNREADABLE),
        (CUSTOMER, "Acme", [control("Acme 12 orders")], UNREADABLE),
        (CUSTOMER, "Acme", [control(("Hooli", "Hooli"))], WRONG),
        (CUSTOMER, "Acme", [control("Hooli", options=(Item("Hooli"),))], WRONG),
        (CUSTOMER, "Acme", [control("All")], WRONG),
        (CUSTOMER, "Acme", [control("Please select")], WRONG),
        (CUSTOMER | {"multi": True}, ["Acme", "Globex"], [control("AcmeGlobex 2 selected")], UNREADABLE),
        (CUSTOMER | {"multi": True}, ["Acme", "Globex"], [control("Acme, AT&T")], WRONG),
        (CUSTOMER | {"multi": True}, ["Acme"], [control("Globex", "Clear all")], WRONG),
        (CUSTOMER, "Acme", [], "scope_not_visible"),
        (CUSTOMER | {"visible": False}, "Acme", [], RIGHT),
        (CUSTOMER, None, [control(("All", ""))], RIGHT),
        (CUSTOMER, None, [control("Acme")], WRONG),
        ({}, "007", [control("7")], WRONG),
        ({"multi": True}, ["EU", "US"], [control("US", "EU")], RIGHT),
        ({"multi": True}, ["EU", "US"], [control("EU, US")], RIGHT),
        ({"multi": True}, ["EU", "US"], [control("EU")], WRONG),
        ({"multi": True}, ["EU"], [control("EU", "US")], WRONG),
        ({"multi": True}, ["EU", "US", "JP"], [control("EU", complete=False)], UNREADABLE),
        ({"multi": True}, ["EU"], [control("EU", complete=False)], WRONG),
        ({"type": "number"}, 5000, [control("$5,000")], RIGHT),
        ({"type": "number"}, 5, [control("-5")], WRONG),
        ({"type": "boolean"}, True, [control("false")], WRONG),
        ({"type": "date"}, "2025-11-15", [control("15 Nov 2025")], RIGHT),
        ({"type": "date"}, "2025-02-01", [control("01/02/2025")], UNREADABLE),
        ({"type": "daterange"}, ["2025-10-01", "2025-12-31"], [control("1 Oct – 31 Dec 2025")], RIGHT),
        ({"type": "daterange"}, ["2025-10-01", "2025-12-31"], [control("1 Oct – 30 Dec 2025")], WRONG),
        ({"type": "numberrange"}, [10, None], [control("10", "")], RIGHT),
        ({"type": "numberrange"}, [10, 50], [control("50", "10")], WRONG),
    ],
)
def test_a_control_is_compared_whole_and_by_type(declared, value, controls, code):
    _, fault = check_shown(Observation(url="", controls={"v": controls}), Variable(name="v", **declared), value)
    assert (fault and fault.code) == code


def page(*texts, cells=()):
    return [Datum("text", text) for text in texts] + [Datum("cell", cell, 1) for cell in cells]


@pytest.mark.parametrize(
    ("first", "second", "contrast", "level"),
    [
        (page("Total 412"), page("Total 412"), page("Total 977"), "differs"),
        (page("Total 412", "Over 50"), page("Total 412", "Over 50"), page("Total 412", "Over $1,000"), "same"),
        (page("412 at 14:39"), page("412 at 14:39"), page("412 at 14:40"), "same"),
        (page("412 in 35 ms"), page("412 in 35 ms"), page("412 in 80 ms"), "same"),
        (page("412", "visit 7"), page("412", "visit 9"), page("412", "visit 8"), "same"),
        (page("412", "visit 7"), page("412", "visit 9"), page("977", "visit 8"), "differs"),
        (page("412", "a1f3"), page("412", "9c2e"), page("412", "7731"), "same"),
        (page("412", "Over 50"), page("412", "Over 50"), page("412", "Over 1.0k"), "same"),
        (page("412", "Over 50"), page("412", "Over 50"), page("412", "Over 1.1k"), "differs"),
        (page("412 on 20251105"), page("412 on 20251105"), page("412 on 20251104"), "same"),
        (page("412, 10/01 – 12/31"), page("412, 10/01 – 12/31"), page("412, 07/01 – 09/30"), "same"),
        (page("Total $20251105"), page("Total $20251105"), page("Total $20251104"), "differs"),
        (page("412", "Good news"), page("412", "Good news"), page("412", "Bad news"), "same"),
        (page(cells=["a 1", "b 2"]), page(cells=["a 1", "b 2"]), page(cells=["b 2", "a 1"]), "same"),
        (page(cells=["a 1"]), page(cells=["a 1"]), page(cells=["a 1", "b 2"]), "differs"),
    ],
)
def test_only_data_counts_as_a_difference(first, second, contrast, level):
    assert Loads(first, second).against(Loads(contrast), Echo(["50"]), Echo(["1000"])).level == level


@pytest.mark.parametrize(
    ("pins", "holds"),
    [
        ({"shows": ["$412,000"], "hides": ["Globex"], "requests": ["customer=R&D"]}, True),
        ({"shows": ["$412"]}, False),
        ({"hides": ["Acme"]}, False),
        ({"requests": ["customer=Globex"]}, False),
    ],
)
def test_pins_hold_whole_words_and_numbers(pins, holds):
    seen = Observation(url="", text="Acme\n$412,000", requests=[Request("/api?customer=R%26D")])
    assert (list(broken_pins(seen, SubsetLine(id="a", **pins))) == []) is holds
