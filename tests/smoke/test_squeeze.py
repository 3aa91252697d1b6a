from hypothesis import given
from hypothesis import strategies as st

from navcheck.model.observation import Sketch
from navcheck.scoring.pages.data import Echo
from navcheck.scoring.pages.squeeze import is_one_drawing

ECHOES = Echo(["Acme"]), Echo(["Globex"])
heights = st.lists(st.integers(0, 300), min_size=3, max_size=30)
narrower = st.integers(350, 599)


def line(ys, width, name, name_at=700):
    """Rounded to whole pixels, as libraries do."""
    return Sketch([(round(at * width / (len(ys) - 1)), y) for at, y in enumerate(ys)], [(name, name_at)])


@given(heights, narrower)
def test_a_plot_that_its_legend_squeezed_is_the_same_drawing(ys, width):
    assert is_one_drawing(line(ys, 600, "Acme"), line(ys, width, "Globex"), ECHOES)


@given(heights, narrower, st.integers(2, 50))
def test_one_mark_at_another_height_makes_another_drawing(ys, width, rise):
    # The fixed ends rule out a plot that shrank both ways.
    own, other = [0, *ys, 300], [0, ys[0] + rise, *ys[1:], 300]
    assert not is_one_drawing(line(own, 600, "Acme"), line(other, width, "Globex"), ECHOES)


@given(heights, narrower, st.sampled_from([("Acme", "Globex", 100), ("Acme", "Globex", -50), ("Sales", "Sales", 700)]))
def test_a_plot_that_no_name_pushed_is_another_drawing(ys, width, words):
    own, other, place = words
    assert not is_one_drawing(line(ys, 600, own, place), line(ys, width, other, place), ECHOES)
