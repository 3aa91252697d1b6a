"""Which files of a folder are read as records. Any other that could hold some is a problem."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from navcheck.project.files.rows import SUFFIXES
from navcheck.project.files.text import display_name

_ENDINGS = ", ".join(SUFFIXES)


def files_in(paths: Sequence[Path], problems: list[str]) -> list[Path]:
    """Each file to read, once. A folder gives its files of records at any depth, in name order.

    Whatever else a folder holds goes to `problems`, but for hidden files, READMEs and lock files.
    """
    found: dict[object, Path] = {}
    others: dict[object, Path] = {}
    for path in paths:
        if not path.is_dir():
            found.setdefault(_identity(path), path)
            continue
        files = [file for file in walk(path) if _has_records(file) or not _is_housekeeping(file)]
        if not files:
            problems.append(f"{display_name(path)}: holds no {_ENDINGS} file")
        for file in files:
            (found if _has_records(file) else others).setdefault(_identity(file), file)
    problems += (f"{display_name(file)}: {_why_unread(file)}" for key, file in others.items() if key not in found)
    return list(found.values())


def _why_unread(file: Path) -> str:
    if not os.path.exists(file):  # noqa: PTH110 (Path.exists raises where access is denied)
        return "cannot be read: it is a broken link. Mend it, or delete it."
    if file.is_dir():
        return "cannot be read: the folder cannot be listed, or links to one that holds it. Mend it, or move it out."
    return f"would not be read: its name does not end in {_ENDINGS}. Rename it, or move it out of the folder."


def walk(folder: Path, skip: Collection[str] = ()) -> Iterator[Path]:
    """Every file that is not hidden, and every folder that cannot be entered. Names in `skip` count as hidden.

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
                if path.name.startswith((".", "~$")) or path.name in skip:
                    continue
                if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where access is denied)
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


def _has_records(file: Path) -> bool:
    return file.suffix.lower() in SUFFIXES and not os.path.isdir(file)  # noqa: PTH112 (as above)


def _is_housekeeping(file: Path) -> bool:
    name = file.name.lower()
    return name.partition(".")[0] == "readme" or name.endswith(".lock") or name in ("thumbs.db", "desktop.ini")
