"""Makes the roles, two users, the dashboards and two permalinks. Runs in Superset's own environment."""

import json
from pathlib import Path

from superset.app import create_app

STATE = Path(__file__).resolve().parents[1] / "state"
# A Gamma user may sign in, and is refused every dashboard.
ROLES = {"analyst": "Admin", "visitor": "Gamma"}


def add_users():
    """What `superset init` and `superset fab create-admin` do, without starting Superset twice more."""
    from superset import appbuilder, security_manager

    if not security_manager.find_user("analyst"):
        appbuilder.add_permissions(update_perms=True)
        security_manager.sync_role_definitions()
    for name, role_name in ROLES.items():
        if not security_manager.find_user(name):
            role = security_manager.find_role(role_name)
            security_manager.add_user(name, "Example", name.title(), f"{name}@example.com", role, "example-password")


def remove_dashboards(session):
    from superset.connectors.sqla.models import SqlaTable
    from superset.models.core import Database
    from superset.models.dashboard import Dashboard
    from superset.models.slice import Slice

    for model in (Dashboard, Slice, SqlaTable, Database):
        for old in session.query(model).all():
            session.delete(old)
        session.flush()


def permalink(dashboard, shown, queried):
    from superset.commands.dashboard.permalink.create import CreateDashboardPermalinkCommand

    mask = {
        "id": "NATIVE_FILTER-customer",
        "filterState": {"value": [shown]},
        "extraFormData": {"filters": [{"col": "customer", "op": "IN", "val": [queried]}]},
    }
    return CreateDashboardPermalinkCommand(str(dashboard.id), {"dataMask": {mask["id"]: mask}}).run()


def main():
    # Superset's models can be imported only once its app exists.
    with create_app().test_request_context():
        from orders import add_orders
        from sales import add_sales
        from superset import db, security_manager
        from superset.utils.core import override_user

        add_users()
        with override_user(security_manager.find_user("analyst")):
            remove_dashboards(db.session)
            orders = add_orders(db.session, STATE / "warehouse.db")
            add_sales(db.session, STATE / "warehouse.db")
            keys = {"right": permalink(orders, "Acme", "Acme"), "disagreeing": permalink(orders, "Acme", "Wayne")}
    (STATE / "permalinks.json").write_text(json.dumps(keys))


if __name__ == "__main__":
    main()
