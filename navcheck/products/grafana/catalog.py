"""A catalog from dashboards saved as JSON: exports, API replies and resources."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from navcheck.model.catalog import Catalog, Dashboard
from navcheck.model.text import quote
from navcheck.model.validation import validate
from navcheck.model.values import as_text, members
from navcheck.products.base import CatalogSource
from navcheck.products.grafana.links import ALL, time_name
from navcheck.products.grafana.panels import Declared, names_in, panels_of


class _Variable(BaseModel):
    name: str
    type: str = "query"
    label: str | None = None
    hide: int | str | None = None
    multi: bool | None = None
    includeAll: bool | None = None
    allValue: str | None = None
    skipUrlSync: bool | None = None
    query: Any = None
    datasource: Any = None
    regex: Any = None
    current: dict[str, Any] | None = None
    options: list[dict[str, Any]] | None = None


class _Templating(BaseModel):
    variables: list[_Variable] | None = None


class _Resource(BaseModel):
    kind: str
    spec: dict[str, Any]


class _Board(BaseModel):
    uid: str | None = None
    title: str | None = None
    description: str | None = None
    tags: list[str] | None = None
    templating: dict[str, Any] | None = None
    # Schema v2 has these in place of `templating`.
    variables: list[_Resource] | None = None


async def import_catalog(source: CatalogSource) -> Catalog:
    dashboards: dict[str, Dashboard] = {}
    for file, document in source.documents():
        for data in _boards_in(document):
            board = validate(_Board, data, file)
            if not board.uid:
                source.warn(f"{file}: left out a dashboard with no uid, since no link can name it.")
            elif board.uid in dashboards:
                source.warn(f"{file}: left out a second dashboard with the uid {quote(board.uid)}.")
            else:
                dashboards[board.uid] = validate(Dashboard, _dashboard(board, data, file, source), file)
    return Catalog(dashboards=tuple(dashboards.values()))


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


def _dashboard(board: _Board, data: dict[str, Any], file: str, source: CatalogSource) -> dict[str, Any]:
    listed = (board.templating or {}).get("list") or [
        {"type": one.kind.removesuffix("Variable").lower()} | one.spec for one in board.variables or ()
    ]
    declared = validate(_Templating, {"variables": listed}, file).variables or []
    variables = []
    for variable in declared:
        if variable.skipUrlSync or variable.type == "constant":
            source.warn(f"{file}: left out the variable {quote(variable.name)}, which no link can set.")
        else:
            variables.append(_variable(variable))
    time = time_name([variable.name for variable in declared])
    variables.append({"name": time, "type": "daterange"})
    uses = {variable.name: _as_declared(variable) for variable in declared}
    return {
        "slug": board.uid,
        "title": board.title,
        "description": board.description or None,
        "tags": [tag for tag in board.tags or () if tag],
        "route": f"/d/{board.uid}",
        "variables": variables,
        "panels": panels_of(data, uses, [one["name"] for one in variables if one["name"].strip()], time),
    }


def _as_declared(variable: _Variable) -> Declared:
    return Declared(
        uses=names_in([variable.query, variable.datasource, variable.regex, variable.allValue]),
        filters=variable.type != "interval",
        unnamed=variable.type in ("adhoc", "groupby"),
        # A custom value for All, such as `.*`, stands whatever the options are.
        derived=(variable.hide in (2, "hideVariable") or variable.type == "constant") and not variable.allValue,
    )


def _variable(variable: _Variable) -> dict[str, Any]:
    multi = bool(variable.multi) or variable.type in ("adhoc", "groupby")
    current = [as_text(value) for value in members((variable.current or {}).get("value"))]
    options = _options(variable)
    custom_all = variable.allValue if options and variable.includeAll else None
    if custom_all:
        options = {custom_all: "All"} | options
    if ALL in current or (variable.includeAll and current == ["All"]):
        current = [custom_all] if custom_all else []
    return {
        "name": variable.name,
        "multi": multi,
        "label": variable.label or None,
        "options": [{"value": value, "label": label if label != value else None} for value, label in options.items()],
        "default": (current if multi else current[0]) if current else None,
        "visible": variable.hide not in (2, "hideVariable"),
    }


def _options(variable: _Variable) -> dict[str, str | None]:
    """Labels by value. Options that were saved with a query are only what it gave on that day."""
    if variable.type != "custom":
        return {}
    pairs = [(as_text(option.get("text")), as_text(option.get("value"))) for option in variable.options or ()]
    if isinstance(variable.query, str) and variable.query and not variable.query.lstrip().startswith("["):
        if "$" in variable.query:
            return {}
        entries = [entry.replace("\\,", ",").strip() for entry in re.split(r"(?<!\\),", variable.query)]
        pairs = [(label.strip(), value.strip()) for label, _, value in (entry.rpartition(" : ") for entry in entries)]
    return {value: label or None for label, value in pairs if value and value != ALL}
