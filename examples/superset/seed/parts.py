"""The parts that the example's dashboards are made of: datasets, charts, native filters and layouts."""

import json
from uuid import UUID

from superset.connectors.sqla.models import SqlaTable
from superset.models.core import Database
from superset.models.dashboard import Dashboard
from superset.models.slice import Slice

ROOT = "ROOT_ID"


def add_dataset(session, path, name, time_column):
    """A table of a SQLite file."""
    database = session.query(Database).filter_by(database_name=path.stem).one_or_none()
    database = database or Database(database_name=path.stem, sqlalchemy_uri=f"sqlite:///{path}")
    table = SqlaTable(table_name=name, database=database, main_dttm_col=time_column)
    session.add(table)
    session.flush()
    table.fetch_metadata()
    return table


def add_chart(session, table, name, form):
    any_time = {"operator": "TEMPORAL_RANGE", "subject": table.main_dttm_col, "comparator": "No filter"}
    form = form | {
        "datasource": f"{table.id}__table",
        "adhoc_filters": [{"expressionType": "SIMPLE", "clause": "WHERE", **any_time}],
    }
    chart = Slice(
        slice_name=name,
        viz_type=form["viz_type"],
        datasource_type="table",
        datasource_id=table.id,
        params=json.dumps(form),
    )
    session.add(chart)
    session.flush()
    return chart


def native_filter(name, kind, table=None, column=None, *, within=ROOT, **controls):
    target = ({"datasetId": table.id} if table else {}) | ({"column": {"name": column}} if column else {})
    return {
        "id": f"NATIVE_FILTER-{name.lower().replace(' ', '_')}",
        "name": name,
        "type": "NATIVE_FILTER",
        "filterType": f"filter_{kind}",
        "targets": [target],
        "controlValues": controls,
        "defaultDataMask": {"extraFormData": {}, "filterState": {}, "ownState": {}},
        "cascadeParentIds": [],
        "scope": {"rootPath": [within], "excluded": []},
    }


class Layout:
    """A dashboard's tree of tabs, rows and charts."""

    def __init__(self):
        self.nodes = {ROOT: {"id": ROOT, "type": "ROOT", "children": [], "parents": []}}
        self.charts = []
        self.grid = self.add(ROOT, "GRID", "GRID_ID")

    def add(self, parent, kind, key, **meta):
        self.nodes[parent]["children"].append(key)
        parents = [*self.nodes[parent]["parents"], parent]
        self.nodes[key] = {"id": key, "type": kind, "children": [], "parents": parents, "meta": meta}
        return key

    def add_row(self, parent, charts, height):
        """`height` is in units of 8 pixels."""
        row = self.add(parent, "ROW", f"ROW-{charts[0].id}", background="BACKGROUND_TRANSPARENT")
        for chart in charts:
            self.add(row, "CHART", f"CHART-{chart.id}", chartId=chart.id, width=12 // len(charts), height=height)
        self.charts += charts


def add_dashboard(session, title, slug, uuid, layout, filters, **metadata):
    dashboard = Dashboard(
        dashboard_title=title,
        slug=slug,
        uuid=UUID(uuid),
        published=True,
        slices=list(layout.charts),
        position_json=json.dumps({"DASHBOARD_VERSION_KEY": "v2", **layout.nodes}),
        json_metadata=json.dumps({"native_filter_configuration": filters, **metadata}),
    )
    session.add(dashboard)
    session.commit()
    return dashboard
