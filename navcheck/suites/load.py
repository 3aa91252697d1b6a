"""Cases out of files and folders."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from navcheck.files.json_rows import json_rows
from navcheck.files.text import display_name, read_text
from navcheck.model import limits
from navcheck.model.case import Case, Entry
from navcheck.model.errors import InputError
from navcheck.model.text import quote
from navcheck.model.validation import validate

SUFFIXES = (".jsonl", ".ndjson", ".json")


def files_in(paths: Iterable[Path]) -> Iterator[Path]:
    """Each file once. A folder gives its case files at any depth, in name order, but for hidden ones."""
    seen = set()
    for path in paths:
        found = [path]
        if path.is_dir():
            found = sorted(file for file in path.rglob("*") if _is_case_file(file, path))
            if not found:
                raise InputError([f"{display_name(path)}: holds no {', '.join(SUFFIXES)} file"])
        for file in found:
            if file.resolve() not in seen:
                seen.add(file.resolve())
                yield file


def _is_case_file(file: Path, folder: Path) -> bool:
    hidden = any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts)
    return file.suffix.lower() in SUFFIXES and not hidden and not file.is_dir()


def read_cases(paths: Sequence[Path], root: Path | None = None) -> tuple[list[Entry], list[str]]:
    """The cases that can be read, and every problem. Files under `root` are named from there."""
    entries: list[Entry] = []
    problems: list[str] = []
    for path in files_in(paths):
        name = path.relative_to(root).as_posix() if root and path.is_relative_to(root) else display_name(path)
        try:
            _read_file(path, name, entries, problems)
        except InputError as error:
            problems += error.problems
        if len(problems) >= limits.PROBLEMS_LISTED:
            return entries, [*problems[: limits.PROBLEMS_LISTED], "Too many problems; the rest was not read."]
    return entries, [*problems, *duplicates(entries)]


def _read_file(path: Path, name: str, entries: list[Entry], problems: list[str]) -> None:
    for row in json_rows(read_text(path, name)):
        try:
            if row.problem:
                raise InputError([f"{name}:{row.line}: {row.problem}"])
            entries.append(Entry(validate(Case, row.data, f"{name}:{row.line}"), name, row.line))
        except InputError as error:
            problems += error.problems
            if len(problems) >= limits.PROBLEMS_LISTED:
                return


def duplicates(entries: Iterable[Entry]) -> Iterator[str]:
    first: dict[str, Entry] = {}
    for entry in entries:
        if (other := first.setdefault(entry.case.id, entry)) is not entry:
            cause = "the same prompt" if other.case.prompt == entry.case.prompt else "another prompt"
            yield f"{entry.place}: duplicate id {quote(entry.case.id)}: {other.place} has it too, with {cause}"


def load_cases(paths: Sequence[Path], root: Path | None = None) -> list[Entry]:
    entries, problems = read_cases(paths, root)
    if problems:
        raise InputError(problems)
    return entries
