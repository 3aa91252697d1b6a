"""Writes the demo's rows as SQLite tables, to check its pages against. The site itself never reads them."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory

from navcheck.demo._catalog import DASHBOARDS, Dashboard
from navcheck.demo._site.data import all_rows
from navcheck.demo._site.layout import LAYOUTS

# Where a variable's column is not named after it. The catalog must say the same, or `smoke` finds the difference.
_COLUMNS = {
    "period": "date",
    "day": "date",
    "amount": "value",
    "regions": "region",
    "products": "product",
    "priorities": "priority",
    "stages": "stage",
    "channels": "channel",
    "min_probability": "probability",
    "min_seats": "seats",
    "include_trials": "trial",
}


@contextmanager
def database(tables: Collection[str]) -> Iterator[Path]:
    """Yield a temporary SQLite file with each of the demo's tables that these names or queries mention."""
    with TemporaryDirectory(prefix="navcheck-demo-", ignore_cleanup_errors=True) as folder:
        path = Path(folder, "demo.db")
        with closing(sqlite3.connect(path)) as connection, connection:
            connection.execute("pragma synchronous = off")
            for dashboard in DASHBOARDS:
                name = dashboard.slug.replace("-", "_")
                if any(name in table.lower() for table in tables):
                    _write_table(connection, name, dashboard)
        yield path


def _write_table(connection: sqlite3.Connection, name: str, dashboard: Dashboard) -> None:
    fields = {"date": "date", LAYOUTS[dashboard.slug].group.lower(): "group", "value": "value"}
    fields |= {_COLUMNS.get(variable, variable): variable for variable in dashboard.variables}
    connection.execute(f"create table {name} ({', '.join(fields)})")
    rows = map(itemgetter(*fields.values()), all_rows(dashboard))
    connection.executemany(f"insert into {name} values ({', '.join('?' * len(fields))})", rows)
