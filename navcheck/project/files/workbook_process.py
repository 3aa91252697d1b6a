"""A script that turns the .xlsx workbook on its stdin into JSON lines on its stdout: [sheet, row number, cells].

It runs in a process of its own, with bounded memory. Calamine allocates the whole rectangle between a sheet's corner
cells, and aborts the process when that fails, so a tiny file could otherwise end navcheck.
"""

import io
import json
import re
import sys
import zipfile
from contextlib import suppress
from datetime import datetime, time

NOT_A_WORKBOOK = 3
_ERROR_CELL = re.compile(rb'(<(?:\w+:)?c\s[^<>]*\bt=")e"')


def _cell_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        # A spreadsheet shows 15 digits, so 1.1 + 2.2 is 3.3.
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value).replace("\r\n", "\n")


def _unpacked(workbook: bytes, limit: int) -> io.BytesIO:
    """The workbook's XML, uncompressed. Errors such as #N/A are marked as text, or calamine would give empty cells."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook)) as source, zipfile.ZipFile(copy, "w") as target:
        parts = [part for part in source.infolist() if part.filename.lower().endswith((".xml", ".rels"))]
        if sum(part.file_size for part in parts) > limit:
            raise MemoryError
        for part in parts:
            target.writestr(part.filename, _ERROR_CELL.sub(rb'\1str"', source.read(part)))
    copy.seek(0)
    return copy


def _write_rows(workbook: io.BytesIO, limit: int) -> None:
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    book, written = CalamineWorkbook.from_filelike(workbook), 0
    for sheet in book.sheets_metadata:
        if sheet.typ != SheetTypeEnum.WorkSheet:
            continue
        for number, row in enumerate(book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False), 1):
            cells = list(map(_cell_text, row))
            while cells and not cells[-1].strip():
                cells.pop()
            if cells:
                line = json.dumps([sheet.name, number, cells], ensure_ascii=False, separators=(",", ":"))
                written += sys.stdout.buffer.write(line.encode() + b"\n")
                if written > limit:
                    raise MemoryError


def _main(memory_limit: int, unpacked_limit: int, text_limit: int) -> None:
    # Not every system has this limit, and a lower one may be in force already.
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (memory_limit, memory_limit))
    try:
        _write_rows(_unpacked(sys.stdin.buffer.read(), unpacked_limit), text_limit)
    except MemoryError:
        raise
    except Exception as error:
        print(error, file=sys.stderr)
        sys.exit(NOT_A_WORKBOOK)


if __name__ == "__main__":
    _main(*map(int, sys.argv[1:]))
