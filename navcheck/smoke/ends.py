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

_FAR = timedelta(days=5 * 365)


@dataclass(frozen=True)
class EndTrial:
    """A page that ignores this end shows the case's data for `moved_in`.

    So does one with a row a month, or with only its first rows. But those show nothing at a far point, while this
    one shows there what it does from there to this end, and something else at the opposite far point.
    """

    end: str
    moved_in: list[str]
    far_point: list[str]
    from_far_point: list[str]
    opposite_point: list[str]


def end_trials(variable: Variable, value: Any, controls: Sequence[Reading]) -> Iterator[EndTrial]:
    own = canonical(value, variable.kind)
    if not isinstance(own, tuple) or None in own or own[0] >= own[1]:
        return
    first, last = own
    with suppress(OverflowError):
        before, after = _far_ends(first, last, controls)
        for name, pairs in {
            "start": ((last, last), (after, after), (first, after), (before, before)),
            "end": ((first, first), (before, before), (before, last), (after, after)),
        }.items():
            yield EndTrial(name, *([as_text(end) for end in pair] for pair in pairs))


def _far_ends(first: Any, last: Any, controls: Sequence[Reading]) -> tuple[Any, Any]:
    if isinstance(first, date):
        return first - _FAR, last + _FAR
    # A slider takes nothing past its bounds.
    bounds = [Decimal(item.text) for reading in controls for item in reading.options if item.text.isdecimal()]
    if bounds:
        return min(first, *bounds), max(last, *bounds)
    reach = 10 * max(abs(first), abs(last))
    return first - reach, last + reach
