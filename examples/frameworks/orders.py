"""The Python apps' data. Every board but `orders` filters it wrongly, in the way that its name says."""

from pathlib import Path
from urllib.parse import parse_qs

import pandas as pd

ORDERS = pd.read_json(Path(__file__).with_name("orders.json"))
CUSTOMERS = list(ORDERS.customer.unique())
REGIONS = list(ORDERS.region.unique())
BOARDS = [
    "orders",
    "wrong-total",
    "ignored-filter",
    "unfiltered-chart",
    "another-value",
    "inverted-filter",
    "lost-last-day",
]


def state_in(query):
    """The customer, regions, period and units that a link's query asks for."""
    given = parse_qs(query.removeprefix("?"))
    return (
        given.get("customer", [None])[0],
        given.get("regions", []),
        given.get("period", ["2025-03-01", "2025-03-31"]),
        [int(float(end)) for end in given.get("units", [0, 100])],
    )


def matching(board, customer, regions, period, units):
    rows = ORDERS[ORDERS.units.between(*units)]
    rows = rows[rows.day.between(*map(str, period), inclusive="left" if board == "lost-last-day" else "both")]
    if customer in CUSTOMERS and board != "ignored-filter":
        shift = 1 if board == "another-value" else 0
        rows = rows[rows.customer == CUSTOMERS[(CUSTOMERS.index(customer) + shift) % len(CUSTOMERS)]]
    if regions:
        rows = rows[rows.region.isin(regions) != (board == "inverted-filter")]
    return rows


def total(board, *filters):
    return int(matching("another-value" if board == "wrong-total" else board, *filters).revenue.sum())


def by_day(rows):
    return rows.groupby("day", as_index=False).revenue.sum()


def by_region(board, rows):
    return (ORDERS if board == "unfiltered-chart" else rows).groupby("region", as_index=False).revenue.sum()
