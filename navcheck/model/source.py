"""What the judge of pages asks the user's database, and what that answers."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from navcheck.model.json_data import digest

# No answer holds more rows, so navcheck's memory does not depend on the table's size.
MOST_ROWS = 2000
# A string, a quoted name or a comment. Nothing inside one is a parameter, or ends a statement.
SQL_INERT = re.compile(r"""('(?:[^']|'')*'|"(?:[^"]|"")*"|`[^`]*`|--[^\n]*|/\*.*?\*/)""", re.DOTALL)
SQL_PARAMETER = re.compile(r"(?<![:\w\\]):([^\W\d]\w*)")
# In a dashboard's `link_rules`: its product takes timestamps as they are stored, whatever the site's time zone.
DAYS_IN_UTC = "days_in_utc"

# "zoned" is a timestamp with a time zone. One without is taken to be in UTC.
ColumnKind = Literal["text", "integer", "number", "boolean", "date", "timestamp", "zoned", "other"]
# A "week" starts on Monday.
Grain = Literal["day", "week", "sunday_week", "month", "quarter", "year"]


def zone_of_days(link_rules: Mapping[str, Any], site_zone: str) -> str:
    """The time zone in which a dashboard with these rules counts days."""
    return "UTC" if link_rules.get(DAYS_IN_UTC) else site_zone


def sql_code(sql: str) -> str:
    """The SQL without its strings, quoted names and comments."""
    return SQL_INERT.sub(" ", sql)


def is_query(sql: str) -> bool:
    return re.match(r"[\s(]*(select|with)\b", sql_code(sql), re.IGNORECASE) is not None


class Question(NamedTuple):
    """One statement. Its values are bound to `:p0`, `:p1` and so on."""

    sql: str
    values: tuple[Any, ...] = ()
    # Set to have it run once more, and not answered from an earlier time.
    again_for: str = ""


class TableQuestion(NamedTuple):
    """Asks for a dashboard's table to be described."""

    table: str
    timezone: str


def key_of(question: Question | TableQuestion) -> str:
    return digest(list(question))


@dataclass(frozen=True, kw_only=True)
class TableColumn:
    """A column, with the SQL for it in the database's own dialect."""

    name: str
    kind: ColumnKind
    sql: str
    as_text: str
    # For a date or a timestamp: how to compare it with one, and the first day of its period in the site's time zone.
    comparable: str = ""
    periods: Sequence[tuple[Grain, str]] = ()

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("integer", "number")


@dataclass(frozen=True, kw_only=True)
class Table:
    # What follows `from`.
    sql: str
    columns: Sequence[TableColumn]
    # What keeps the first {rows} rows of an ordered query.
    limit: str

    def column(self, name: str) -> TableColumn | None:
        """The column of this name, in any letter case if none has it exactly."""
        alike = [one for one in self.columns if one.name.casefold() == name.casefold()]
        return next((one for one in alike if one.name == name), alike[0] if alike else None)


@dataclass(frozen=True, kw_only=True)
class SourceReply:
    """The answer to one question. Dates and timestamps are ISO text."""

    rows: Sequence[Sequence[Any]] = ()
    # False if there are more than MOST_ROWS.
    complete: bool = True
    table: Table | None = None
    # Why there is no answer. "not_stored" is for pages that are judged again with no database.
    failure: Literal["timeout", "unreachable", "refused", "not_stored"] | None = None
    message: str = ""
