"""A run's reviews. They lie in its reviews/ folder, and are only ever added to."""

from collections.abc import Iterable

from navcheck.model.json_data import encode
from navcheck.model.worksheet import Worksheet
from navcheck.project.files.writing import write_file
from navcheck.runs.store.disk import new_folder, read_lines
from navcheck.runs.store.run import StoredRun


def add_reviews(run: StoredRun, sheets: Iterable[Worksheet]) -> None:
    """Store the sheets beside the run: all of them, or none."""
    write_file(new_folder(run.folder / "reviews") / "sheets.jsonl", (encode(sheet) + b"\n" for sheet in sheets))


def current_reviews(run: StoredRun) -> list[Worksheet]:
    """Each reviewer's latest sheet on each case. Earlier ones stay on disk."""
    files = sorted(run.folder.glob("reviews/*/sheets.jsonl"))
    return list({(one.case_id, one.reviewer): one for file in files for one in read_lines(file, Worksheet)}.values())
