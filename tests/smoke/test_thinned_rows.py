import random

import pytest

from navcheck.model.observation import Rows


@pytest.mark.parametrize("seed", range(5))
def test_a_column_is_whole_only_if_no_value_of_it_was_lost(seed):
    draw = random.Random(seed)
    cells = [["Acme", number, draw.randrange(1, 5)] for number in range(draw.randrange(4000, 9000))]
    cells[draw.randrange(3500, len(cells))][0] = "Globex"
    rows = Rows(source="query", columns=[["customer"], ["id"], ["units"]], cells=cells).thinned()
    assert len(rows.cells) < 3100 and not rows.complete
    assert list(rows.whole_columns) == [0, 2]
    assert {row[0] for row in rows.cells} == {"Acme", "Globex"}


def test_no_column_is_whole_where_the_page_itself_left_rows_out():
    assert not Rows(source="page", columns=[["a"]], cells=[["Acme"]] * 2500, complete=False).thinned().whole_columns
