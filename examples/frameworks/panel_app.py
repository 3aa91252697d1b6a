"""The orders dashboard in Panel, with Bokeh and Tabulator. Usage: panel_app.py PORT"""

import sys
from datetime import date
from urllib.parse import urlencode

import orders
import pandas as pd
import panel as pn
from bokeh.plotting import figure

pn.extension("tabulator")


def revenue(total):
    return pn.indicators.Number(label="Revenue", value=total, format="${value:,}", font_size="24pt")


def day_chart(rows):
    days = orders.by_day(rows)
    chart = figure(title="Revenue by day", x_axis_type="datetime", height=280, toolbar_location=None)
    chart.line("day", "revenue", source=days.assign(day=pd.to_datetime(days.day)))
    return chart


def region_chart(board, rows):
    regions = orders.by_region(board, rows)
    chart = figure(title="Revenue by region", x_range=list(regions.region), height=280, toolbar_location=None)
    chart.vbar(x="region", top="revenue", width=0.8, source=regions)
    return chart


def page(board):
    customer, regions, period, units = orders.state_in(urlencode(pn.state.session_args, doseq=True))
    filters = [
        pn.widgets.Select(label="Customer", options=["All", *orders.CUSTOMERS], value=customer or "All"),
        pn.widgets.MultiChoice(label="Regions", options=orders.REGIONS, value=regions),
        pn.widgets.DateRangePicker(label="Period", value=tuple(map(date.fromisoformat, period))),
        pn.widgets.RangeSlider(label="Units", start=0, end=100, step=1, value=tuple(units)),
    ]
    rows = pn.bind(orders.matching, board, *filters)
    return pn.Column(
        "# Orders",
        pn.Row(*filters),
        pn.bind(revenue, pn.bind(orders.total, board, *filters)),
        pn.Row(pn.bind(day_chart, rows), pn.bind(region_chart, board, rows)),
        pn.widgets.Tabulator(rows, show_index=False, disabled=True, height=300),
    )


if __name__ == "__main__":
    port = int(sys.argv[1])
    pages = {board: lambda board=board: page(board) for board in orders.BOARDS}
    pn.serve(pages, address="127.0.0.1", port=port, websocket_origin=f"127.0.0.1:{port}", show=False)
