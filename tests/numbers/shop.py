"""A small shop whose pages are worked out in Python, so that they owe nothing to navcheck's SQL."""

import random
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from functools import cache
from html import escape
from zoneinfo import ZoneInfo

import sqlalchemy as sa

ZONE = "America/New_York"
INJECTION = "'; drop table orders; --"
CUSTOMERS = ["Acme", "Acme Labs", "Globex", "Initech", INJECTION]
REGIONS = ["AMER", "APAC", "EMEA"]
PRODUCTS = ["anvil", "bolt", "crank", "drill", "eyelet", "flange", "gasket", "hinge_set"]
SCOPE = {"customer": "Acme", "period": ["2025-03-01", "2025-04-30"]}


def make_orders(seed=1, number=2400):
    draw, start = random.Random(seed), datetime(2025, 1, 1)
    orders = []
    for place in range(number):
        ordered = start + timedelta(minutes=draw.randrange(181 * 24 * 60))
        orders.append(
            {
                "id": 1000 + place,
                "customer": draw.choice(CUSTOMERS),
                "region": draw.choice([*REGIONS, *REGIONS, None]),
                "product": draw.choices(PRODUCTS, range(8, 0, -1))[0],
                "status": draw.choice(["paid", "paid", "open"]),
                "ordered_at": ordered,
                "shipped_on": ordered.date() + timedelta(draw.randint(2, 20)),
                "amount": round(draw.lognormvariate(6, 0.8), 2),
                "units": draw.randint(1, 40),
            }
        )
    return orders


ORDERS = make_orders()


def load(url, orders=ORDERS):
    types = {
        "id": sa.Integer,
        "ordered_at": sa.DateTime,
        "shipped_on": sa.Date,
        "amount": sa.Double,
        "units": sa.Integer,
    }
    table = sa.Table("orders", sa.MetaData(), *(sa.Column(name, types.get(name, sa.Text)) for name in orders[0]))
    engine = sa.create_engine(url)
    with engine.begin() as connection:
        table.create(connection)
        connection.execute(table.insert(), orders)
    engine.dispose()


def dashboard(slug, **more):
    variables = [
        {"name": "customer", "options": CUSTOMERS},
        {"name": "period", "type": "daterange", "column": "ordered_at"},
        {"name": "but", "column": "region", "operator": "is_not", "options": REGIONS},
    ]
    return {"slug": slug, "route": f"/d/{slug}", "table": "orders", "variables": variables} | more


def day_of(order, zone=ZONE):
    return _day_in(zone, order["ordered_at"])


@cache
def _day_in(zone, instant):
    return instant.replace(tzinfo=UTC).astimezone(ZoneInfo(zone)).date()


# Each way to misread the filters, and what navcheck should say of it.
FAULTS = {
    "another": "Acme Labs's",
    "prefix": "starts with Acme",
    "or": "OR",
    "week-late": "a week later",
    "extra-day": "one day more at the end",
    "utc": "UTC",
    "shipped": "shipped_on",
    "open-end": "no end",
    "doubled": "twice",
    "blank-lost": "rows with no but",
}


def filtered(state, fault=None, orders=ORDERS):
    customer, but = state.get("customer"), state.get("but")
    first, last = map(date.fromisoformat, state["period"]) if state.get("period") else (None, None)
    tests = []
    if customer:
        wanted = CUSTOMERS[(CUSTOMERS.index(customer) + (fault == "another")) % len(CUSTOMERS)]
        tests.append(lambda one: one["customer"].startswith(wanted) if fault == "prefix" else one["customer"] == wanted)
    if first:
        start, end = (
            timedelta(days)
            for days in {"week-late": (7, 7), "extra-day": (0, 1), "open-end": (0, 999)}.get(fault, (0, 0))
        )
        when = {"shipped": lambda one: one["shipped_on"], "utc": lambda one: day_of(one, "UTC")}.get(fault, day_of)
        tests.append(lambda one: first + start <= when(one) <= last + end)
    if but:
        tests.append(lambda one: one["region"] != but and not (fault == "blank-lost" and one["region"] is None))
    rows = [one for one in orders if not tests or (any if fault == "or" else all)(test(one) for test in tests)]
    return rows * 2 if fault == "doubled" and tests else rows


@dataclass
class Shown:
    title: str
    # A tile has one text. A table has headings and rows.
    text: str | None = None
    headings: list = field(default_factory=list)
    rows: list = field(default_factory=list)

    def html(self):
        if self.text is not None:
            return f"<div class=tile><div>{self.title}</div><b>{self.text}</b></div>"
        rows = "".join("<tr>" + "".join(f"<td>{escape(str(cell))}</td>" for cell in row) for row in self.rows)
        headings = "".join(f"<th>{one}" for one in self.headings)
        return f"<section><h2>{self.title}</h2><table><tr>{headings}{rows}</table></section>"


def total(rows, column="amount"):
    return sum(one[column] for one in rows)


def grouped(rows, key):
    groups = defaultdict(list)
    for one in rows:
        groups[key(one) if callable(key) else one[key]].append(one)
    return groups


def revenue(rows):
    return Shown("Revenue", f"${total(rows):,.0f}")


def by_product(rows, top=None, title="By product"):
    groups = sorted(grouped(rows, "product").items(), key=lambda pair: -total(pair[1]))[:top]
    cells = [[name.replace("_", " ").capitalize(), f"{len(some):,}", f"${total(some):,.2f}"] for name, some in groups]
    return Shown(title, headings=["Product", "Orders", "Revenue"], rows=cells)


def _german(number):
    return f"{number:,.2f}".translate(str.maketrans(",.", ".,")) + " €"


def _with_total(rows):
    shown = by_product(rows)
    shown.rows.append(["Total", f"{len(rows):,}", f"${total(rows):,.2f}"])
    return shown


def _with_others(rows):
    shown = by_product(rows, 3)
    rest = [one for one in rows if one["product"].replace("_", " ").capitalize() not in [row[0] for row in shown.rows]]
    shown.rows.append(["Other", f"{len(rest):,}", f"${total(rest):,.2f}"])
    return shown


def _shares(rows, blank="(none)"):
    groups = grouped(rows, "region")
    cells = [[name or blank, f"{total(some) / total(rows):.1%}"] for name, some in groups.items() if name or blank]
    return Shown("Shares", headings=["Region", "Share"], rows=cells)


def _over_time(rows, start, label):
    groups = sorted(grouped(rows, lambda one: start(day_of(one))).items())
    return Shown(
        "Over time", headings=["When", "Revenue"], rows=[[label(day), f"{total(some):,.0f}"] for day, some in groups]
    )


def _listed(rows, order):
    cells = [[one["id"], one["product"], day_of(one), f"{one['amount']:,.2f}"] for one in sorted(rows, key=order)[:10]]
    return Shown("Orders", headings=["Order", "Product", "Date", "Amount"], rows=cells)


def _pivot(rows):
    groups = grouped(rows, lambda one: (one["product"], one["status"]))
    cells = [[name, *(f"{total(groups[name, status]):,.0f}" for status in ("paid", "open"))] for name in PRODUCTS]
    return Shown("Pivot", headings=["Product", "paid", "open"], rows=cells)


def _running(rows):
    shown, so_far = _over_time(rows, lambda day: day.replace(day=1), str), 0
    for row in shown.rows:
        so_far += int(row[1].replace(",", ""))
        row[1] = f"{so_far:,}"
    return shown


# Panels that one of navcheck's formulas gives.
PLAIN = {
    "sum": revenue,
    "short": lambda rows: Shown("Revenue", f"${total(rows) / 1000:.1f}K"),
    "german": lambda rows: Shown("Umsatz", _german(total(rows))),
    "count": lambda rows: Shown("Orders", f"{len(rows):,}"),
    "mean": lambda rows: Shown("Average", f"${total(rows) / len(rows):,.2f}" if rows else "$0.00"),
    "largest": lambda rows: Shown("Largest", f"${max((one['amount'] for one in rows), default=0):,.2f}"),
    "distinct": lambda rows: Shown("Sizes", str(len({one["units"] for one in rows}))),
    "grouped": by_product,
    "top": lambda rows: by_product(rows, 3, "Top 3"),
    "total-row": _with_total,
    "others": _with_others,
    "shares": _shares,
    "no-blank": lambda rows: _shares(rows, None),
    "days": lambda rows: _over_time(rows, lambda day: day, lambda day: f"{day:%d %b %Y}"),
    "weeks": lambda rows: _over_time(rows, lambda day: day - timedelta(day.weekday()), str),
    "sunday-weeks": lambda rows: _over_time(
        rows, lambda day: day - timedelta(day.isoweekday() % 7), lambda day: f"{day:%b} {day.day}"
    ),
    "months": lambda rows: _over_time(rows, lambda day: day.replace(day=1), lambda day: f"{day:%b %Y}"),
    "quarters": lambda rows: _over_time(
        rows, lambda day: (day.year, (day.month + 2) // 3), lambda pair: "{}-Q{}".format(*pair)
    ),
    "largest-first": lambda rows: _listed(rows, lambda one: -one["amount"]),
    "paged": lambda rows: _listed(rows, lambda one: one["id"]),
    "pivot": _pivot,
}
# Right panels that none does.
BEYOND = {
    "running": _running,
    "own-filter": lambda rows: Shown("Paid", f"${total([one for one in rows if one['status'] == 'paid']):,.0f}"),
    "few-open": lambda rows: Shown(
        "Big and open", str(sum(one["status"] == "open" and one["amount"] > 1500 for one in rows))
    ),
}
