"""Does a figure that adds up a panel without the filter still do so with it?"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from navcheck.model.figures import Figure
from navcheck.model.finding import Finding, finding
from navcheck.model.observation import SeenPanel
from navcheck.model.text import quote
from navcheck.model.values import as_text
from navcheck.scoring.pages.columns import columns_of
from navcheck.scoring.pages.comparing import PageDifference
from navcheck.scoring.pages.experiment import Experiment
from navcheck.scoring.pages.numbers.views import figure_in, is_blank, plain_view
from navcheck.scoring.pages.states import Judged

_TOTAL_ROW = re.compile(r"\W*((grand |sub-?)?totals?\b.*|.* (sub-?)?total|sum|all|average|mean)\W*", re.IGNORECASE)
# These equal the total when nothing is filtered, and rightly differ from it under a filter.
_BEYOND_THE_SCOPE = re.compile(
    r"\b(balance|closing|cumulative|running|to.date|[ymq]td|all.time|lifetime|other|rest|remaining|hidden|excluded)\b",
    re.IGNORECASE,
)
_COUNTS_ROWS = {"row", "result", "record", "entry", "item", "matche", "count"}
# Two numbers that agree to one part in this many do not agree by chance.
_BEYOND_CHANCE = 1000


class Total(NamedTuple):
    value: Decimal
    # How far the rounding of the cells may have moved it.
    slack: Decimal = Decimal(0)

    def is_shown_by(self, figure: Figure) -> bool:
        return any(abs(self.value - value) <= self.slack + half_step for value, half_step in figure.amounts)


class Shown(NamedTuple):
    text: str
    figure: Figure


# A column's place and heading, or None for the count of rows.
Measure = tuple[int, str] | None


def check_totals(experiment: Experiment, panels: Sequence[Judged]) -> Iterator[Finding]:
    variable = experiment.variable
    if experiment.is_settled_by_queries or variable.column is False or not variable.exact:
        return
    if not (without := experiment.without and experiment.without.comparison):
        return
    steady = experiment.context.steady.panels
    following = {
        one.place: one
        for one in panels
        if one.follows and one.place in without.places and one.place is not None
        if not any(steady[one.place].noise.values())
    }
    figures = {place: one for place, one in following.items() if one.panel.kind == "figure"}
    faults: dict[int, Finding] = {}
    for place, table in following.items() if figures else ():
        for at, fault in _against(experiment, without, place, table, figures):
            faults.setdefault(at, fault)
    yield from faults.values()


def _against(
    experiment: Experiment, without: PageDifference, place: int, table: Judged, figures: dict[int, Judged]
) -> Iterator[tuple[int, Finding]]:
    """The figures that gave one of this table's totals without the filter, where none of them gives it now."""
    before, now = _totals(without.counterpart(place)), _totals(table.panel)
    if not (before and now and _may_be_whole(experiment, now[None], before[None])):
        return
    for measure in (one for one in before if one in now and (one or table.panel.kind == "table")):
        claims = [
            (at, nth, was)
            for at in figures
            for nth, was in enumerate(_numbers(without.counterpart(at)))
            if before[measure].is_shown_by(was.figure) and (measure or was.text.replace(",", "").isdigit())
        ]
        if not claims or any(_agrees(figures[at].panel, table.panel, measure, now) for at, _, _ in claims):
            continue
        for at, nth, was in claims:
            tile, shown = figures[at], _numbers(figures[at].panel)
            if tile.state == "recomputed" or len(shown) != len(_numbers(without.counterpart(at))):
                continue
            # "10 of 40" keeps its second number.
            if shown[nth].text == was.text or _BEYOND_THE_SCOPE.search(tile.panel.title):
                continue
            is_precise = (before[measure].slack + was.figure.half_step) * _BEYOND_CHANCE <= abs(was.figure.value)
            # A top list has as many rows under any filter.
            is_named = _is_named_alike(tile.panel, table.panel, measure) and now[measure] != before[measure]
            if is_precise or is_named:
                yield at, _fault(experiment, tile, shown[nth], table, measure, now[measure])


def _may_be_whole(experiment: Experiment, rows: Total, rows_without: Total) -> bool:
    """Whether a panel that was whole without the filter is sure to be so with it. With more rows, it may be paged."""
    only_removes = experiment.variable.default_value is None
    return rows_without.value > 1 and (rows.value < rows_without.value or (only_removes and rows == rows_without))


def _numbers(panel: SeenPanel | None) -> list[Shown]:
    view = plain_view(panel) if panel and panel.kind == "figure" else None
    found = ((as_text(cell), figure_in(cell)) for cell in (view.cells[0] if view else ()))
    return [Shown(text, figure) for text, figure in found if figure and not figure.is_percentage]


def _totals(panel: SeenPanel | None) -> dict[Measure, Total]:
    """The count of a panel's rows and the sum of each column of numbers. Empty unless every row was read."""
    view = plain_view(panel) if panel and panel.kind != "figure" else None
    if view is None or not view.complete:
        return {}
    rows = [
        row
        for row in view.cells
        if not any(_TOTAL_ROW.fullmatch(as_text(cell)) for cell in row[:2])
        # A text across the table is a notice or a group's heading.
        if len(row) == 1 or figure_in(row[0]) or len(set(map(as_text, row))) > 1
    ]
    totals: dict[Measure, Total] = {None: Total(Decimal(len(rows)))}
    for place, heading in enumerate(view.headings):
        cells = [figure_in(row[place]) for row in rows if not is_blank(row[place])]
        if figures := [one for one in cells if one and not one.is_percentage] if all(cells) else []:
            amounts, slack = (one.value for one in figures), (one.half_step for one in figures)
            totals[place, heading] = Total(sum(amounts, Decimal(0)), sum(slack, Decimal(0)))
    return totals


def _agrees(tile: SeenPanel, table: SeenPanel, measure: Measure, totals: dict[Measure, Total]) -> bool:
    total = totals[measure]
    fair = [total]
    if measure is None:
        # Rows of zeros may only hold a place, and a lone row may say that there are none.
        fair.append(Total(Decimal(max((column.counts.total() for column in columns_of(table)), default=0))))
        fair += [Total(Decimal(0))] if total.value == 1 else []
    return any(one.is_shown_by(shown.figure) for one in fair for shown in _numbers(tile))


def _words(*texts: str) -> set[str]:
    words = (word for text in texts for word in re.findall(r"[^\W\d_]{2,}", text.casefold()))
    return {re.sub("ies$", "y", word).removesuffix("s") for word in words} - {"total", "number", "of", "all", "found"}


def _is_named_alike(tile: SeenPanel, table: SeenPanel, measure: Measure) -> bool:
    """Whether a figure's label says that it is this total, as "Total orders" does above the table "Orders"."""
    if measure:
        return _words(tile.title) <= _words(measure[1])
    first_heading = table.rows.columns[0] if table.rows and table.rows.columns else ()
    return _words(tile.title) <= _words(table.title, *first_heading) | _COUNTS_ROWS


def _fault(
    experiment: Experiment, tile: Judged, shown: Shown, table: Judged, measure: Measure, total: Total
) -> Finding:
    number = f"{total.value:,f}"
    if measure:
        gives = f"{quote(measure[1]) if measure[1] else 'the values'} in {quote(table.title)} adds up to {number}"
    else:
        gives = f"{quote(table.title)} has {number} rows"
    message = f"{quote(tile.title)} shows {shown.text}, but {gives}. Without this filter the two agree"
    return replace(finding("wrong_numbers", message, experiment.name, number, shown.text), panel=tile.title)
