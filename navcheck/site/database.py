"""The user's warehouse. navcheck only reads it, in transactions that are rolled back, and creates no file."""

import asyncio
import math
import re
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError, NoSuchModuleError, SQLAlchemyError

from navcheck.model.errors import NavcheckError
from navcheck.model.source import MOST_ROWS, SQL_INERT, Question, SourceReply, Table, TableQuestion
from navcheck.model.text import shorten
from navcheck.project.config.schema import SourceConfig
from navcheck.project.files.text import display_name
from navcheck.site import dialects

_STATEMENTS_AT_ONCE = 4
_SAMPLE_ROWS = 100
_READ_ONLY = dict.fromkeys(("postgresql", "redshift", "oracle"), "set transaction read only")
_READ_ONLY |= dict.fromkeys(("mysql", "mariadb"), "start transaction read only")
# By the dialect or the module that is missing.
_PACKAGES = {
    "duckdb": "duckdb-engine",
    "psycopg": "'psycopg[binary]'",
    "psycopg2": "psycopg2-binary",
    "MySQLdb": "mysqlclient",
    "snowflake": "snowflake-sqlalchemy",
    "bigquery": "sqlalchemy-bigquery",
    "redshift": "sqlalchemy-redshift",
    "databricks": "databricks-sqlalchemy",
    "clickhouse": "clickhouse-sqlalchemy",
    "trino": "'trino[sqlalchemy]'",
}


class Database:
    def __init__(self, engine: Engine, threads: ThreadPoolExecutor, timeout: float, timezone: str) -> None:
        self._engine, self._threads, self._timeout, self._zone = engine, threads, timeout, ZoneInfo(timezone)
        # A statement's time starts when it does, so one that waits its turn does not time out.
        self._turns = asyncio.Semaphore(_STATEMENTS_AT_ONCE)
        self._asked: dict[Question | TableQuestion, asyncio.Task[SourceReply]] = {}

    async def ask(self, question: Question | TableQuestion) -> SourceReply:
        """Answer a question, from memory if it was asked before. A failure is in the reply, and is never raised."""
        if question not in self._asked:
            self._asked[question] = asyncio.create_task(self._answer(question))
        return await self._asked[question]

    async def _answer(self, question: Question | TableQuestion) -> SourceReply:
        if isinstance(question, TableQuestion):
            return await self.within_timeout(lambda connection: self._describe(connection, question))
        return await self.within_timeout(lambda connection: self._select(connection, question))

    async def within_timeout(self, work: Callable[[Connection], SourceReply]) -> SourceReply:
        in_use: list[Any] = []
        async with self._turns:
            running = asyncio.get_running_loop().run_in_executor(self._threads, self._in_transaction, work, in_use)
            try:
                return await asyncio.wait_for(running, self._timeout)
            except TimeoutError:
                message = f"a statement took over {self._timeout:g} s; raise [source] timeout"
                return SourceReply(failure="timeout", message=message)
            finally:
                # Each driver has its own name for stopping the statement that is running.
                for stop in filter(
                    None, [getattr(one, name, None) for one in in_use for name in ("interrupt", "cancel")]
                ):
                    with suppress(Exception):
                        stop()

    def _in_transaction(self, work: Callable[[Connection], SourceReply], in_use: list[Any]) -> SourceReply:
        try:
            connection = self._engine.connect()
        except (SQLAlchemyError, OSError) as error:
            return SourceReply(failure="unreachable", message=_cause(error))
        # Closing it rolls the transaction back.
        with connection:
            in_use.append(connection.connection.dbapi_connection)
            try:
                if statement := _READ_ONLY.get(self._engine.dialect.name):
                    connection.exec_driver_sql(statement)
                return work(connection)
            except (SQLAlchemyError, ValueError, OverflowError) as error:
                is_lost = isinstance(error, DBAPIError) and error.connection_invalidated
                return SourceReply(failure="unreachable" if is_lost else "refused", message=_cause(error))
            finally:
                in_use.clear()

    def _fetch(self, connection: Connection, question: Question, most: int) -> tuple[list[str], Sequence[Any]]:
        sql = SQL_INERT.sub(lambda inert: inert[0].replace(":", r"\:"), question.sql)
        values = {f"p{place}": self._bindable(value) for place, value in enumerate(question.values)}
        with connection.execute(text(sql), values, execution_options={"stream_results": True}) as result:
            # Those of `keys()` may be in another letter case.
            return [column[0] for column in result.cursor.description], result.fetchmany(most)

    def _bindable(self, value: Any) -> Any:
        return str(value) if isinstance(value, date) and self._engine.dialect.name == "sqlite" else value

    def _select(self, connection: Connection, question: Question) -> SourceReply:
        _, rows = self._fetch(connection, question, MOST_ROWS + 1)
        plain = [[self._plain(cell) for cell in row] for row in rows[:MOST_ROWS]]
        return SourceReply(rows=plain, complete=len(rows) <= MOST_ROWS)

    def _plain(self, cell: Any) -> Any:
        if isinstance(cell, Decimal | float):
            return (int(cell) if cell == int(cell) else float(cell)) if math.isfinite(cell) else None
        if isinstance(cell, datetime) and cell.tzinfo:
            return str(cell.astimezone(self._zone).replace(tzinfo=None))
        return cell if isinstance(cell, int | str | None) else str(cell)

    def _describe(self, connection: Connection, question: TableQuestion) -> SourceReply:
        dialect = self._engine.dialect
        source, limit = dialects.from_clause(question.table, dialect), dialects.forms_of(dialect)["limit"]
        first = (f"{'' if limit.startswith('limit') else 'order by 1 '}{limit}").format(rows=_SAMPLE_ROWS)
        names, rows = self._fetch(connection, Question(f"select * from {source} {first}"), _SAMPLE_ROWS)
        columns = []
        for place, name in enumerate(names):
            samples = [row[place] for row in rows if row[place] is not None]
            if not samples and len(rows) == _SAMPLE_ROWS:
                sql = dialects.quoted(name, dialect)
                filled = Question(f"select {sql} from {source} where {sql} is not null {first}")
                samples = [row[0] for row in self._fetch(connection, filled, _SAMPLE_ROWS)[1]]
            columns.append(dialects.describe_column(name, samples, dialect, question.timezone))
        return SourceReply(table=Table(sql=source, columns=columns, limit=limit))


def _cause(error: Exception) -> str:
    """The driver's own first line, without the statement and its values."""
    lines = str(getattr(error, "orig", None) or error).strip().splitlines()
    return shorten(lines[0] if lines else type(error).__name__, 300)


@lru_cache(maxsize=8192)
def _local_date(instant: str | None, zone: str) -> str | None:
    return instant and str(datetime.fromisoformat(instant).replace(tzinfo=UTC).astimezone(ZoneInfo(zone)).date())


def _prepare_sqlite(connection: Any, record: object) -> None:
    connection.execute("pragma query_only = on")
    connection.create_function("local_date", 2, _local_date, deterministic=True)
    # SQLite's own knows only ASCII.
    connection.create_function("lower", 1, lambda cell: None if cell is None else str(cell).lower(), deterministic=True)


def _file_of(url: URL, folder: Path) -> Path:
    path = folder / (url.database or "").removeprefix("file:")
    if not path.is_file():
        raise NavcheckError(f"[source] url: there is no database at {display_name(path)}.")
    return path.resolve()


def _engine_for(address: str, folder: Path) -> Engine:
    try:
        url = make_url(re.sub("^postgres:", "postgresql:", address.strip()))
    except (ArgumentError, ValueError):
        raise NavcheckError("[source] url: is no SQLAlchemy URL, such as sqlite:///shop.db.") from None
    backend, options = url.get_backend_name(), dict[str, Any]()
    if backend == "sqlite":
        url = url.set(database=_file_of(url, folder).as_uri(), query={"mode": "ro", "uri": "true"})
    elif backend == "duckdb" and not (url.database or "").startswith("md:"):
        url = url.set(database=str(_file_of(url, folder)))
        options = {"read_only": True, "config": {"temp_directory": ""}}
    try:
        engine = create_engine(url, connect_args=options, hide_parameters=True)
    except (NoSuchModuleError, ImportError) as error:
        missing = getattr(error, "name", None) or backend
        if missing not in _PACKAGES and isinstance(error, NoSuchModuleError):
            raise NavcheckError(f"[source] url: SQLAlchemy has no dialect {url.drivername} installed.") from None
        raise NavcheckError(f"[source] needs a driver. Run: pip install {_PACKAGES.get(missing, missing)}") from None
    except (SQLAlchemyError, ValueError, TypeError) as error:
        raise NavcheckError(f"[source] url: {_cause(error)}") from None
    if backend == "sqlite":
        event.listen(engine, "connect", _prepare_sqlite)
    return engine


@asynccontextmanager
async def open_database(config: SourceConfig, folder: Path, timezone: str) -> AsyncIterator[Database]:
    """Connect, or raise NavcheckError. A file's path is relative to `folder`."""
    engine, threads = _engine_for(config.url, folder), ThreadPoolExecutor(4 * _STATEMENTS_AT_ONCE, "navcheck-source")
    try:
        database = Database(engine, threads, config.timeout, timezone)
        if (reply := await database.within_timeout(lambda connection: SourceReply())).failure:
            raise NavcheckError(f"[source] url: cannot connect: {reply.message}")
        yield database
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        engine.dispose()
