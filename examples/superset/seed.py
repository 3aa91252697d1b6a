"""Makes the roles, a user, made-up orders, a dashboard and two permalinks. Runs in Superset's own environment."""

import json
import sqlite3
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path
from uuid import UUID

from superset.app import create_app

STATE = Path(__file__).resolve().parent / "state"
CUSTOMERS = ["Acme", "Acme Labs", "AT&T", "Globex", "Initech", "O'Neil", "Umbrella", "Wayne"]
REGIONS = ["East", "North", "West"]


def write_orders():
    rows = [
        (CUSTOMERS[n % 8], REGIONS[n % 3], f"{date(2025, 1, 1) + timedelta(days=n)} 00:00:00.000000", 10 + n * 37 % 490)
        for n in range(400)
    ]
    with closing(sqlite3.connect(STATE / "orders.db")) as orders, orders:
        orders.execute("DROP TABLE IF EXISTS orders")
        orders.execute("CREATE TABLE orders (customer TEXT, region TEXT, day DATETIME, amount INTEGER)")
        orders.executemany("INSERT INTO orders VALUES (?, ?, ?, ?)", rows)


def native_filter(name, kind, target, **controls):
    return {
        "id": f"NATIVE_FILTER-{name.lower()}",
        "name": name,
        "type": "NATIVE_FILTER",
        "filterType": f"filter_{kind}",
        "targets": [target],
        "controlValues": controls,
        "defaultDataMask": {"extraFormData": {}, "filterState": {}, "ownState": {}},
        "cascadeParentIds": [],
        "scope": {"rootPath": ["ROOT_ID"], "excluded": []},
    }


def layout(chart):
    place = {"chartId": chart.id, "width": 12, "height": 70}
    return {
        "DASHBOARD_VERSION_KEY": "v2",
        "ROOT_ID": {"id": "ROOT_ID", "type": "ROOT", "children": ["GRID_ID"]},
        "GRID_ID": {"id": "GRID_ID", "type": "GRID", "children": ["ROW-1"], "parents": ["ROOT_ID"]},
        "ROW-1": {
            "id": "ROW-1",
            "type": "ROW",
            "children": ["CHART-1"],
            "parents": ["ROOT_ID", "GRID_ID"],
            "meta": {"background": "BACKGROUND_TRANSPARENT"},
        },
        "CHART-1": {
            "id": "CHART-1",
            "type": "CHART",
            "children": [],
            "parents": ["ROOT_ID", "GRID_ID", "ROW-1"],
            "meta": place,
        },
    }


def add_dashboard(session):
    from superset.connectors.sqla.models import SqlaTable
    from superset.models.core import Database
    from superset.models.dashboard import Dashboard
    from superset.models.slice import Slice

    for model in (Dashboard, Slice, SqlaTable, Database):
        for old in session.query(model).all():
            session.delete(old)
        session.flush()
    database = Database(database_name="orders", sqlalchemy_uri=f"sqlite:///{STATE / 'orders.db'}")
    table = SqlaTable(table_name="orders", database=database, main_dttm_col="day")
    session.add(table)
    session.flush()
    table.fetch_metadata()
    any_time = {"operator": "TEMPORAL_RANGE", "subject": "day", "comparator": "No filter"}
    form = {
        "viz_type": "table",
        "datasource": f"{table.id}__table",
        "query_mode": "aggregate",
        "groupby": ["customer"],
        "metrics": ["count", {"expressionType": "SQL", "sqlExpression": "SUM(amount)", "label": "amount"}],
        "adhoc_filters": [{"expressionType": "SIMPLE", "clause": "WHERE", **any_time}],
    }
    chart = Slice(
        slice_name="Orders by customer",
        viz_type="table",
        datasource_type="table",
        datasource_id=table.id,
        params=json.dumps(form),
    )
    session.add(chart)
    session.flush()

    def column(name):
        return {"datasetId": table.id, "column": {"name": name}}

    filters = [
        native_filter("Customer", "select", column("customer"), multiSelect=True),
        native_filter("Region", "select", column("region"), multiSelect=False),
        native_filter("Period", "time", {}),
        native_filter("Amount", "range", column("amount")),
    ]
    dashboard = Dashboard(
        dashboard_title="Orders",
        slug="orders",
        uuid=UUID("bd3647d4-ae76-43a8-a7cd-d05a91f8db06"),
        published=True,
        slices=[chart],
        position_json=json.dumps(layout(chart)),
        json_metadata=json.dumps({"native_filter_configuration": filters}),
    )
    session.add(dashboard)
    session.commit()
    return dashboard


def permalink(dashboard, shown, queried):
    from superset.commands.dashboard.permalink.create import CreateDashboardPermalinkCommand

    mask = {
        "id": "NATIVE_FILTER-customer",
        "filterState": {"value": [shown]},
        "extraFormData": {"filters": [{"col": "customer", "op": "IN", "val": [queried]}]},
    }
    return CreateDashboardPermalinkCommand(str(dashboard.id), {"dataMask": {mask["id"]: mask}}).run()


def main():
    write_orders()
    with create_app().test_request_context():
        from superset import appbuilder, db, security_manager
        from superset.utils.core import override_user

        # What `superset init` and `superset fab create-admin` do, without starting Superset twice more.
        if not security_manager.find_user("analyst"):
            appbuilder.add_permissions(update_perms=True)
            security_manager.sync_role_definitions()
            role = security_manager.find_role("Admin")
            security_manager.add_user("analyst", "Example", "User", "analyst@example.com", role, "example-password")
        with override_user(security_manager.find_user("analyst")):
            dashboard = add_dashboard(db.session)
            keys = {"right": permalink(dashboard, "Acme", "Acme"), "disagreeing": permalink(dashboard, "Acme", "Wayne")}
    (STATE / "permalinks.json").write_text(json.dumps(keys))


if __name__ == "__main__":
    main()
