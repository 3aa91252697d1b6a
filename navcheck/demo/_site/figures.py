"""Sums filtered rows into the numbers, chart and table of a page."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, timedelta

from navcheck.demo._site.data import Row
from navcheck.demo._site.layout import Layout

_MOST_BARS = 20


@dataclass(frozen=True)
class Bar:
    label: str
    text: str
    height: float  # as a share of the tallest


@dataclass(frozen=True)
class Figures:
    kpis: dict[str, str]
    chart_title: str
    bars: list[Bar]
    table: list[tuple[str, str, str, str]]


def summarise(layout: Layout, rows: list[Row]) -> Figures:
    """The figures for one or more rows."""
    unit = "$" if layout.money else ""
    values = [row["value"] for row in rows]
    total = sum(values)
    counts = Counter(row["group"] for row in rows)
    by_group = _totals(rows, "group")
    step, series = _over_time(_totals(rows, "date"))
    if len(series) == 1:
        step, series = layout.group.lower(), by_group
    tallest = max(series.values())
    return Figures(
        kpis={
            layout.measure: f"{unit}{total:,}",
            layout.rows: f"{len(rows):,}",
            "Average": f"{unit}{total / len(rows):,.2f}",
            "Largest": f"{unit}{max(values):,}",
        },
        chart_title=f"{layout.measure} by {step}",
        bars=[Bar(label, unit + _short(value), round(value / tallest, 4)) for label, value in series.items()],
        table=[
            (group, f"{counts[group]:,}", f"{unit}{value:,}", f"{value / total:.1%}")
            for group, value in by_group.most_common()
        ],
    )


def _totals(rows: list[Row], field: str) -> Counter[str]:
    totals: dict[str, int] = defaultdict(int)
    for row in rows:
        totals[row[field]] += row["value"]
    return Counter(totals)


def _over_time(by_day: Counter[str]) -> tuple[str, dict[str, int]]:
    days = {date.fromisoformat(day): value for day, value in sorted(by_day.items())}
    first = min(days)
    span = (max(days) - first).days
    step = "day" if span < _MOST_BARS else "week" if span < 7 * _MOST_BARS else "month"
    series: dict[date, int] = defaultdict(int)
    for day, value in days.items():
        days_in = {"day": 0, "week": (day - first).days % 7, "month": day.day - 1}[step]
        series[day - timedelta(days_in)] += value
    return step, {
        f"{start:%b %Y}" if step == "month" else f"{start:%b} {start.day}": value for start, value in series.items()
    }


def _short(value: int) -> str:
    if value >= 1_000_000:
        return f"{value / 1_000_000:.2f}M"
    return f"{value / 1000:.1f}k" if value >= 1000 else str(value)
