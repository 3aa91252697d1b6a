"""Whether a difference between two runs of the same cases is more than noise."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

RESAMPLES = 2000
SEED = 0
_DRAWS_AT_ONCE = 2_000_000

# For each case: earned and possible before, then earned and possible after.
Paired = Sequence[tuple[float, float, float, float]]


def mcnemar(lost: int, gained: int) -> float:
    """The two-sided p-value of McNemar's exact test, from the counts of cases that succeeded in only one run."""
    changed = lost + gained
    ways = tail = 1
    for fewer in range(1, min(lost, gained) + 1):
        ways = ways * (changed - fewer + 1) // fewer
        tail += ways
    return min(1.0, float(Fraction(2 * tail, 2**changed)))


def bootstrap(metrics: Mapping[str, Paired]) -> dict[str, tuple[float, float]]:
    """95% percentile intervals of after minus before. Cases are resampled whole, so the pairing is kept."""
    import numpy as np

    if not metrics:
        return {}
    columns = np.concatenate([np.array(rows, dtype=float) for rows in metrics.values()], axis=1)
    cases, random = len(columns), np.random.default_rng(SEED)
    batch, sums = max(1, _DRAWS_AT_ONCE // cases), []
    for done in range(0, RESAMPLES, batch):
        picks = random.integers(0, cases, (min(batch, RESAMPLES - done), cases))
        sums.append(np.array([np.bincount(row, minlength=cases) for row in picks]) @ columns)
    totals = np.concatenate(sums).reshape(RESAMPLES, len(metrics), 4)
    intervals = {}
    for place, name in enumerate(metrics):
        # A resample that holds none of a metric's cases says nothing about it.
        counted = totals[(totals[:, place, 1] > 0) & (totals[:, place, 3] > 0), place]
        if len(counted):
            low, high = np.quantile(counted[:, 2] / counted[:, 3] - counted[:, 0] / counted[:, 1], [0.025, 0.975])
            intervals[name] = float(low), float(high)
    return intervals
