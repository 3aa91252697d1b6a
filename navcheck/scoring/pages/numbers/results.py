"""Compares a panel with the result of the `sql` that its catalog entry has."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import Any

from navcheck.model.source import MOST_ROWS, Grain, SourceReply, sql_code
from navcheck.model.values import as_text
from navcheck.scoring.pages.numbers.comparing import Agreement, Discrepancy, Mismatch, Record, compare, is_sorted
from navcheck.scoring.pages.numbers.keys import KeyIndex, Labels, grains_for
from navcheck.scoring.pages.numbers.views import View

_MOST_LAYOUTS = 8
_NARROWING = re.compile(r' (order by .*|limit \d+)$| where ("[^"]*" is not null( and )?)+(?= group by)')
_HAS_MORE = Discrepancy(of_rows='shows a number for which its "sql" has no column', is_undecided=True)
_TOO_LONG = Discrepancy(of_rows=f'shows a row that is not in the first {MOST_ROWS:,} of its "sql"', is_undecided=True)


def narrowings(sql: str) -> set[str]:
    """The clauses by which a query that was worked out keeps only its first rows, or leaves out the blank key."""
    return {found[0].strip() for found in _NARROWING.finditer(sql)}


def without_narrowings(sql: str) -> str:
    return _NARROWING.sub("", sql)


def has_order(sql: str) -> bool:
    """Whether the query itself has `order by`, and not only a window or a subquery within it."""
    code = sql_code(sql)
    while (outer := re.sub(r"\([^()]*\)", " ", code)) != code:
        code = outer
    return re.search(r"\border\s+by\b", code, re.IGNORECASE) is not None


def discrepancy(
    views: Sequence[View], reply: SourceReply, labels: Labels, *, ordered: bool, is_chart: bool
) -> Discrepancy | None:
    """None if some reading of the panel is the result. Otherwise, what is wrong with the nearest one."""
    nearest: tuple[int, Discrepancy] | None = None
    for view in views:
        for keys, found in _agreements(view, reply, labels):
            fault = _fault_in(view, found, reply, ordered=ordered) or (
                _disorder(found, reply, is_chart=is_chart) if ordered else None
            )
            if fault is None and set(view.numbered) <= set(keys):
                return None
            likeness = len(keys) + sum(map(bool, found.fitting.values()))
            nearest = (likeness, fault or _HAS_MORE) if nearest is None or likeness > nearest[0] else nearest
    return nearest[1] if nearest else Discrepancy(of_rows="has no number")


def _agreements(view: View, reply: SourceReply, labels: Labels) -> Iterator[tuple[Sequence[int], Agreement[int]]]:
    """Each way to pair labels with the result's columns: the places of the view's that were paired, and the outcome."""
    columns = list(zip(*reply.rows, strict=True))
    options = [some for place in view.key_places if (some := _columns_for(view, place, columns, labels))]
    for chosen in islice(product(*options), _MOST_LAYOUTS):
        paired, places = [place for place, _, _ in chosen], [column for _, column, _ in chosen]
        numeric = [
            at
            for at, cells in enumerate(columns)
            if at not in places and not any(isinstance(one, str) for one in cells)
        ]
        # A result whose own labels are not on the page cannot vouch for the page's.
        if places or len(numeric) == len(columns) or not view.key_places:
            records = [
                Record(tuple(row[at] for at in places), dict(enumerate(row)) | {-1: number})
                for number, row in enumerate(reply.rows)
            ]
            candidates = dict.fromkeys(view.measured, numeric if columns else [0])
            yield paired, compare(view, [(place, grain) for place, _, grain in chosen], records, candidates, labels)
        else:
            row = ", ".join(view.texts(place)[0] for place in view.key_places)
            at = view.measured[0]
            yield paired, Agreement({at: []}, {(at, 0): Mismatch(row, as_text(view.cells[0][at]), None)})


def _columns_for(
    view: View, place: int, columns: Sequence[Sequence[Any]], labels: Labels
) -> list[tuple[int, int, Grain | None]]:
    """The result's columns that hold most of the labels in a view's column."""
    texts = set(view.texts(place))
    grains: list[Grain | None] = [None, *grains_for(texts)]
    held = {
        (place, at, grain): sum(bool(index.find(text)) for text in texts)
        for at, cells in enumerate(columns)
        for grain in grains
        for index in [KeyIndex(cells, grain, labels)]
    }
    most = max(held.values(), default=0)
    return [key for key, number in held.items() if number == most > 0]


def _fault_in(view: View, found: Agreement[int], reply: SourceReply, *, ordered: bool) -> Discrepancy | None:
    taken = {some[0] for some in found.fitting.values() if some}
    for place in (place for place, some in found.fitting.items() if not some):
        # The result's column that no other has taken is the likeliest to be this one's.
        cells = sorted((at in taken, at, cell) for (where, at), cell in found.mismatches.items() if where == place)
        if cells and all(is_taken for is_taken, _, _ in cells):
            return _HAS_MORE
        if not reply.complete and (not ordered or len(found.shown) < len(view.cells)):
            return _TOO_LONG
        return Discrepancy(
            view.headings[place], cells[0][2] if cells else Mismatch("", as_text(view.cells[0][place]), None)
        )
    if view.complete and not found.has_rest and (found.missing or not reply.complete):
        lost = next((", ".join(map(as_text, one.keys)) for one in found.missing), "")
        in_all = f"{'' if reply.complete else 'over '}{len(reply.rows):,}"
        return Discrepancy(of_rows=f"has {len(found.shown):,} of the source's {in_all} rows", heading=lost)
    return None


def _disorder(found: Agreement[int], reply: SourceReply, *, is_chart: bool) -> Discrepancy | None:
    """Rows that tie may come in any order, so it is enough that some column by which the result is sorted agrees."""
    shown = [one.numbers[-1] for one in found.shown]
    # A chart of bars that lie is drawn from the bottom up.
    for order in [shown, shown[::-1]][: 1 + is_chart]:
        wanted = sorted(order) if not found.missing else list(range(len(order)))
        if order == wanted:
            return None
        for cells in filter(_is_sorted, zip(*reply.rows, strict=True)):
            if [cells[at] for at in order] == [cells[at] for at in wanted]:
                return None
    return Discrepancy(of_rows="has its rows in another order than the source")


def _is_sorted(cells: Sequence[Any]) -> bool:
    return is_sorted(cells, "asc") or is_sorted(cells, "desc")
