"""The one way in for files of records: cases, subsets and worksheets."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from navcheck.files.json_rows import Row, json_rows
from navcheck.files.tables import table_rows
from navcheck.files.text import read_text
from navcheck.model import limits
from navcheck.model.errors import InputError

T = TypeVar("T")

TABLES = (".csv", ".tsv")
SUFFIXES = (".jsonl", ".ndjson", ".json", *TABLES)


def read_rows(path: Path, name: str, key: str, wrapper: str | None = None) -> Iterator[Row]:
    """`key` is a field that every record has. A file may be one JSON object that lists them under `wrapper`."""
    text = read_text(path, name)
    suffix = path.suffix.lower()
    if suffix in TABLES or (suffix not in SUFFIXES and not text.lstrip().startswith(("{", "["))):
        return table_rows(text, key)
    is_wrapped = wrapper and f'"{wrapper}"' in text[: limits.ROW_CHARACTERS]
    return json_rows(text, row_limit=limits.FILE_BYTES if is_wrapped else limits.ROW_CHARACTERS)


def build_each(
    rows: Iterator[Row], name: str, build: Callable[[Any, str], T], problems: list[str]
) -> Iterator[tuple[int, T]]:
    """(line, record) for each good row. `build` takes its data and place; every fault goes to `problems`."""
    for row in rows:
        place = f"{name}:{row.line}"
        try:
            if row.problem:
                raise InputError([f"{place}: {row.problem}"])
            yield row.line, build(row.data, place)
        except InputError as error:
            problems += error.problems
            if len(problems) >= limits.PROBLEMS_LISTED:
                return
