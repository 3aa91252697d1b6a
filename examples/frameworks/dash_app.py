"""The orders dashboard in Dash, with Plotly and AG Grid. Usage: dash_app.py PORT"""

import sys
from urllib.parse import urlencode

import dash
import dash_ag_grid as dag
import orders
import plotly.graph_objects as go
from dash import Dash, Input, Output, State, callback, dcc, html

app = Dash(__name__, use_pages=True, pages_folder="", suppress_callback_exceptions=True)


def field(label, control):
    return html.Div([html.Label(label, htmlFor=control.id), control], style={"flex": 1})


def layout(board="orders", **query):
    customer, regions, (first, last), units = orders.state_in(urlencode(query, doseq=True))
    filters = [
        field("Customer", dcc.Dropdown(orders.CUSTOMERS, customer, id="customer")),
        field("Regions", dcc.Dropdown(orders.REGIONS, regions, multi=True, id="regions")),
        field("Period", dcc.DatePickerRange(start_date=first, end_date=last, display_format="YYYY-MM-DD", id="period")),
        field("Units", dcc.RangeSlider(0, 100, 1, value=units, id="units")),
    ]
    charts = [dcc.Graph(id=name, style={"flex": 1, "height": 300}) for name in ("by-day", "by-region")]
    return [
        dcc.Store(id="board", data=board),
        html.H1("Orders"),
        html.Div(filters, style={"display": "flex", "gap": 24}),
        html.Div([html.P("Revenue"), html.H2(id="revenue")]),
        html.Div(charts, style={"display": "flex"}),
        dag.AgGrid(id="grid", columnDefs=[{"field": name} for name in orders.ORDERS], style={"height": 300}),
    ]


@callback(
    Output("revenue", "children"),
    Output("by-day", "figure"),
    Output("by-region", "figure"),
    Output("grid", "rowData"),
    Input("customer", "value"),
    Input("regions", "value"),
    Input("period", "start_date"),
    Input("period", "end_date"),
    Input("units", "value"),
    State("board", "data"),
)
def update(customer, regions, first, last, units, board):
    rows = orders.matching(board, customer, regions, (first, last), units)
    days, by_region = orders.by_day(rows), orders.by_region(board, rows)
    return (
        f"${orders.total(board, customer, regions, (first, last), units):,}",
        go.Figure(go.Scatter(x=days.day, y=days.revenue), {"title": "Revenue by day"}),
        go.Figure(go.Bar(x=by_region.region, y=by_region.revenue), {"title": "Revenue by region"}),
        rows.to_dict("records"),
    )


dash.register_page("orders", path="/", path_template="/<board>", layout=layout)
app.layout = dash.page_container

if __name__ == "__main__":
    app.run(host="127.0.0.1", port=int(sys.argv[1]))
