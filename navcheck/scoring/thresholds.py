"""Floors and ceilings on metrics."""

import math
from collections.abc import Iterable, Iterator, Mapping

from navcheck.model.errors import NavcheckError
from navcheck.model.text import quote, suggest
from navcheck.scoring.measures import MEASURES
from navcheck.scoring.metrics import NOTHING, SLICES, Breakdowns, Metrics

SHORT_NAMES = {"mrr": "dashboard_mrr", "hit": "dashboard_hit_at_k"}
RANKING_PRESET = {"p10": 0.5, "r10": 0.3, "mrr": 0.5, "ndcg10": 0.5, "hit": 0.8}
# A mean of fractions can fall a rounding error short of the floor that it equals.
_SLACK = 1e-9


def metric_name(name: str) -> str:
    if name not in MEASURES and name not in SHORT_NAMES:
        raise NavcheckError(f"Unknown metric {quote(name)}. {suggest(name, [*MEASURES, *SHORT_NAMES])}")
    return SHORT_NAMES.get(name, name)


def parse_thresholds(texts: Iterable[str]) -> dict[str, float]:
    """Parse texts such as `pass_rate=0.9,error_rate=0.1`. The word `ranking` stands for a preset."""
    thresholds: dict[str, float] = {}
    # A text with no item at all, as "$A,$B" is when both are unset, is kept so that it is refused.
    for item in (item for text in texts for item in list(filter(None, map(str.strip, text.split(",")))) or [text]):
        name, _, number = item.rpartition("=")
        try:
            thresholds |= check_thresholds(
                RANKING_PRESET if item == "ranking" else {name.strip() or item: float(number)}
            )
        except ValueError:
            raise NavcheckError(f"The threshold {quote(item)} is not NAME=NUMBER, as in pass_rate=0.9.") from None
    return thresholds


def check_thresholds(thresholds: Mapping[str, float]) -> dict[str, float]:
    """Validate thresholds, and return them keyed by the metrics' full names."""
    checked = {}
    for name, bound in thresholds.items():
        kind, label, metric = _split(name)
        metric = metric_name(metric)
        if kind and kind not in (kinds := [*SLICES, "variable"]):
            raise NavcheckError(f"Unknown slice {quote(kind)} in the threshold {quote(name)}. {suggest(kind, kinds)}")
        is_share = MEASURES[metric].unit in ("rate", "mean")
        if not math.isfinite(bound) or bound < 0 or (is_share and bound > 1):
            allowed = "between 0 and 1" if is_share else "0 or more"
            raise NavcheckError(f"The threshold for {name} must be {allowed}, not {bound:g}.")
        checked[f"{kind}:{label}.{metric}" if kind else metric] = bound
    return checked


def _split(name: str) -> tuple[str, str, str]:
    """`type:time.pass_rate` is (type, time, pass_rate)."""
    kind, colon, rest = name.partition(":")
    label, _, metric = rest.rpartition(".")
    return (kind, label, metric) if colon and kind and label else ("", "", name)


def bounds_quality(thresholds: Iterable[str]) -> bool:
    """Whether some threshold is a floor on the whole run. One on latency, or on a slice, lets any answer be wrong."""
    return any(name in MEASURES and not MEASURES[name].lower_is_better for name in thresholds)


def tightest(several: Iterable[Mapping[str, float]]) -> dict[str, float]:
    """For each name, the highest of its floors or the lowest of its ceilings."""
    bounds: dict[str, float] = {}
    for thresholds in several:
        for name, bound in thresholds.items():
            tighter = min if MEASURES[_split(name)[2]].lower_is_better else max
            bounds[name] = tighter(bound, bounds.get(name, bound))
    return bounds


def value_for(name: str, metrics: Metrics, breakdowns: Breakdowns) -> float | None:
    """The figure that the threshold of this name is held against. None when there is nothing to count."""
    kind, label, metric = _split(name)
    return (breakdowns.get(kind, {}).get(label, {}) if kind else metrics).get(metric, NOTHING).value


def missed(thresholds: Mapping[str, float], metrics: Metrics, breakdowns: Breakdowns) -> Iterator[str]:
    for name, bound in thresholds.items():
        value = value_for(name, metrics, breakdowns)
        if value is None:
            yield f"{name} has nothing to count, so it misses its threshold of {bound:g}"
        elif MEASURES[_split(name)[2]].lower_is_better:
            if value > bound + _SLACK:
                yield f"{name} is {value:.6g}, above its ceiling of {bound:g}"
        elif value < bound - _SLACK:
            yield f"{name} is {value:.6g}, below its floor of {bound:g}"
