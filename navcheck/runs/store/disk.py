"""Reading and writing navcheck's own files so that a crash or a full disk never leaves half of one."""

import secrets
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from navcheck.model import limits
from navcheck.model.errors import NavcheckError
from navcheck.model.run import RUN_FORMAT
from navcheck.model.validation import adapter, explain
from navcheck.project.files.text import display_name, read_bytes
from navcheck.project.files.writing import write_file, writing

T = TypeVar("T")


def as_line(record: Any) -> bytes:
    return adapter(type(record)).dump_json(record, exclude_defaults=True) + b"\n"


def write_lines(path: Path, records: Iterable[Any]) -> None:
    write_file(path, map(as_line, records))


def write_record(path: Path, record: Any) -> None:
    write_file(path, [adapter(type(record)).dump_json(record, indent=1), b"\n"])


def new_folder(parent: Path) -> Path:
    """Create a folder under `parent` with a unique name that sorts by time."""
    with writing(parent):
        parent.mkdir(parents=True, exist_ok=True)
        while True:
            folder = parent / f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{secrets.token_hex(2)}"
            try:
                folder.mkdir()
            except FileExistsError:
                continue
            return folder


def check_format(version: Any, place: str) -> None:
    if version not in range(1, RUN_FORMAT + 1):
        newest = f"this navcheck reads up to {RUN_FORMAT}"
        raise NavcheckError(f"{place}: is in format {version}, and {newest}. Upgrade navcheck.")


def _parse(model: type[T], data: bytes, place: str) -> T:
    try:
        return adapter(model).validate_json(data)
    except ValidationError as error:
        for detail in error.errors():
            if detail["loc"] == ("format",):
                check_format(detail["input"], place)
        raise NavcheckError(f"{place}: is damaged: {explain(error, model, None, show_values=False)[0]}") from None


def read_record(path: Path, model: type[T]) -> T:
    name = display_name(path)
    return _parse(model, read_bytes(path, name, limits.SAVED_RUN_BYTES), name)


def read_lines(path: Path, model: type[T], *, torn_end: bool = False) -> Iterator[T]:
    """Yield the records of a JSONL file. With `torn_end`, skip a last line that a crash left incomplete."""
    name = display_name(path)
    try:
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                try:
                    if line.strip():
                        yield _parse(model, line, f"{name}:{number}")
                except NavcheckError:
                    if line.endswith(b"\n") or not torn_end:
                        raise
    except OSError as error:
        raise NavcheckError(f"{name}: cannot be read: {error.strerror}") from None


def file_inside(folder: Path, name: str) -> Path | None:
    """The path of the file `name` in `folder`, or None if it is missing or lies outside the folder.

    A stored run may come from anyone, so the file names in it are not trusted.
    """
    try:
        path = (folder / name).resolve()
        return path if path.is_relative_to(folder.resolve()) and path.is_file() else None
    except (OSError, RuntimeError, ValueError):
        return None
