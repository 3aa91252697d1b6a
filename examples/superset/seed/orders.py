"""A dashboard of one table, on made-up orders whose customers have awkward names."""

import sqlite3
from contextlib import closing
from datetime import date, timedelta

from parts import Layout, add_chart, add_dashboard, add_dataset, native_filter

CUSTOMERS = ["Acme", "Acme Labs", "AT&T", "Globex", "Initech", "O'Neil", "Umbrella", "Wayne"]
REGIONS = ["East", "North", "West"]
BY_CUSTOMER = {
    "viz_type": "table",
    "query_mode": "aggregate",
    "groupby": ["customer"],
    "metrics": ["count", {"expressionType": "SQL", "sqlExpression": "SUM(amount)", "label": "amount"}],
}


def write_orders(path):
    rows = [
        (CUSTOMERS[n % 8], REGIONS[n % 3], f"{date(2025, 1, 1) + timedelta(days=n)} 00:00:00.000000", 10 + n * 37 % 490)
        for n in range(400)
    ]
    with closing(sqlite3.connect(path)) as orders, orders:
        orders.execute("DROP TABLE IF EXISTS orders")
        orders.execute("CREATE TABLE orders (customer TEXT, region TEXT, day DATETIME, amount INTEGER)")
        orders.executemany("INSERT INTO orders VALUES (?, ?, ?, ?)", rows)


def add_orders(session, warehouse):
    write_orders(warehouse)
    table = add_dataset(session, warehouse, "orders", "day")
    layout = Layout()
    layout.add_row(layout.grid, [add_chart(session, table, "Orders by customer", BY_CUSTOMER)], 70)
    filters = [
        native_filter("Customer", "select", table, "customer", multiSelect=True),
        native_filter("Region", "select", table, "region", multiSelect=False),
        native_filter("Period", "time"),
        native_filter("Amount", "range", table, "amount"),
    ]
    return add_dashboard(session, "Orders", "orders", "bd3647d4-ae76-43a8-a7cd-d05a91f8db06", layout, filters)
