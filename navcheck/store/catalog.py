"""Writes the user's catalog file: whole after an import, or with only some lines added."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from navcheck.files.json_edits import JsonEditor, Place
from navcheck.files.json_rows import start_of_first_row
from navcheck.files.text import display_name, read_bytes, read_text
from navcheck.model.catalog import Catalog, Panel
from navcheck.store.disk import write_file


def as_entry(panel: Panel) -> dict[str, Any]:
    return panel.model_dump(mode="json", exclude_defaults=True)


def write_catalog(path: Path, catalog: Catalog) -> None:
    """Write a whole catalog file, with defaults left out and each panel on one line."""
    text = catalog.model_dump_json(exclude_defaults=True, exclude={"dashboards": {"__all__": {"panels"}}}, indent=1)
    if catalog.json_schema:
        text = f'{{\n "$schema": {json.dumps(catalog.json_schema)},{text[1:]}'
    editor = JsonEditor(text)
    for place, dashboard in enumerate(catalog.dashboards):
        if dashboard.panels:
            editor.extend(("dashboards", place), "panels", [as_entry(panel) for panel in dashboard.panels])
    write_file(path, [editor.edited().encode(), b"\n"])


def add_to_catalog(path: Path, additions: Iterable[tuple[Place, str, Sequence[Any]]]) -> None:
    """Add items to a catalog file, keeping its layout: see `JsonEditor.extend`. The file is written as UTF-8."""
    data = read_bytes(path, display_name(path))
    try:
        text = data.decode()
    except UnicodeDecodeError:
        text = read_text(path, display_name(path))
    editor = JsonEditor(text, start_of_first_row(text))
    for addition in additions:
        editor.extend(*addition)
    write_file(path, [editor.edited().encode()])
