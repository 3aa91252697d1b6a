"""The files and the API that an importer reads, and a record of what was read and what could not be."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from navcheck.model.errors import NavcheckError
from navcheck.products.base import SiteApi
from navcheck.project.files.documents import read_json
from navcheck.project.files.folders import walk
from navcheck.project.files.text import display_name, read_text

_NEVER_READ = {"artifacts", "node_modules", "venv", "cases", "smoke_subset"}
_DASHBOARD_KEY = re.compile(r"\b(uid|panels|templating|schemaVersion|elements|parameters|dashcards|ordered_cards)\b")


@dataclass
class Source:
    """A `CatalogSource`. What it records of a file is its path from `folder`, the config's."""

    paths: Sequence[Path]
    folder: Path
    own_catalog: Path
    api: SiteApi
    # Each file that was read, by the name that the importer knows it by.
    read: dict[str, str] = field(default_factory=dict)
    # The problems of each file or part that could not be read.
    unread: dict[str, list[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def files(self, *suffixes: str, within: str = "") -> Iterator[tuple[str, str]]:
        for name, file in self._found(suffixes, within):
            yield from self._read(name, file, _text)

    def documents(self) -> Iterator[tuple[str, Any]]:
        for _, file in self._found([".json"], ""):
            yield from self._read(self._place_of(file), file, _document)

    def cannot_read(self, part: str, problem: str) -> None:
        self.unread.setdefault(part, []).append(problem)

    def warn(self, message: str) -> None:
        self.notes.append(message)

    def is_in_a_folder_read(self, place: str) -> bool:
        file = Path(os.path.normpath(self.folder.resolve() / place))
        return any(file.is_relative_to(path.resolve()) for path in self.paths)

    def _place_of(self, file: Path) -> str:
        return Path(os.path.relpath(file.parent.resolve() / file.name, self.folder.resolve())).as_posix()

    def _found(self, suffixes: Sequence[str], within: str) -> Iterator[tuple[str, Path]]:
        for path in self.paths:
            if not path.is_dir():
                yield path.name, path
                continue
            folder = path / within if (path / within).is_dir() else path
            # Inside the product's own folder, any name may be a board's.
            is_the_products = within and (folder != path or folder.name == within)
            for file in walk(folder, skip=() if is_the_products else _NEVER_READ):
                if os.path.isdir(file):  # noqa: PTH112 (Path.is_dir raises where access is denied)
                    if not os.access(file, os.R_OK | os.X_OK):
                        self.cannot_read(self._place_of(file), f"{display_name(file)}: the folder cannot be listed")
                elif file.suffix.lower() in suffixes and os.path.realpath(file) != os.path.realpath(self.own_catalog):
                    yield file.relative_to(folder).as_posix(), file

    def _read(self, name: str, file: Path, read: Callable[[Path], Any]) -> Iterator[tuple[str, Any]]:
        place = self._place_of(file)
        try:
            if self.read.get(name, place) != place:
                raise NavcheckError(f"{display_name(file)}: {self.read[name]} has the same name. Import only one.")
            content = read(file)
        except NavcheckError as error:
            self.cannot_read(place, str(error))
        else:
            self.read[name] = place
            yield name, content


def _text(file: Path) -> str:
    return read_text(file, display_name(file))


def _document(file: Path) -> Any:
    """A JSON file's data. It is None for a file that is not strict JSON and plainly no dashboard, as a tsconfig."""
    try:
        return read_json(file)
    except NavcheckError:
        text = _text(file).rstrip()
        if text.endswith(("}", "]")) and text.count("{") == text.count("}") and not _DASHBOARD_KEY.search(text):
            return None
        raise
