"""Sums filtered rows into the numbers, chart and tables of a page."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, timedelta

from navcheck.demo._catalog import Dashboard
from navcheck.demo._site.data import Row
from navcheck.demo._site.layout import LAYOUTS, Layout

_MOST_BARS = 20
_DAYS_AT_EACH_END = 3
# The target is the worth of this many ordinary rows, whatever the filters.
_TARGET_ROWS = 10_000


@dataclass(frozen=True)
class PanelRows:
    """The rows that the panels sum. Only a fault gives the total, or the table of groups, other rows than the rest."""

    usual: list[Row]
    of_total: list[Row]
    of_groups: list[Row]


@dataclass(frozen=True)
class Bar:
    label: str
    text: str
    description: str  # for a screen reader, in the form that Vega writes
    height: float  # as a share of the tallest


@dataclass(frozen=True)
class Table:
    title: str
    headings: tuple[str, ...]
    rows: list[tuple[str, ...]]


@dataclass(frozen=True)
class Figures:
    kpis: dict[str, str]
    chart_title: str
    step: str  # the time that one bar stands for
    bars: list[Bar]
    tables: list[Table]


def summarise(dashboard: Dashboard, panel_rows: PanelRows) -> Figures:
    """The panels for one or more rows."""
    layout, main, rows = LAYOUTS[dashboard.slug], dashboard.main_variable, panel_rows.usual
    total = sum(row["value"] for row in rows)
    step, series = _over_time(_totals(rows, "date"))
    tallest = max(series.values())
    tables = [
        _breakdown(layout, panel_rows.of_groups, "group", layout.group, {}),
        _breakdown(layout, rows, main.name, main.label, main.options),
    ]
    if any(variable.type == "daterange" for variable in dashboard.variables.values()):
        tables.append(_first_and_last_days(layout, rows))
    return Figures(
        kpis={
            layout.measure: f"{layout.unit}{sum(row['value'] for row in panel_rows.of_total):,}",
            layout.rows: f"{len(rows):,}",
            "Average": f"{layout.unit}{total / len(rows):,.2f}",
            "Company target": f"{layout.unit}{layout.typical * _TARGET_ROWS:,}",
        },
        chart_title=f"{layout.measure} over time",
        step=step,
        bars=[_bar(layout, step, start, value, tallest) for start, value in series.items()],
        tables=tables,
    )


def _breakdown(layout: Layout, rows: list[Row], field: str, heading: str, labels: dict[str, str]) -> Table:
    counts, totals = Counter(row[field] for row in rows), _totals(rows, field)
    whole = totals.total()
    return Table(
        f"{layout.measure} by {heading.lower()}",
        (heading, layout.rows, layout.measure, "Share"),
        [
            (labels.get(name, name), f"{counts[name]:,}", f"{layout.unit}{value:,}", f"{value / whole:.1%}")
            for name, value in totals.most_common()
        ],
    )


def _first_and_last_days(layout: Layout, rows: list[Row]) -> Table:
    counts, totals = Counter(row["date"] for row in rows), _totals(rows, "date")
    days = sorted(totals)
    listed = sorted({*days[:_DAYS_AT_EACH_END], *days[-_DAYS_AT_EACH_END:]})
    return Table(
        "First and last days",
        ("Date", layout.rows, layout.measure),
        [(day, f"{counts[day]:,}", f"{layout.unit}{totals[day]:,}") for day in listed],
    )


def _totals(rows: list[Row], field: str) -> Counter[str]:
    totals: dict[str, int] = defaultdict(int)
    for row in rows:
        totals[row[field]] += row["value"]
    return Counter(totals)


def _over_time(by_day: Counter[str]) -> tuple[str, dict[date, int]]:
    days = {date.fromisoformat(day): value for day, value in sorted(by_day.items())}
    span = (max(days) - min(days)).days
    step = "day" if span < _MOST_BARS else "week" if span < 7 * _MOST_BARS else "month"
    series: dict[date, int] = defaultdict(int)
    for day, value in days.items():
        days_in = {"day": 0, "week": day.weekday(), "month": day.day - 1}[step]
        series[day - timedelta(days_in)] += value
    return step, series


def _bar(layout: Layout, step: str, start: date, value: int, tallest: int) -> Bar:
    label = f"{start:%b %Y}" if step == "month" else f"{start:%b} {start.day}"
    period = label if step == "month" else f"{label}, {start.year}"
    description = f"{step.title()}: {period}; {layout.measure}: {layout.unit}{value:,}"
    return Bar(label, layout.unit + _short(value), description, round(value / tallest, 4))


def _short(value: int) -> str:
    if value >= 1_000_000:
        return f"{value / 1_000_000:.2f}M"
    return f"{value / 1000:.1f}k" if value >= 1000 else str(value)
