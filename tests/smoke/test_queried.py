"""The check behind `PageReader.queried`, for a product that knows what its charts asked for but not which chart did."""

import pytest

from navcheck.model.catalog import Variable
from navcheck.scoring.pages.checks.queried import fault_in


@pytest.mark.parametrize(
    ("asked", "code"),
    [(["Acme", None], None), ([None], "data_mismatch"), (["Acme", "Wayne"], "data_mismatch"), ([], "no_effect")],
)
def test_some_chart_must_ask_for_the_value_and_none_for_another(asked, code):
    fault = fault_in(asked, Variable(name="customer"), "Acme")
    assert (fault and fault.code) == code
