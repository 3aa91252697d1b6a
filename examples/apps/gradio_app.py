"""The orders in Gradio. The page `ignored-filter` does not apply its customer. Usage: gradio_app.py PORT"""

import sqlite3
import sys
from contextlib import closing

import gradio as gr
import pandas as pd

with closing(sqlite3.connect("orders.db")) as database:
    ORDERS = pd.read_sql("select day, customer, region, revenue from orders", database)


def page(*, applies_the_customer=True):
    customer = gr.Dropdown(list(ORDERS.customer.unique()), value=None, label="Customer")
    regions = gr.Dropdown(list(ORDERS.region.unique()), multiselect=True, label="Regions")
    revenue = gr.Number(label="Revenue", interactive=False)
    table = gr.Dataframe(label="Orders", interactive=False)

    def show(request: gr.Request):
        name, chosen = request.query_params.get("customer"), request.query_params.getlist("regions")
        rows = ORDERS[ORDERS.customer == name] if name and applies_the_customer else ORDERS
        rows = rows[rows.region.isin(chosen)] if chosen else rows
        return name, chosen, int(rows.revenue.sum()), rows

    return show, [customer, regions, revenue, table]


with gr.Blocks() as app:
    show, outputs = page()
    app.load(show, outputs=outputs)

with app.route("Ignored filter", "/ignored-filter") as ignoring:
    show, outputs = page(applies_the_customer=False)
    ignoring.load(show, outputs=outputs)

app.launch(server_name="127.0.0.1", server_port=int(sys.argv[1]))
