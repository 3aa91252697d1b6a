"""Files that hold one document: a catalog, a config."""

import tomllib
from pathlib import Path
from typing import Any

from navcheck.model import limits
from navcheck.model.catalog import Catalog
from navcheck.model.errors import InputError
from navcheck.model.json_data import check_shape
from navcheck.model.validation import validate
from navcheck.project.files.json_rows import json_rows
from navcheck.project.files.text import display_name, read_text


def read_json(path: Path) -> Any:
    name = display_name(path)
    text = read_text(path, name)
    values = []
    for row in json_rows(text, row_limit=limits.FILE_BYTES):
        if row.problem:
            raise InputError([f"{name}:{row.line}: {row.problem}"])
        values.append(row.data)
    if text.lstrip().startswith("["):
        return values
    if len(values) != 1:
        raise InputError([f"{name}: must hold one JSON document, and holds {len(values)}"])
    return values[0]


def read_toml(path: Path) -> dict[str, Any]:
    name = display_name(path)
    try:
        data = tomllib.loads(read_text(path, name))
        check_shape(data)
    except ValueError as error:
        raise InputError([f"{name}: not valid TOML: {error}"]) from None
    except RecursionError:
        raise InputError([f"{name}: it is nested deeper than the limit of {limits.NESTING} levels"]) from None
    return data


def read_catalog(path: Path) -> Catalog:
    return validate(Catalog, read_json(path), display_name(path))
