from datetime import date
from decimal import Decimal
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from navcheck.model.catalog import Variable
from navcheck.model.values import as_text, canonical
from navcheck.scoring.pages.relations import both_ends, far_ends


def ranges(kind, ends):
    wide = st.lists(ends, min_size=2, max_size=2).map(sorted)
    return st.tuples(st.just(kind), wide | ends.map(lambda end: [end, end]))


@given(
    ranges("daterange", st.dates(date(1900, 1, 1), date(2100, 1, 1)))
    | ranges("numberrange", st.decimals(Decimal(-3), Decimal(3), places=2))
)
def test_a_pair_that_may_clear_an_end_differs_in_that_end_alone(drawn):
    variable, own = Variable(name="range", type=drawn[0]), list(map(as_text, drawn[1]))
    rules = both_ends(variable, own, ())
    assert len(rules) == 2
    for at, rule in enumerate(rules):
        first, far, *more = (step.relations[-1] for step in rule if step.outcome is None)
        for relation in (first, *more):
            one, other = (canonical(ends, variable.kind) for ends in (relation.base, *relation.others))
            assert one[at] != other[at], relation
            assert one[1 - at] == other[1 - at], relation
        assert far.base[1 - at] == far.others[0][1 - at]


def test_a_sliders_negative_and_fractional_bounds_are_its_far_points():
    slider = SimpleNamespace(options=[SimpleNamespace(text=text) for text in ("-50", "9.5", "All")])
    assert far_ends(Decimal(2), Decimal(5), [slider]) == (-50, Decimal("9.5"))
