"""A board of four panels on real Dataface, dbt-charts and Streamlit, and two twins with one panel spoilt."""

import json
import shutil
import socket

import pytest

from tests.support import Navcheck

pytestmark = pytest.mark.product

CUSTOMERS = ["Acme", "Acme Labs", "AT&T"]
TITLES = ["Shipments", "By customer", "By port", "Totals"]
TWINS = ["right", "unfiltered", "wrong"]

BOARD = """
title: Freight
source: freight
variables:
  customer: { input: select, label: Customer, options: { static: [Acme, Acme Labs, AT&T] } }
queries:
  count:
    sql: SELECT COUNT(*) AS n FROM shipments WHERE RIGHT
  by_customer:
    sql: SELECT customer, SUM(pallets) AS pallets FROM shipments WHERE BY_CUSTOMER GROUP BY 1 ORDER BY 1
  by_port:
    sql: SELECT port, COUNT(*) AS n FROM shipments WHERE BY_PORT GROUP BY 1 ORDER BY 1
  totals:
    sql: SELECT customer, COUNT(*) AS n FROM shipments WHERE RIGHT GROUP BY 1 ORDER BY 1
charts:
  count: { type: kpi, query: count, label: Shipments, value: n }
  by_customer: { type: bar, query: by_customer, title: By customer, x: customer, y: pallets }
  by_port: { type: line, query: by_port, title: By port, x: port, y: n }
  totals: { type: table, query: totals, title: Totals }
rows:
  - cols: [count, by_customer]
  - cols: [by_port, totals]
"""
RIGHT_SQL = "{{ filter('customer', customer) }}"
NEXT_CUSTOMER = "CASE customer WHEN 'Acme' THEN 'AT&T' WHEN 'AT&T' THEN 'Acme Labs' WHEN 'Acme Labs' THEN 'Acme' END"
WRONG_SQL = f"customer IN (SELECT {NEXT_CUSTOMER} FROM shipments WHERE {RIGHT_SQL})"

APP = """
import pandas as pd
import streamlit as st

CUSTOMERS = ["Acme", "Acme Labs", "AT&T"]
ALL = pd.DataFrame(
    {"customer": CUSTOMERS[n % 3], "port": ["Lyon", "Oslo"][n % 2], "pallets": n * n % 17 + 1} for n in range(40)
)

def board(twin):
    customer = st.selectbox("Customer", CUSTOMERS, index=None, key="customer", bind="query-params")
    rows = ALL[ALL.customer == customer] if customer else ALL
    others = ALL[ALL.customer == CUSTOMERS[CUSTOMERS.index(customer) - 1]] if customer else ALL
    st.metric("Shipments", len(rows))
    st.subheader("By customer")
    sums = (others if twin == "wrong" else rows).groupby("customer", as_index=False).pallets.sum()
    st.bar_chart(sums, x="customer", y="pallets")
    st.subheader("By port")
    sums = (ALL if twin == "unfiltered" else rows).groupby("port", as_index=False).pallets.sum()
    st.table(sums)
    _, second = st.tabs(["Notes", "Rows"])
    second.subheader("Totals")
    second.dataframe(rows)

pages = [st.Page(lambda twin=twin: board(twin), title=twin, url_path=twin) for twin in ("right", "unfiltered", "wrong")]
st.navigation([st.Page(lambda: None, title="Home", default=True), *pages]).run()
"""


def write_boards(navcheck, example, folder):
    shutil.copytree(example / "data", navcheck.folder / "data")
    shutil.copy(next(example.glob("*.yml")), navcheck.folder)
    for twin in TWINS:
        board = BOARD.replace("BY_CUSTOMER", WRONG_SQL if twin == "wrong" else RIGHT_SQL)
        board = board.replace("BY_PORT", "TRUE" if twin == "unfiltered" else RIGHT_SQL)
        navcheck.write(f"{folder}/{twin}.yml", board.replace("RIGHT", RIGHT_SQL))


def start_command(navcheck, example, port):
    """Writes the product's boards, and returns the command that serves them."""
    programs = example / ".venv/bin"
    if example.name == "streamlit":
        navcheck.write("app.py", APP)
        options = "--server.address 127.0.0.1 --browser.serverAddress 127.0.0.1 --server.headless true"
        options += f" --browser.gatherUsageStats false --server.port {port}"
        return [str(programs / "streamlit"), "run", "app.py", *options.split()]
    program, folder = {"dataface": ("dft", "faces"), "dbt-charts": ("dct", "charts")}[example.name]
    write_boards(navcheck, example, folder)
    return [str(programs / program), "serve", "--host", "127.0.0.1", "--port", str(port), "--no-cache"]


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(name, marks=pytest.mark.xdist_group(group))
        for name, group in (("dataface", "dataface"), ("dbt-charts", "dataface"), ("streamlit", "streamlit"))
    ],
)
def run(request, product_example, tmp_path_factory):
    example, navcheck = product_example(request.param), Navcheck(tmp_path_factory.mktemp("panels"))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    variables = [{"name": "customer", "label": "Customer", "options": CUSTOMERS}]
    panels = [{"title": title, "obeys": ["customer"]} for title in TITLES]
    bindings, dashboards, cases, answers = {"customer": "Acme"}, [], [], {}
    for twin in TWINS:
        dashboards.append({"slug": twin, "route": f"/{twin}", "variables": variables, "panels": panels})
        cases.append({"id": twin, "prompt": twin, "expected_dashboard": twin, "expected_bindings": bindings})
        answers[twin] = {"results": [{"dashboard": twin, "bindings": bindings, "open_url": f"/{twin}?customer=Acme"}]}
    navcheck.write("catalog.json", {"dashboards": dashboards})
    navcheck.write("cases/twins.jsonl", cases)
    navcheck.write("target.py", f"def resolve(request):\n    return {answers!r}[request['query']]\n")
    navcheck.write(
        "navcheck.toml",
        f"""
        catalog = "catalog.json"
        [site]
        product = "{request.param}"
        base_url = "http://127.0.0.1:{port}"
        start = {json.dumps(start_command(navcheck, example, port))}
        env = {{ DO_NOT_TRACK = "1", HOME = {json.dumps(str(tmp_path_factory.mktemp("home")))} }}
        [targets.links]
        python = "target:resolve"
        """,
    )
    return navcheck.json("smoke", "--all", "--timeout", 120, expect=1)


def test_the_right_board_passes_panel_by_panel(run, request):
    case = run.cases["right"]
    assert case["verdict"] == "pass", case
    states = {panel["title"]: panel["state"] for panel in case["checks"][0]["panels"]}
    # Streamlit's grid draws only the rows in view, and those prove nothing of the rest.
    totals = "changed" if "streamlit" in request.node.callspec.id else "proved"
    assert states == {"Shipments": "changed", "By customer": "proved", "By port": "changed", "Totals": totals}


def test_one_unfiltered_panel_is_caught(run):
    case = run.cases["unfiltered"]
    assert (case["verdict"], run.codes("unfiltered")) == ("unsafe", ["panel_unfiltered"]), case
    assert "By port" in case["findings"][0]["message"]


def test_another_customers_rows_are_caught(run):
    case = run.cases["wrong"]
    assert (case["verdict"], run.codes("wrong")) == ("unsafe", ["wrong_rows"]), case
    assert "By customer" in case["findings"][0]["message"]
    assert "AT&T" in case["findings"][0]["message"]
