"""Cases as the lines of a file that a person will read and edit."""

from collections.abc import Iterable
from pathlib import Path

from navcheck.model.case import Case
from navcheck.model.json_data import encode
from navcheck.model.validation import adapter
from navcheck.project.files.writing import write_file


def case_line(case: Case) -> bytes:
    fields = adapter(Case).dump_python(case, mode="json", exclude_defaults=True)
    if len(case.expected_dashboard) == 1:
        fields["expected_dashboard"] = case.expected_dashboard[0]
    return encode(fields) + b"\n"


def write_new_cases(path: Path, cases: Iterable[Case]) -> int:
    """Write a file that does not exist yet, and return the number of cases. With none, nothing is written."""
    lines = list(map(case_line, cases))
    if lines:
        write_file(path, lines, new=True)
    return len(lines)
