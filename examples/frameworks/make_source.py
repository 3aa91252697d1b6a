"""Writes the apps' orders to orders.db, which stands in for the warehouse behind them."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

HERE = Path(__file__).parent

with closing(sqlite3.connect(HERE / "orders.db")) as database, database:
    database.execute("drop table if exists orders")
    database.execute("create table orders (day date, customer text, region text, units integer, revenue integer)")
    orders = json.loads((HERE / "orders.json").read_text("utf-8"))
    database.executemany("insert into orders values (:day, :customer, :region, :units, :revenue)", orders)
