"""Rows out of an .xlsx workbook, as they would be in the CSV export of each sheet."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from navcheck.files import workbook_process
from navcheck.files.json_rows import Row
from navcheck.files.tables import MOST_TITLE_ROWS, Record, column_name, rows_of_records
from navcheck.files.text import read_bytes
from navcheck.model import limits
from navcheck.model.errors import InputError
from navcheck.model.text import quote, shorten


class Workbook:
    """An .xlsx file. Sheets with the column `key` are its `tables`, and other non-empty ones are `other_sheets`."""

    def __init__(self, path: Path, name: str, key: str) -> None:
        self._name, self._key = name, key
        self.tables: dict[str, list[Record]] = {}
        self.other_sheets: list[str] = []
        for sheet, records in _read_sheets(path, name).items():
            headers = [at for at, (_, cells) in enumerate(records[:MOST_TITLE_ROWS]) if key in map(column_name, cells)]
            if headers:
                # A row with only the key may be a title, so prefer a header that has other cells too.
                header = min(headers, key=lambda at: sum(map(bool, records[at][1])) == 1)
                self.tables[sheet] = records[header:]
            else:
                self.other_sheets.append(sheet)

    def rows(self) -> Iterator[Row]:
        for sheet, records in self.tables.items():
            yield from (row._replace(sheet=sheet) for row in rows_of_records(iter(records)))

    def sheet_warnings(self) -> list[str]:
        """A line for each sheet that is not read, or one for the workbook when none is."""
        if not self.tables:
            return [f"{self._name}: not read: no sheet has a {quote(self._key)} column"]
        return [f"{self._name}[{sheet}]: not read: it has no {quote(self._key)} column" for sheet in self.other_sheets]


def _read_sheets(path: Path, name: str) -> dict[str, list[Record]]:
    bounds = (limits.WORKBOOK_MEMORY_BYTES, limits.WORKBOOK_UNPACKED_BYTES, limits.FILE_BYTES)
    command = [sys.executable, "-P", workbook_process.__file__, *map(str, bounds)]
    done = subprocess.run(command, input=read_bytes(path, name), capture_output=True, check=False)
    if done.returncode == workbook_process.NOT_A_WORKBOOK:
        cause = shorten(done.stderr.decode(errors="replace").strip())
        raise InputError([f"{name}: not a workbook that can be read ({cause}). Save it with no password, or as CSV."])
    if done.returncode:
        memory, unpacked, text = (bound // limits.MEGABYTE for bound in bounds)
        passed = f"past the limit of {unpacked} MB unpacked, {text} MB of text or {memory:,} MB of memory"
        raise InputError([f"{name}: {passed}. Delete cells that lie far from the table, or split it."])
    sheets: dict[str, list[Record]] = {}
    for sheet, number, cells in map(json.loads, done.stdout.splitlines()):
        if sum(map(len, cells)) > limits.ROW_CHARACTERS:
            cause = f"a row is longer than the limit of {limits.ROW_CHARACTERS:,} characters"
            raise InputError([f"{name}[{sheet}]:{number}: {cause}"])
        sheets.setdefault(sheet, []).append((number, cells))
    return sheets
