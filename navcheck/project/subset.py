"""A project's smoke subset, and the cases that it narrows a run to."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from navcheck.model.case import Entry
from navcheck.model.errors import NavcheckError
from navcheck.model.smoke import SubsetLine
from navcheck.project.cases.subset import load_subset
from navcheck.project.options import RunOptions
from navcheck.project.project import Project

Subset = Mapping[str, SubsetLine]


def find_subset(
    project: Project, given: Path | None, entries: Sequence[Entry], *, some_cases_only: bool
) -> Subset | None:
    """Load the smoke subset from `given`, the config or the default folder. Returns None if there is none."""
    if given or project.config.smoke_subset:
        paths = [given] if given else [project.path(path) for path in project.config.smoke_subset or ()]
    elif (project.folder / "smoke_subset").is_dir():
        paths = [project.folder / "smoke_subset"]
    else:
        return None
    return load_subset(paths, entries, some_cases_only=some_cases_only)


def within_subset(options: RunOptions, subset: Subset | None) -> RunOptions:
    """Narrow the selection to the smoke subset, unless cases were selected by id."""
    selection = options.selection
    if selection.ids:
        return options
    if subset is None:
        raise NavcheckError('There is no smoke subset. Write {"id": ...} lines in smoke_subset/, or pass --all.')
    among = {case_id for case_id in subset if selection.among is None or case_id in selection.among}
    return replace(options, selection=replace(selection, among=among))
