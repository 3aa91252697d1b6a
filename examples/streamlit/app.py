"""Made-up shipments, with widgets bound to the URL."""

from datetime import date, timedelta

import streamlit as st

CUSTOMERS = ["Acme", "Acme Labs", "AT&T", "Müller + Co"]
PORTS = ["Lyon", "Oslo", "Washington, D.C."]
MODES = {"sea": "By sea", "air": "By air", "rail": "By rail"}
SIZES = ["S", "M", "L"]
SHIPMENTS = [
    {
        "id": 1000 + number,
        "customer": CUSTOMERS[number % 4],
        "port": PORTS[number % 3],
        "mode": list(MODES)[number // 4 % 3],
        "size": SIZES[number // 2 % 3],
        "tonnes": number * 7 % 100,
        "late": number % 5 < 2,
        "sent": date(2025, 9, 1) + timedelta(days=number),
    }
    for number in range(144)
]


def bound(key):
    return {"key": key, "bind": "query-params"}


def show(keep):
    rows = [row for row in SHIPMENTS if keep(row)]
    st.metric("Shipments", len(rows))
    st.metric("Tonnes", sum(row["tonnes"] for row in rows))


def lanes():
    customer = st.selectbox("Customer", CUSTOMERS, **bound("customer"))
    ports = st.multiselect("Ports", PORTS, **bound("ports"))
    mode = st.radio("Mode", list(MODES), index=None, format_func=MODES.get, **bound("mode"))
    show(lambda row: row["customer"] == customer and row["port"] in (ports or PORTS) and mode in (None, row["mode"]))


def loads():
    lightest, heaviest = st.slider("Tonnes", 0, 100, (0, 100), **bound("tonnes"))
    first_id = st.number_input("First id", value=1000, **bound("first_id"))
    late = st.checkbox("Late only", **bound("late"))
    show(lambda row: lightest <= row["tonnes"] <= heaviest and row["id"] >= first_id and row["late"] >= late)


def calendar():
    sent = st.date_input("Sent", (date(2025, 9, 1), date(2026, 1, 31)), **bound("sent"))
    name = st.text_input("Name holds", **bound("name"))
    show(lambda row: (not sent or sent[0] <= row["sent"] <= sent[-1]) and name in row["customer"])


def sizes():
    size = st.select_slider("Size", SIZES, **bound("size"))
    ports = st.pills("Ports", PORTS, selection_mode="multi", **bound("ports"))
    mode = st.segmented_control("Mode", list(MODES), format_func=MODES.get, **bound("mode"))
    late = st.toggle("Late only", **bound("late"))
    show(
        lambda row: (
            row["size"] == size
            and row["port"] in (ports or PORTS)
            and mode in (None, row["mode"])
            and row["late"] >= late
        )
    )


st.navigation([st.Page(lanes, default=True), *map(st.Page, (loads, calendar, sizes))]).run()
