"""The ranges that show whether a page applies both ends of a range."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from navcheck.model.catalog import Variable
from navcheck.model.observation import Reading
from navcheck.model.values import as_text, canonical

FAR = timedelta(days=5 * 365)
_NEAR = timedelta(days=1), timedelta(days=31)

Range = list[str]


@dataclass(frozen=True)
class EndTrial:
    """The ranges that test one end. Take the start of 1 to 31 March 2025:

    `moved` is 31 March alone. If that shows other data than the link, the start is applied.
    If not, the start may be ignored, or the page may have one row a month. So `far_point`, a day in 2030, is compared
    with `from_far_point`, 1 March 2025 to that day: a page that ignores the start shows the same for both.
    It must also show something else for `opposite_point`, a day in 2020, or it shows the same for any range.
    """

    end: str
    moved: Range
    far_point: Range
    from_far_point: Range
    opposite_point: Range
    # For a control that refuses far ranges. The two ranges of a pair differ in this end alone.
    other_pairs: list[tuple[Range, Range]]


def end_trials(variable: Variable, value: Any, controls: Sequence[Reading]) -> Iterator[EndTrial]:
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
    """`points` and `far` start on this end's side. `outwards` are steps away from the range, smallest first."""
    (end, middle, other), (far_out, far_in) = points, far
    own = _range(end, other)
    pairs = [(own, _range(place, other)) for place in (middle, *(end + step for step in outwards), far_out)]
    # Rows may all lie on the other end itself, so this one is also moved past it.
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
    if isinstance(first, date):
        return first - FAR, last + FAR
    # A slider takes nothing past its bounds.
    bounds = [Decimal(item.text) for reading in controls for item in reading.options if item.text.isdecimal()]
    if bounds:
        return min(first, *bounds), max(last, *bounds)
    reach = 10 * max(abs(first), abs(last))
    return first - reach, last + reach
