"""The orders dashboard in Shiny for Python, with Matplotlib and a data grid. Usage: shiny_app.py PORT"""

import sys

import orders
import pandas as pd
import uvicorn
from matplotlib.figure import Figure
from shiny import App, reactive, render, ui
from starlette.applications import Starlette
from starlette.routing import Mount


def page(request):
    customer, regions, (first, last), units = orders.state_in(request.url.query)
    return ui.page_sidebar(
        ui.sidebar(
            ui.input_selectize("customer", "Customer", ["All", *orders.CUSTOMERS], selected=customer),
            ui.input_selectize("regions", "Regions", orders.REGIONS, selected=regions, multiple=True),
            ui.input_date_range("period", "Period", start=first, end=last),
            ui.input_slider("units", "Units", min=0, max=100, value=units),
            width=320,
        ),
        ui.value_box("Revenue", ui.output_text("revenue")),
        ui.layout_columns(
            ui.card(ui.card_header("Revenue by day"), ui.output_plot("by_day", height="200px")),
            ui.card(ui.card_header("Revenue by region"), ui.output_plot("by_region", height="200px")),
        ),
        ui.card(ui.card_header("Order lines"), ui.output_data_frame("grid")),
        title="Orders",
    )


def server(input, output, session):
    @reactive.calc
    def board():
        return session.clientdata.url_pathname().strip("/")

    @reactive.calc
    def rows():
        return orders.matching(board(), input.customer(), input.regions(), input.period(), input.units())

    @render.text
    def revenue():
        return f"${orders.total(board(), input.customer(), input.regions(), input.period(), input.units()):,}"

    @render.plot
    def by_day():
        days, chart = orders.by_day(rows()), Figure()
        chart.subplots().plot(pd.to_datetime(days.day).dt.day, days.revenue)
        return chart

    @render.plot
    def by_region():
        regions, chart = orders.by_region(board(), rows()), Figure()
        chart.subplots().bar(regions.region, regions.revenue)
        return chart

    @render.data_frame
    def grid():
        return render.DataGrid(rows(), height="260px")


if __name__ == "__main__":
    app = App(page, server)
    site = Starlette(routes=[Mount(f"/{board}", app) for board in orders.BOARDS])
    uvicorn.run(site, host="127.0.0.1", port=int(sys.argv[1]), log_level="warning")
