"""Which files of a folder are read as records, and which are left unread."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from navcheck.files.rows import SUFFIXES, TEXT_SUFFIXES, is_workbook
from navcheck.files.text import display_name
from navcheck.files.workbooks import Workbook
from navcheck.model.errors import InputError


def files_in(paths: Sequence[Path]) -> Iterator[Path]:
    """Each file to read, once. A folder gives its files of records at any depth, in name order."""
    seen = set()
    for path in paths:
        found = [path]
        if path.is_dir():
            found = list(filter(_is_read, _walk(path)))
            if not found:
                raise InputError([f"{display_name(path)}: holds no {', '.join(SUFFIXES)} file"])
        for file in found:
            if (identity := _identity(file)) not in seen:
                seen.add(identity)
                yield file


def unread_in(paths: Sequence[Path], key: str) -> Iterator[str]:
    """A line for each file, folder or sheet that `files_in` passes over and that could be meant as records."""
    in_folders = [file for path in paths if path.is_dir() for file in _walk(path)]
    named = [path for path in paths if not path.is_dir()]
    read = {_identity(file) for file in (*named, *filter(_is_read, in_folders))}
    for file in {_identity(file): file for file in (*in_folders, *named)}.values():
        name, is_read = display_name(file), _identity(file) in read
        if file.is_symlink() and not os.path.exists(file):  # noqa: PTH110 (Path.exists raises where access is denied)
            yield f"{name}: not read: it is a broken link"
        elif file.is_dir():
            yield f"{name}: not read: the folder cannot be listed, or links to one that holds it"
        elif is_workbook(file):
            # One that cannot be opened is an error when it is read.
            with suppress(InputError):
                workbook = Workbook(file, name, key)
                if is_read:
                    yield from workbook.sheet_warnings()
                elif (sheets := len(workbook.tables)) > 1:
                    yield f"{name}: not read, as its export lies beside it; check that all {sheets} sheets are exported"
        elif not is_read and not _is_housekeeping(file):
            yield f"{name}: not read: its name does not end in {', '.join(SUFFIXES)}"


def _walk(folder: Path) -> Iterator[Path]:
    """Every file that is not hidden, and every folder that cannot be entered.

    Linked folders come last, so that a file which is reached twice goes by its own name.
    """
    visited, roots = set(), [folder]
    above = {_identity(parent) for parent in folder.resolve().parents}
    while roots:
        found, pending = [], [roots.pop(0)]
        while pending:
            current = pending.pop()
            if (identity := _identity(current)) in visited:
                continue
            visited.add(identity)
            if identity in above or not os.access(current, os.R_OK | os.X_OK):
                found.append(current)
                continue
            for path in sorted(current.iterdir()):
                if path.name.startswith((".", "~$")):
                    continue
                if not path.is_dir():
                    found.append(path)
                else:
                    (roots if path.is_symlink() else pending).append(path)
        yield from sorted(found)


def _identity(path: Path) -> object:
    """A key that is equal for all paths to the same file, including links."""
    with suppress(OSError):
        status = path.stat()
        if status.st_ino:
            return status.st_dev, status.st_ino
    return os.path.realpath(path)


def _is_read(file: Path) -> bool:
    return file.suffix.lower() in SUFFIXES and not file.is_dir() and not (is_workbook(file) and _has_export(file))


def _has_export(workbook: Path) -> bool:
    beside = workbook.parent.iterdir()
    return any(file.stem == workbook.stem and file.suffix.lower() in TEXT_SUFFIXES for file in beside)


def _is_housekeeping(file: Path) -> bool:
    name = file.name.lower()
    return name.startswith("readme") or name.endswith(".lock") or name in ("thumbs.db", "desktop.ini")
