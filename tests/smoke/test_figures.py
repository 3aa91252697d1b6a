from decimal import ROUND_HALF_UP, Decimal

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from navcheck.model.figures import read_figure


@pytest.mark.parametrize(
    ("text", "values", "half_step", "digits"),
    [
        ("$1.2M", "1200000", "50000", 2),
        ("1.2 million", "1200000", "50000", 2),
        ("1.5 Mio.", "1500000", "50000", 2),
        ("1,5 Mio. €", "1500000", "50000", 2),
        ("$2.10T", "2.1e12", "5e9", 3),
        ("12t", "12", "0.5", 2),
        ("12k", "12000", "500", 2),
        ("35.5%", "35.5", "0.05", 3),
        ("100%", "100", "0.5", 1),
        ("(1,200)", "-1200 -1.2", "0.5", 2),
        ("$(12.50)", "-12.5", "0.005", 4),
        ("1.234,50 €", "1234.5", "0.005", 6),
        ("1\u202f234,5", "1234.5", "0.05", 5),
        ("CHF 1'234", "1234", "0.5", 4),
        ("1,23,456", "123456", "0.5", 6),
        ("−5", "-5", "0.5", 1),
        ("-$5", "-5", "0.5", 1),
        ("1.234", "1.234 1234", "0.0005", 4),
        ("0,025", "0.025", "0.0005", 2),
        ("1.5e3", "1500", "50", 2),
        ("50 seats", "50", "0.5", 1),
    ],
)
def test_a_figure_has_its_values_and_precision(text, values, half_step, digits):
    figure = read_figure(text)
    assert figure.values == tuple(map(Decimal, values.split()))
    assert (figure.half_step, figure.significant_digits) == (Decimal(half_step), digits)
    assert figure.is_percentage == text.endswith("%")


def test_dates_ids_and_ranges_are_no_figures():
    dates = "2025-03-01", "1.3.2025", "03/2025", "15 Nov", "Nov 15", "Q1 2025", "12:30", "5 pm", "1st"
    others = "A123", "12AB", "INV-7", "#12", "10-20", "10 – 20", "1 to 5", "50+", "> 5", "5 or more", "", "-", "1 2"
    assert [text for text in (*dates, *others) if read_figure(text)] == []


def test_a_known_number_may_have_any_symbol_or_unit():
    texts = "≥ 30", "30+", "30days", "30 active seats"
    assert {read_figure(text, is_known_number=True).value for text in texts} == {30}


def test_a_percentage_fits_its_share_and_each_reading_has_its_own_precision():
    numbers = 0.3551, 35.46, 0.356, 1234.4, 1.2344, 1.3, float("nan")
    assert list(filter(read_figure("35.5%").fits, numbers)) == [0.3551, 35.46]
    assert list(filter(read_figure("1.234").fits, numbers)) == [1234.4, 1.2344]


@seed(21)
@given(
    st.decimals(-(10**10), 10**10, places=4),
    st.integers(0, 3),
    st.sampled_from([",.", ".,", " ,", "'."]),
    st.sampled_from([("{}", 0), ("${}", 0), ("{} €", 0), ("{}k", 3), ("${}M", 6), ("{} Mio.", 6), ("{} billion", 9)]),
    st.sampled_from(["-{}", "−{}", "({})"]),
)
def test_a_number_fits_as_it_is_shown_and_its_neighbours_do_not(number, places, marks, form, negative):
    step = Decimal(1).scaleb(form[1] - places)
    rounded = abs(number).scaleb(-form[1]).quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)
    text = form[0].format(f"{rounded:,f}".translate(str.maketrans(",.", marks)))
    figure = read_figure(negative.format(text) if number < 0 else text)
    shown = rounded.scaleb(form[1]).copy_sign(number)
    assert (shown, step / 2) in figure.amounts
    assert figure.fits(number)
    assert not figure.fits(shown + step) and not figure.fits(shown - step)


@seed(21)
@given(st.text("0123456789,.' -+()$%ekM٣²", max_size=10), st.booleans())
def test_any_text_is_no_figure_or_fits_its_own_values(text, is_known_number):
    figure = read_figure(text, is_known_number=is_known_number)
    assert figure is None or all(map(figure.fits, figure.values))
