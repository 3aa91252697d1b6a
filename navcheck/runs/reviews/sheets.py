"""Blank worksheets out, and filled ones in."""

import dataclasses
import difflib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from navcheck.model.errors import InputError
from navcheck.model.json_data import encode
from navcheck.model.text import quote, shorten, suggest
from navcheck.model.validation import validate
from navcheck.model.worksheet import QUESTIONS, Worksheet
from navcheck.project.files.rows import build_each, read_rows
from navcheck.project.files.tables import Cells
from navcheck.project.files.text import display_name
from navcheck.runs.reviews.subjects import Subject
from navcheck.runs.store.run import StoredRun

# Shown to the reviewer, and not read back.
_CONTEXT = ("prompt", "answer", "url", "screenshot")
_CHOICES = ("reviewer_verdict", "suggested_fix_category")
_TEXTS = ("primary_failure_reason", "suggested_fix_category", "review_notes")
_READ_BACK = ("case_id", "run_id", "reviewer", "reviewer_verdict", *QUESTIONS, *_TEXTS)
_KNOWN = {*_CONTEXT, *(field.name for field in dataclasses.fields(Worksheet))}
_ANSWERS: dict[str, bool | None] = {
    **dict.fromkeys(("true", "yes", "y", "1", "wahr", "vrai", "verdadero"), True),
    **dict.fromkeys(("false", "no", "n", "0", "falsch", "faux", "falso"), False),
    **dict.fromkeys(("", "null", "n/a", "na"), None),
}
# A spreadsheet cell holds 32,767 characters.
_LONGEST_ANSWER = 8000


def blank_sheets(run: StoredRun, subjects: Sequence[Subject], reviewer: str) -> list[dict[str, Any]]:
    return [
        {
            "case_id": subject.case_id,
            "run_id": run.info.run_id,
            "reviewer": reviewer,
            "prompt": subject.prompt,
            "answer": subject.error or shorten(encode(subject.reply).decode(), _LONGEST_ANSWER),
            "url": subject.url,
            "screenshot": subject.screenshot,
            "reviewer_verdict": None,
            **dict.fromkeys(QUESTIONS),
            **dict.fromkeys(_TEXTS, ""),
        }
        for subject in subjects
    ]


def _from_cells(cells: Cells) -> dict[str, Any]:
    # The apostrophe that kept a cell from being a formula is no part of its text.
    data: dict[str, Any] = {name: re.sub(r"^'(?=[=+@-])", "", text) or None for name, text in cells.items()}
    for name in cells.keys() & QUESTIONS.keys():
        data[name] = _ANSWERS.get(cells[name].casefold(), cells[name])
    for name in cells.keys() & _CHOICES:
        data[name] = cells[name].casefold().replace(" ", "_")
    return data


def _own_columns(data: dict[str, Any], place: str) -> list[str]:
    """A line of notes for each filled column of the reviewer's own. One that is a slip for a missing one is refused."""
    missing = [name for name in _READ_BACK if name not in data]
    own = {name: value for name, value in data.items() if name not in _KNOWN and value not in (None, "")}
    for name in own:
        if meant := difflib.get_close_matches(name[:100].casefold(), missing, n=1, cutoff=0.8):
            raise InputError([f"{place}: unknown field {quote(name)}. Did you mean {quote(meant[0])}?"])
    return [f"{name}: {value if isinstance(value, str) else encode(value).decode()}" for name, value in own.items()]


def read_sheets(path: Path, run: StoredRun, reviewer: str | None = None) -> tuple[list[Worksheet], int]:
    """The filled sheets, and how many were left blank. Any fault refuses the whole file."""
    name, run_id = display_name(path), run.info.run_id
    case_ids = dict.fromkeys(entry.case.id for entry in run.entries)
    seen: set[tuple[str, str]] = set()

    def build(data: Any, place: str) -> Worksheet | None:
        own_notes: list[str] = []
        if isinstance(data, dict):
            data = _from_cells(data) if isinstance(data, Cells) else data
            own_notes = _own_columns(data, place)
            data = {
                key: value
                for key, value in data.items()
                if key in _KNOWN and key not in _CONTEXT and (value is not None or key in QUESTIONS)
            }
            if all(value in (None, "") for key, value in data.items() if key not in ("case_id", "run_id", "reviewer")):
                if own_notes:
                    cause = f"it has no reviewer_verdict, so {quote(own_notes[0])} would be lost"
                    raise InputError([f"{place}: {cause}. Give it a verdict, or delete the row."])
                return None
            data |= {"reviewer": reviewer} if reviewer and not data.get("reviewer") else {}
        sheet = validate(Worksheet, data, place)
        if sheet.run_id != run_id:
            raise InputError([f"{place}: run_id: {quote(sheet.run_id)} is not this run, {run_id}"])
        if sheet.case_id not in case_ids:
            hint = suggest(sheet.case_id, case_ids)
            raise InputError([f"{place}: case_id: the run has no {quote(sheet.case_id)}. {hint}"])
        if (sheet.case_id, sheet.reviewer) in seen:
            raise InputError([f"{place}: case_id: {quote(sheet.case_id)} is reviewed twice by {quote(sheet.reviewer)}"])
        seen.add((sheet.case_id, sheet.reviewer))
        return dataclasses.replace(sheet, review_notes="\n".join(filter(None, [sheet.review_notes, *own_notes])))

    problems: list[str] = []
    rows = [sheet for _, sheet in build_each(read_rows(path, name, "case_id"), name, build, problems)]
    sheets = [sheet for sheet in rows if sheet]
    if problems or not sheets:
        raise InputError([*(problems or [f"{name}: no sheet has a reviewer_verdict"]), "Nothing was imported."])
    return sheets, len(rows) - len(sheets)
