"""Cases as the lines of a file that a person will read and edit."""

from collections.abc import Iterable
from pathlib import Path

from navcheck.files.text import display_name
from navcheck.model.case import Case
from navcheck.model.errors import NavcheckError
from navcheck.model.json_data import encode
from navcheck.model.validation import adapter


def case_line(case: Case) -> bytes:
    fields = adapter(Case).dump_python(case, mode="json", exclude_defaults=True)
    if len(case.expected_dashboard) == 1:
        fields["expected_dashboard"] = case.expected_dashboard[0]
    return encode(fields) + b"\n"


def refuse_to_overwrite(path: Path) -> None:
    if path.exists() or path.is_symlink():
        raise NavcheckError(f"{display_name(path)} already exists, and may hold someone's work. Name another file.")


def write_new_cases(path: Path, cases: Iterable[Case]) -> int:
    """Write a file that does not exist yet, and return the number of cases."""
    refuse_to_overwrite(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        return sum(bool(file.write(case_line(case))) for case in cases)
