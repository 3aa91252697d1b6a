"""A panel's contents as rows of keys and figures, in each way that they can be read."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

from navcheck.model.figures import Figure, read_figure
from navcheck.model.observation import FIRST_ROWS, SeenPanel
from navcheck.model.values import as_text
from navcheck.scoring.pages.data import without_dates_and_ids
from navcheck.scoring.pages.shown import tidy

_NO_NUMBER = re.compile(r"\W*|n/?a|null|nan|none", re.IGNORECASE)
_NOTICE = re.compile(r"no (data|results?|rows|value)\b\D*", re.IGNORECASE)
_MOST_SERIES = 8
_AMOUNT = re.compile(
    r"(?<![\w.,])\(?[-+−]?[$€£¥₹]?[-−]?\d(?:[\d,.'’\xa0\u202f]*\d)?"
    r"(?: ?(?:%|[kmb]\b|bn\b|[mb]illion\b|mio\b))?\)?(?!\w)"
)


@dataclass(frozen=True)
class View:
    # Which reading this is, so that the same one can be taken of the panel on another page.
    reading: str
    headings: Sequence[str]
    cells: Sequence[Sequence[Any]]
    # The places of the columns that hold numbers to check. The others say what each row is about.
    measured: Sequence[int]
    # False if the panel may have more rows than were read.
    complete: bool = True

    @cached_property
    def key_places(self) -> list[int]:
        return [place for place in range(len(self.headings)) if place not in self.measured]

    @cached_property
    def numbered(self) -> list[int]:
        """The columns of labels that hold numbers, as ids do and "$120 (5%)" does. None may go unchecked."""
        return [place for place in self.key_places if any(map(_starts_with_an_amount, self.texts(place)))]

    def texts(self, place: int) -> list[str]:
        return self._texts[place]

    @cached_property
    def _texts(self) -> list[list[str]]:
        return [[tidy(as_text(row[place])) for row in self.cells] for place in range(len(self.headings))]

    @cached_property
    def figures(self) -> dict[int, list[Figure | None]]:
        return {place: [figure_in(row[place]) for row in self.cells] for place in self.measured}

    def digits(self, *places: int) -> int:
        """The significant digits in some columns, or in all. 100% has none, since any whole gives it."""
        figures = (one for place in places or self.measured for one in self.figures[place] if one)
        return sum(one.significant_digits for one in figures if not (one.is_percentage and one.value == 100))


def figure_in(cell: Any) -> Figure | None:
    return None if isinstance(cell, bool) else _figure_in_text(as_text(cell))


# Each misreading that is tried reads the same cells again.
@lru_cache(maxsize=8192)
def _figure_in_text(text: str) -> Figure | None:
    figure = read_figure(text.lstrip("▲▼↑↓~≈ "))
    # Few pages show three decimals after a comma, and 1,234 must not pass for 1.234.
    return replace(figure, amounts=figure.amounts[:1]) if figure and "," in text else figure


def _amounts_in(text: str) -> list[str]:
    found = (one if one.count("(") == one.count(")") else one.strip("()") for one in _AMOUNT.findall(text))
    return [one.strip("()") if "%" in one else one for one in found if figure_in(one)]


def _starts_with_an_amount(text: str) -> bool:
    return bool(figure_in(text) or (re.match(r"\W*\d", text) and _amounts_in(without_dates_and_ids(text))))


def is_blank(cell: Any) -> bool:
    return _NO_NUMBER.fullmatch(as_text(cell).strip()) is not None


def _holds_numbers(cells: Sequence[Any]) -> bool:
    filled = [cell for cell in cells if not is_blank(cell)]
    return bool(filled) and all(map(figure_in, filled))


def _of_figure(panel: SeenPanel) -> View | None:
    """A tile as one row, with a column for each of its numbers. It has no row if it says that there is nothing."""
    texts = [datum.content for datum in panel.data if datum.kind in ("text", "list", "cell")]
    if texts and all(is_blank(text) or _NOTICE.fullmatch(text) for text in texts):
        return View("plain", [], [], [])
    cells = []
    for text in texts:
        without_title = text.replace(panel.title, " ") if panel.title and panel.title != text else text
        cells += [text] if figure_in(text) else _amounts_in(without_dates_and_ids(without_title))
    return View("plain", [""] * len(cells), [cells], range(len(cells))) if cells else None


def _of_rows(panel: SeenPanel) -> View | None:
    if panel.rows is None:
        return None
    headings = [names[0] if names else "" for names in panel.rows.columns]
    cells = [[*row, *[None] * (len(headings) - len(row))] for row in panel.rows.cells[:FIRST_ROWS]]
    # A lone cell across the table is a notice, such as "No rows".
    if len(headings) > 1 and len(cells) == 1 and all(map(is_blank, cells[0][1:])) and not figure_in(cells[0][0]):
        cells = []
    ranks = [str(rank) for rank in range(1, len(cells) + 1)], [str(rank) for rank in range(len(cells))]
    is_ranked = (
        len(headings) > 2 and _is_rank_heading(headings[0]) and [as_text(row[0]).rstrip(".") for row in cells] in ranks
    )
    headings, cells = headings[is_ranked:], [row[is_ranked:] for row in cells]
    measured = [place for place in range(len(headings)) if _holds_numbers([row[place] for row in cells])]
    return View("plain", headings, cells, measured, panel.rows.complete and len(panel.rows.cells) <= FIRST_ROWS)


def _is_rank_heading(heading: str) -> bool:
    return re.fullmatch(r"\W*(rank|no|nr|index|row|position)?\W*", heading, re.IGNORECASE) is not None


def plain_view(panel: SeenPanel) -> View | None:
    """The panel as it is laid out. None for a drawing, and for a figure with no number that can be read."""
    return _of_figure(panel) if panel.kind == "figure" else _of_rows(panel)


def views_of(panel: SeenPanel) -> Iterator[View]:
    """Each reading of a panel that has numbers, the likeliest first."""
    view = plain_view(panel)
    if view is None or not view.measured:
        return
    yield view
    if panel.kind == "figure":
        return
    first = view.measured[0]
    is_whole = all(re.fullmatch(r"\W?\d+%?|Total|", text) for text in view.texts(first))
    if len(view.measured) > 1 and is_whole:
        # An id, a year or a rate.
        yield replace(view, reading="first number is a key", measured=view.measured[1:])
        if first == 0 and _is_rank_heading(view.headings[0]) and all(view.headings[1:]):
            # A data frame's index, which keeps the numbers that its rows had before a filter.
            cells, measured = [row[1:] for row in view.cells], [place - 1 for place in view.measured[1:]]
            yield View("first number is an index", view.headings[1:], cells, measured, view.complete)
    if len(view.measured) == 1:
        yield from filter(None, (_with_a_column_for_each(view, place) for place in view.key_places))
    if all(view.headings[place] for place in view.measured):
        yield _with_headings_as_keys(view)


def _with_a_column_for_each(view: View, series: int) -> View | None:
    """Where a column names the measure, as a chart's series "Revenue" and "Cost" do."""
    names, others = list(dict.fromkeys(view.texts(series))), [place for place in view.key_places if place != series]
    if not 1 < len(names) <= _MOST_SERIES:
        return None
    rows: dict[tuple[str, ...], dict[str, Any]] = {}
    for row, name in zip(view.cells, view.texts(series), strict=True):
        by_name = rows.setdefault(tuple(as_text(row[place]) for place in others), {})
        if name in by_name:
            return None
        by_name[name] = row[view.measured[0]]
    cells = [[*keys, *map(by_name.get, names)] for keys, by_name in rows.items()]
    headings = [*(view.headings[place] for place in others), *names]
    return View(f"series in column {series}", headings, cells, range(len(others), len(headings)), view.complete)


def _with_headings_as_keys(view: View) -> View:
    """A pivot table, whose headings are the values of a column."""
    keys = view.key_places
    cells = [
        [*(row[key] for key in keys), view.headings[place], row[place]] for row in view.cells for place in view.measured
    ]
    headings = [*(view.headings[key] for key in keys), "", ""]
    return View("headings are keys", headings, cells, [len(keys) + 1], view.complete)
