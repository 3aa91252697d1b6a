"""Whether a difference between two runs of the same cases is more than noise."""

import math
from collections.abc import Sequence
from fractions import Fraction
from statistics import NormalDist

_Z_95 = NormalDist().inv_cdf(0.975)

# What one case earned of a metric, and what it could have earned.
Score = tuple[float, float]


def mcnemar(lost: int, gained: int) -> float:
    """The two-sided p-value of McNemar's exact test, from the counts of cases that succeeded in only one run."""
    changed = lost + gained
    ways = tail = 1
    for fewer in range(1, min(lost, gained) + 1):
        ways = ways * (changed - fewer + 1) // fewer
        tail += ways
    return min(1.0, float(Fraction(2 * tail, 2**changed)))


def paired_interval(before: Sequence[Score], after: Sequence[Score]) -> tuple[float, float] | None:
    """The 95% interval of a metric's change, from the same cases in the same order. None if a run lacks the metric.

    It is the normal interval of a difference of ratios (the delta method), with each case as one observation.
    """
    if not all(any(possible for _, possible in scores) for scores in (before, after)):
        return None
    (old, old_residuals), (new, new_residuals) = _ratio(before), _ratio(after)
    margin = _Z_95 * math.dist(old_residuals, new_residuals)
    return new - old - margin, new - old + margin


def _ratio(scores: Sequence[Score]) -> tuple[float, list[float]]:
    """The metric over all cases, and how far each case pulls it up or down."""
    total = sum(possible for _, possible in scores)
    ratio = sum(earned for earned, _ in scores) / total
    return ratio, [(earned - ratio * possible) / total for earned, possible in scores]
