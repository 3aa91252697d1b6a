"""The smoke subset: which cases to open, and what to pin on their pages."""

from collections.abc import Sequence
from pathlib import Path

from navcheck.files.json_rows import json_rows
from navcheck.files.text import display_name, read_text
from navcheck.model.case import Entry
from navcheck.model.errors import InputError
from navcheck.model.smoke import SubsetLine
from navcheck.model.text import quote, suggest
from navcheck.model.validation import validate
from navcheck.suites.load import files_in


def load_subset(
    paths: Sequence[Path], entries: Sequence[Entry], *, some_cases_only: bool = False
) -> dict[str, SubsetLine]:
    """By case id. An id that no case has is an error, unless `entries` are known to be some of the cases only."""
    cases = {entry.case.id: entry.case for entry in entries}
    subset: dict[str, SubsetLine] = {}
    problems: list[str] = []
    for path in files_in(paths):
        name = display_name(path)
        for row in json_rows(read_text(path, name)):
            place = f"{name}:{row.line}"
            try:
                if row.problem:
                    raise InputError([f"{place}: {row.problem}"])
                line = validate(SubsetLine, row.data, place)
            except InputError as error:
                problems += error.problems
                continue
            if line.id in subset:
                problems.append(f"{place}: the id {quote(line.id)} is listed twice")
            elif line.id in cases:
                subset[line.id] = line
            elif not some_cases_only:
                problems.append(f"{place}: no case has the id {quote(line.id)}. {suggest(line.id, cases)}")
    if problems:
        raise InputError(problems)
    return subset
