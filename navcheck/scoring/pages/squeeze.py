"""Detects two charts that are the same drawing, squeezed to different widths by a legend or label.

A server-rendered chart is laid out before it reaches the browser, so a wordless load cannot undo the squeeze.
"""

from collections.abc import Callable, Iterator, Sequence
from statistics import fmean, linear_regression

from navcheck.model.observation import Sketch
from navcheck.scoring.pages.data import Echo

# Libraries round ticks to whole pixels, and a marker keeps its size while the plot shrinks around it.
_SLACK_ACROSS = 2.5
_SLACK_DOWN = 0.5
_LEAST_SCALE = 0.5

# `min` or `max`: gives a plot's left or right edge from its x coordinates.
Side = Callable[[Sequence[float]], float]


def is_one_drawing(own: Sketch, other: Sketch, echoes: tuple[Echo, Echo]) -> bool:
    if not own.points or len(own.points) != len(other.points):
        return False
    (xs, ys), (other_xs, other_ys) = zip(*own.points, strict=True), zip(*other.points, strict=True)
    # Horizontal bars with other values can look like a squeeze. So require that the edge which moved is one where text
    # names the filter's value.
    sides = {*_sides_named(own, echoes[0]), *_sides_named(other, echoes[1])}
    is_pushed = any(side(xs) != side(other_xs) for side in sides)
    # Two x coordinates always fit some scale and shift, so at least three are needed.
    if not is_pushed or len({round(x) for x in xs}) < 3:
        return False
    scale, shift = linear_regression(xs, other_xs)
    if not (_LEAST_SCALE <= scale <= 1 / _LEAST_SCALE and _fits(xs, other_xs, scale, shift, _SLACK_ACROSS)):
        return False
    # Most charts keep their heights. A round one shrinks both ways.
    drop = fmean(other_ys) - scale * fmean(ys)
    return _fits(ys, other_ys, 1, 0, _SLACK_DOWN) or _fits(ys, other_ys, scale, drop, _SLACK_DOWN)


def _fits(places: Sequence[float], others: Sequence[float], scale: float, shift: float, slack: float) -> bool:
    return all(abs(scale * place + shift - other) <= slack for place, other in zip(places, others, strict=True))


def _sides_named(sketch: Sketch, echo: Echo) -> Iterator[Side]:
    """The sides of the plot on which words name the value."""
    xs = [x for x, _ in sketch.points]
    left, right = min(xs), max(xs)
    for text, x in sketch.words:
        if not left < x < right and echo.is_in_text(text):
            yield min if x <= left else max
