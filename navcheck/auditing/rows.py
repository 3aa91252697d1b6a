"""From a log's row to a case with no labels, and the answer that it got."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, tzinfo
from typing import Any

from navcheck.files.json_rows import Row
from navcheck.files.tables import Cells, column_name
from navcheck.model import expressions
from navcheck.model.case import Case
from navcheck.model.errors import NavcheckError
from navcheck.model.run import Attempt, Failure
from navcheck.model.text import quote, suggest
from navcheck.model.values import as_text

FIELDS = ("prompt", "link", "text", "time")
_ABSENT = object()
_SPREADSHEET_DATE = re.compile(r"(\d\d?)([./])(\d\d?)\2(\d{4})(?:[ ,].*)?", re.ASCII)


def parse_fields(given: Sequence[str]) -> dict[str, str]:
    """Where each field is in a row, from flags such as `--field prompt=question`."""
    places = dict(zip(FIELDS, FIELDS, strict=True))
    for text in given:
        name, _, place = map(str.strip, text.partition("="))
        if name not in FIELDS or not place:
            raise NavcheckError(
                f"--field takes NAME=PLACE, as in prompt=question, not {quote(text)}. {suggest(name, FIELDS)}"
            )
        places[name] = place
    return places


class RowReader:
    def __init__(self, places: dict[str, str], timezone: tzinfo) -> None:
        self._places, self._timezone = places, timezone
        self._are_expressions = {name: _is_expression(place) for name, place in places.items()}
        # The rows whose time could not be read.
        self.undated = 0
        # The fields that were named by a flag and that no row has had yet.
        self.unseen = {name for name, place in places.items() if place != name}

    def read(self, row: Row, file: str) -> tuple[Case, Attempt]:
        """A row that cannot be read becomes a case whose answer is an error."""
        case_id, prompt = f"row-{row.sheet and f'{row.sheet}-'}{row.line}", None
        try:
            if row.problem or not isinstance(row.data, dict):
                raise ValueError(row.problem or "it is not an object")
            prompt, link, text, time = (self._value(name, row.data) for name in FIELDS)
            if not _has_text(prompt):
                raise ValueError(
                    f"it has no text at {quote(self._places['prompt'])}; name the field with --field prompt="
                )
            if link is _ABSENT and text is _ABSENT:
                raise ValueError('it has no "link" or "text"; name the field with --field link= or --field text=')
            attempt = Attempt(id=case_id, reply=_reply(link, text))
        except ValueError as error:
            time, attempt = None, Attempt(id=case_id, error=Failure("bad_row", f"{row.place_in(file)}: {error}"))
        as_of = self._day(time) if time not in (None, "", _ABSENT) else None
        words = prompt.strip() if isinstance(prompt, str) and prompt.strip() else "(a row that could not be read)"
        return Case(id=case_id, prompt=words, as_of=as_of, expected_status=("ready", "unsupported")), attempt

    def _value(self, name: str, data: dict[str, Any]) -> Any:
        place = self._places[name]
        value = data.get(column_name(place) if isinstance(data, Cells) else place, _ABSENT)
        if value is _ABSENT and place != name and self._are_expressions[name] and not isinstance(data, Cells):
            # JMESPath cannot tell a missing key from null. `unseen` catches a path that is wrong for every row.
            value = expressions.evaluate(place, data)
        if value is not None and value is not _ABSENT:
            self.unseen.discard(name)
        return value

    def _day(self, time: Any) -> date | None:
        """The day of an ISO time, of seconds or milliseconds since 1970, or of a date as a spreadsheet saves it."""
        text = as_text(time).strip()
        with suppress(ValueError, OverflowError, OSError):
            if re.fullmatch(r"\d{9,13}(\.\d+)?", text, re.ASCII):
                seconds = float(text) / (1000 if float(text) > 1e11 else 1)
                return datetime.fromtimestamp(seconds, UTC).astimezone(self._timezone).date()
            if found := _SPREADSHEET_DATE.fullmatch(text):
                first, second, year = int(found[1]), int(found[3]), int(found[4])
                # 3/4/2026 is in March or in April, by where it was saved.
                if found[2] == "." or first > 12 or first == second:
                    return date(year, second, first)
                if second > 12:
                    return date(year, first, second)
            instant = datetime.fromisoformat(text)
            return (instant.astimezone(self._timezone) if instant.tzinfo else instant).date()
        self.undated += 1
        return None


def _is_expression(place: str) -> bool:
    with suppress(ValueError):
        return bool(expressions.checked(place))
    return False


def _has_text(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _reply(link: Any, text: Any) -> Any:
    """A link is stored as an answer in the contract's shape, and prose as it is."""
    if isinstance(text, list) and all(isinstance(piece, str) for piece in text):
        text = "".join(text)
    for name, value in (("link", link), ("text", text)):
        if _has_text(value):
            return {"results": [{"open_url": value.strip()}]} if name == "link" else value
        if not (value is _ABSENT or isinstance(value, str | None)):
            raise ValueError(f"its {name} is {quote(value)}, not text")
    return {"status": "unsupported", "message": "The log has no answer."}
