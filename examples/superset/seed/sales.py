"""Two dashboards on the sales data that Superset ships: tall, with tabs and every kind of native filter."""

import sqlite3
from contextlib import closing
from importlib.resources import files

import pandas
from parts import Layout, add_chart, add_dashboard, add_dataset, native_filter

SALES = {"expressionType": "SQL", "sqlExpression": "SUM(sales)", "label": "revenue"}
BARS = {"viz_type": "echarts_timeseries_bar", "metrics": [SALES]}
TABLE = {"viz_type": "table", "query_mode": "aggregate", "metrics": [SALES]}
MONTHLY = {"time_grain_sqla": "P1M"}
# By tab, each row's charts from left to right.
TABS = {
    "Overview": [
        {
            "Revenue": {"viz_type": "big_number_total", "metric": SALES},
            "Revenue by product line": {"viz_type": "pie", "groupby": ["product_line"], "metric": SALES},
        },
        {"Revenue over time": BARS | MONTHLY | {"x_axis": "order_date"}},
        {"Revenue by country": BARS | {"x_axis": "country"}},
    ],
    "Detail": [
        {
            "Revenue by status": TABLE | {"groupby": ["status"]},
            "Revenue by period": TABLE
            | MONTHLY
            | {"groupby": ["order_date"], "temporal_columns_lookup": {"order_date": True}},
        }
    ],
}
ROW_HEIGHT = 50


def write_sales(path):
    sales = pandas.read_parquet(files("superset") / "examples/sales_dashboard/data.parquet")
    # The data has one time column, and a time-column filter needs a choice.
    sales["due_date"] = sales["order_date"] + pandas.Timedelta(days=45)
    with closing(sqlite3.connect(path)) as database, database:
        times = dict.fromkeys(("order_date", "due_date"), "DATETIME")
        for column in times:
            sales[column] = sales[column].dt.strftime("%Y-%m-%d %H:%M:%S.%f")
        sales.to_sql("sales", database, if_exists="replace", index=False, dtype=times)


def add_sales(session, warehouse):
    write_sales(warehouse)
    table = add_dataset(session, warehouse, "sales", "order_date")
    layout = Layout()
    tabs = layout.add(layout.grid, "TABS", "TABS-1")
    for title, rows in TABS.items():
        tab = layout.add(tabs, "TAB", f"TAB-{title}", text=title)
        for row in rows:
            layout.add_row(tab, [add_chart(session, table, name, form) for name, form in row.items()], ROW_HEIGHT)
    filters = [
        native_filter("Product line", "select", table, "product_line", multiSelect=False),
        native_filter("Country", "select", table, "country", multiSelect=True),
        native_filter("Quantity", "range", table, "quantity_ordered"),
        native_filter("Period", "time"),
        native_filter("Time column", "timecolumn", table),
        native_filter("Time grain", "timegrain", table),
        native_filter("Status", "select", table, "status", within="TAB-Detail", multiSelect=True),
    ]
    add_dashboard(session, "Sales", "sales", "6f1d0c5e-3b0a-4c57-9a55-0d6a1c2b7e01", layout, filters)
    add_dashboard(
        session,
        "Sales, with the filters on top",
        "sales-horizontal",
        "6f1d0c5e-3b0a-4c57-9a55-0d6a1c2b7e02",
        layout,
        filters,
        filter_bar_orientation="HORIZONTAL",
    )
