"""Builds the contrast ranges that test whether a page applies both the start and the end of a range filter."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from navcheck.model.catalog import Variable
from navcheck.model.observation import Reading
from navcheck.model.values import Kind, as_text, canonical

FAR = timedelta(days=5 * 365)
_NEAR = timedelta(days=1), timedelta(days=31)

Range = list[str]


@dataclass(frozen=True)
class EndTrial:
    """The ranges to open to test one end of a range. The example is the start of 1 to 31 March 2025.

    `moved` is the range with its start moved up to its end: 31 March alone. If that page shows different data from the
    link's, the start is applied.

    If the data is the same, either the start is ignored or all the rows fall on 31 March, as monthly rows might. To
    tell which, a day in 2030 (`far_point`) is compared with 1 March 2025 to that day (`from_far_point`). A page that
    ignores the start shows the same data for both.

    So does a page that shows the same data for every range. To rule that out, a day in 2020 (`opposite_point`) must
    differ from the day in 2030 before the start is reported as ignored.
    """

    end: str
    moved: Range
    far_point: Range
    from_far_point: Range
    opposite_point: Range
    # More pairs to compare, for a control that rejects far ranges. The two ranges of a pair differ only in this end, so
    # any difference in their data shows that it is applied.
    other_pairs: list[tuple[Range, Range]]


def end_trials(variable: Variable, value: Any, controls: Sequence[Reading]) -> Iterator[EndTrial]:
    """Yield the trial for a range's start, then for its end. Yields nothing for an open or reversed range."""
    own = canonical(value, variable.kind)
    if not isinstance(own, tuple) or None in own or own[0] > own[1]:
        return
    first, last = own
    with suppress(OverflowError):
        before, after = _far_ends(first, last, controls)
        steps = _NEAR if isinstance(first, date) else sorted({Decimal(1), last - first} - {0})
        middle = first + (last - first) // 2
        yield _trial("start", (first, middle, last), (before, after), [-step for step in steps])
        yield _trial("end", (last, middle, first), (after, before), steps)


def _trial(name: str, points: tuple[Any, Any, Any], far: tuple[Any, Any], outwards: Sequence[Any]) -> EndTrial:
    """Build the trial for one end of a range.

    `points` is (this end, the middle, the other end). `far` is (a far point beyond this end, one beyond the other end).
    `outwards` are the steps that move this end away from the range, smallest first: -1 and -31 days for the start of a
    date range.
    """
    (end, middle, other), (far_out, far_in) = points, far
    own = _range(end, other)
    pairs = [(own, _range(place, other)) for place in (middle, *(end + step for step in outwards), far_out)]
    # If every row lies exactly on the other end, no pair above differs, because each range includes that end. So also
    # move this end past it: to test the start of 1 to 31 March, compare 1 March to 1 April with 1 April alone.
    for begin in (other - step for step in outwards):
        pairs += [(_range(begin, end), _range(begin, stop)) for stop in (begin, begin + outwards[0])]
    return EndTrial(
        name,
        moved=_range(other, other if other != end else end + outwards[0]),
        far_point=_range(far_in, far_in),
        from_far_point=_range(far_in, end),
        opposite_point=_range(far_out, far_out),
        other_pairs=[pair for pair in pairs if pair[0] != pair[1]],
    )


def _range(*ends: Any) -> Range:
    return [as_text(end) for end in sorted(ends)]


def _far_ends(first: Any, last: Any, controls: Sequence[Reading]) -> tuple[Any, Any]:
    """A point far below the range and one far above it. For dates, each is five years away."""
    if isinstance(first, date):
        return first - FAR, last + FAR
    # A slider accepts no value outside its bounds, so go no farther than those.
    offered = (canonical(item.text, Kind("number")) for reading in controls for item in reading.options)
    bounds = [number for number in offered if isinstance(number, Decimal)]
    if bounds:
        return min(first, *bounds), max(last, *bounds)
    reach = 10 * max(abs(first), abs(last))
    return first - reach, last + reach
