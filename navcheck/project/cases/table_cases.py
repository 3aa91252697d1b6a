"""Builds a case from a table row. A cell is text unless the catalog gives it a type; lists and matchers are JSON."""

import re
from collections.abc import Mapping
from typing import Any

from navcheck.model.catalog import Catalog, Variable
from navcheck.model.errors import InputError
from navcheck.model.text import quote
from navcheck.model.values import Unreadable, canonical, members
from navcheck.project.files.json_rows import parse_value
from navcheck.project.files.tables import Cells

_ALWAYS_TEXT = ("id", "after", "variant_of", "prompt", "notes", "type", "lang", "expected_category")
_BY_NAME = ("expected_bindings", "expected_unresolved", "relevance_grades")
_MIDNIGHT = re.compile(r"(?<=^\d{4}-\d\d-\d\d)[ T]00:00(:00)?$")
_HOW_TO_WRITE = {"number": "as in 1234.5", "date": "as YYYY-MM-DD", "boolean": "as true or false"}


def _structured(text: str) -> Any:
    """Parse a cell as JSON if it looks meant as JSON. "[draft]" stays text, while `["a", "b"` is an error."""
    if text.startswith(("[", "{")):
        try:
            return parse_value(text)
        except ValueError as error:
            if re.match(r"""[\[{\s]+["'“‘\d]""", text):
                raise ValueError(f"{quote(text)} is {error}") from None
    return text


def _typed(text: str, variable: Variable | None) -> Any:
    value = _structured(text)
    if variable is None or not isinstance(value, str) or variable.type == "string":
        return value
    if text.lower() == "null":
        return None
    value = _MIDNIGHT.sub("", text).lower()
    if isinstance(canonical(value, variable.kind), Unreadable):
        raise ValueError(
            f"{quote(text)} is not {variable.kind}; write it {_HOW_TO_WRITE.get(variable.type, 'as JSON')}"
        )
    is_json = variable.type == "boolean" or re.fullmatch(r"-?(0|[1-9]\d*)(\.\d{1,9})?", value)
    return parse_value(value) if is_json and variable.type != "date" else value


def _declared(slugs: Any, catalog: Catalog | None) -> Mapping[str, Variable]:
    known = catalog.by_slug if catalog else {}
    dashboards = [known[slug] for slug in map(str, members(slugs)) if slug in known]
    return {name: variable for dashboard in dashboards for name, variable in dashboard.by_name.items()}


def case_fields(cells: Cells, place: str, catalog: Catalog | None) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    # Whole fields first: the dashboard decides the variables' types.
    for column, text in sorted(cells.items(), key=lambda cell: "." in cell[0]):
        field, _, name = column.partition(".")
        try:
            if not text:
                continue
            if column == "tags" and isinstance(_structured(text), str):
                fields[column] = [tag.strip() for tag in text.split(",") if tag.strip()]
                continue
            if not name or field not in _BY_NAME:
                plain = _MIDNIGHT.sub("", text) if column == "as_of" else text
                fields[column] = text if column in _ALWAYS_TEXT else _structured(plain)
                continue
            declared = _declared(fields.get("expected_dashboard"), catalog) if field == "expected_bindings" else {}
            if name not in declared:
                name = next((known for known in declared if known.casefold() == name.casefold()), name)
            given = fields.setdefault(field, {})
            if not isinstance(given, dict) or name in given:
                raise ValueError(f"the column {field} gives it too")
            given[name] = _typed(text, declared.get(name))
        except ValueError as error:
            raise InputError([f"{place}: {column}: {error}"]) from None
    # In a table with binding columns, a row that fills none expects no binding.
    has_binding_columns = any(column.partition(".")[0] == "expected_bindings" for column in cells)
    if has_binding_columns and "expected_dashboard" in fields:
        fields.setdefault("expected_bindings", {})
    return fields
