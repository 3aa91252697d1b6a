"""A catalog from dashboards saved as JSON: exports, API replies and resources."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from navcheck.model.catalog import Catalog
from navcheck.model.errors import NavcheckError
from navcheck.model.text import quote
from navcheck.model.validation import validate
from navcheck.products.base import CatalogSource
from navcheck.products.grafana.links import time_name
from navcheck.products.grafana.panels import Declared, names_in, panels_of
from navcheck.products.grafana.saved import SavedVariable, catalog_entry
from navcheck.products.grafana.times import saved_rules
from navcheck.products.reach import catalog_from_documents


class _Templating(BaseModel):
    variables: list[SavedVariable] | None = None


class _Resource(BaseModel):
    kind: str
    spec: dict[str, Any]


class _Board(BaseModel):
    uid: str | None = None
    title: str | None = None
    description: str | None = None
    tags: list[str] | None = None
    templating: dict[str, Any] | None = None
    # Schema v2 has these in place of `templating` and the time settings at the top.
    variables: list[_Resource] | None = None
    timeSettings: dict[str, Any] | None = None


async def import_catalog(source: CatalogSource) -> Catalog:
    return catalog_from_documents(source, _boards_in, _dashboard)


def _boards_in(data: Any) -> Iterator[dict[str, Any]]:
    if isinstance(data, list):
        for item in data:
            yield from _boards_in(item)
    elif isinstance(data, dict):
        if isinstance(data.get("spec"), dict) and isinstance(data.get("metadata"), dict):
            yield from _boards_in({"uid": data["metadata"].get("name")} | data["spec"])
        elif data.keys() & {"templating", "panels", "schemaVersion", "timeSettings", "elements"}:
            yield data
        else:
            yield from _boards_in(data.get("dashboard") or data.get("items"))


def _dashboard(data: dict[str, Any], file: str, source: CatalogSource) -> dict[str, Any]:
    board = validate(_Board, data, file)
    if not board.uid:
        cause = "a dashboard has no uid, so no link can name it"
        raise NavcheckError(f"{file}: {cause}. Export it from Grafana, which gives it one.")
    listed = (board.templating or {}).get("list") or [
        {"type": one.kind.removesuffix("Variable").lower()} | one.spec for one in board.variables or ()
    ]
    declared = validate(_Templating, {"variables": listed}, file).variables or []
    variables: dict[str, dict[str, Any]] = {}
    uses: dict[str, Declared] = {}
    for variable in declared:
        if not variable.name:
            source.warn(f"{file}: left out a variable with no name.")
            continue
        uses.setdefault(variable.name, _as_declared(variable))
        if variable.skipUrlSync or variable.type == "constant":
            source.warn(f"{file}: left out the variable {quote(variable.name)}, which no link can set.")
        elif variable.name in variables:
            source.warn(f"{file}: left out a second variable named {quote(variable.name)}; a link sets the first.")
        else:
            variables[variable.name] = catalog_entry(variable)
    time = time_name(list(uses))
    variables[time] = {"name": time, "type": "daterange"}
    return {
        "slug": board.uid,
        "title": board.title,
        "description": board.description or None,
        "tags": [tag for tag in board.tags or () if tag],
        "route": f"/d/{board.uid}",
        "variables": list(variables.values()),
        "panels": panels_of(data, uses, [name for name in variables if name.strip()], time),
        "link_rules": saved_rules(board.timeSettings or data),
    }


def _as_declared(variable: SavedVariable) -> Declared:
    return Declared(
        uses=names_in([variable.query, variable.datasource, variable.regex, variable.allValue]),
        filters=variable.type != "interval",
        unnamed=variable.type in ("adhoc", "groupby"),
        # A custom value for All, such as `.*`, stands whatever the options are.
        derived=(variable.is_hidden or variable.type == "constant") and not variable.allValue,
    )
