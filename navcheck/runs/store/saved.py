"""Saves a whole run, except its screenshots and traces, as one JSON file, and reads it back."""

import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pydantic_core

from navcheck.model import limits
from navcheck.model.errors import NavcheckError
from navcheck.model.json_data import encode
from navcheck.model.run import FORMAT
from navcheck.project.files.text import display_name, read_bytes
from navcheck.project.files.writing import write_file
from navcheck.runs.store.disk import check_format
from navcheck.runs.store.run import StoredRun

# A saved file may come from anyone, so the names in it must not lead out of a folder.
_SAFE_NAME = re.compile(r"([\w-]+/){0,3}[\w-]+\.jsonl?", re.ASCII)
# Blank worksheets, and whatever else a user has put in a run's folder, are no part of the run.
_OWN_NAME = re.compile(
    r"(run|catalog|summary)\.json|(cases|answers|baseline)\.jsonl|reviews/[\w-]+/sheets\.jsonl"
    r"|smoke/[\w-]+/((smoke|summary)\.json|(results|baseline)\.jsonl)",
    re.ASCII,
)


def save(run: StoredRun, path: Path) -> None:
    write_file(path, _within_limit(_pieces(run), run, path))


def _within_limit(pieces: Iterator[bytes], run: StoredRun, path: Path) -> Iterator[bytes]:
    """Stop before writing a file that `unpack` would refuse."""
    size = 0
    for piece in pieces:
        size += len(piece)
        if size > limits.SAVED_RUN_BYTES:
            raise NavcheckError(
                f"Cannot write {display_name(path)}: the run is larger than the limit of "
                f"{limits.SAVED_RUN_BYTES // limits.MEGABYTE} MB for a saved file. "
                f"Copy its folder instead, which serves wherever a run is named: {display_name(run.folder)}"
            )
        yield piece


def _pieces(run: StoredRun) -> Iterator[bytes]:
    """Yield the saved file's bytes, with one record on each line so that a committed file gives readable diffs."""
    summary = run.summary
    head = {"format": FORMAT, "run_id": summary.run_id, "passed": summary.passed, "metrics": summary.metrics}
    yield encode(head)[:-1] + b',\n"cases":'
    yield from _array(run.folder / "results.jsonl")
    yield b',\n"files":{'
    names = sorted(file.relative_to(run.folder).as_posix() for file in run.folder.rglob("*.json*"))
    names = [name for name in names if _OWN_NAME.fullmatch(name)]
    for place, name in enumerate(names):
        yield (b",\n" if place else b"\n") + encode(name) + b":"
        if name.endswith(".jsonl"):
            yield from _array(run.folder / name)
        else:
            yield encode(pydantic_core.from_json((run.folder / name).read_bytes()))
    yield b"}}\n"


def _array(path: Path) -> Iterator[bytes]:
    yield b"["
    with path.open("rb") as file:
        for place, line in enumerate(filter(bytes.strip, file)):
            yield (b",\n" if place else b"\n") + line.strip()
    yield b"]"


def unpack(path: Path) -> StoredRun:
    """Unpack a saved file into a temporary folder, which lasts as long as the returned run does."""
    name = display_name(path)
    try:
        data = read_bytes(path, name, limits.SAVED_RUN_BYTES).removeprefix(b"\xef\xbb\xbf")
        document = pydantic_core.from_json(data, allow_inf_nan=False)
        check_format(document["format"], name)
        files = {**document["files"], "results.jsonl": document["cases"]}
        if "run.json" not in files or not all(map(_SAFE_NAME.fullmatch, files)):
            raise ValueError
        scratch = TemporaryDirectory(prefix="navcheck-")
        for file, content in files.items():
            records = content if file.endswith(".jsonl") else [content]
            write_file(Path(scratch.name, file), (encode(record) + b"\n" for record in records))
    except (ValueError, KeyError, TypeError):
        raise NavcheckError(f"{name}: not a whole run as --save writes it.") from None
    return StoredRun(Path(scratch.name), keep_alive=scratch)
