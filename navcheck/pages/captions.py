"""Changes that may only describe the filter: "4/50" under its box, "Week 45" in a heading, a slider's drawn thumb."""

import re
from dataclasses import replace

from navcheck.model.observation import Datum, Observation
from navcheck.pages.data import without_dates_and_ids

# Money, a share, or more than three digits' worth. A filter's length, place or span is none of these.
_FIGURE = re.compile(r"[$€£¥₹] ?\d|\d ?[$€£¥₹%]|\d[,.'’]\d|\d{4}|\d(?:k|m|b|bn)\b")
_DESCRIBES = re.compile(
    r"\d ?(?:/|of|out of) ?\d|[=‹›«»←→]"
    r"|\b(?:char|character|letter|day|night|week|wk|month|quarter|page|step|option|filter|value)s?\b"
    r"|\b(?:selected|chosen|hidden|excluded|applied|left|remaining|previous|prev|next)\b"
)
_LEAST_BODY = 6


def without_captions(page: Observation) -> Observation:
    return replace(page, data=[datum for datum in page.data if not _may_be_a_caption(datum, page)])


def has_a_body(page: Observation) -> bool:
    """Whether there is enough other data that a working filter would hardly leave it all alone."""
    figures = (
        datum.kind == "shape" or (datum.kind != "hint" and any(map(str.isdigit, datum.content)))
        for datum in without_captions(page).data
    )
    return sum(figures) >= _LEAST_BODY


def _may_be_a_caption(datum: Datum, page: Observation) -> bool:
    if datum.kind == "shape":
        return datum.region in page.low_charts
    if datum.kind == "hint" or not _DESCRIBES.search(datum.content.casefold()):
        return False
    return not _FIGURE.search(without_dates_and_ids(datum.content))
