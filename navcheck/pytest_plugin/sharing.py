"""Running the engine from inside a pytest session."""

import asyncio
import json
import sqlite3
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
_LONGEST_WAIT_SECONDS = 7 * 24 * 3600


def run_on_thread(work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine on its own thread, because Playwright's sync fixtures hold the main thread's event loop."""
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)

    def run() -> T:
        with asyncio.Runner(loop_factory=lambda: loop):
            return loop.run_until_complete(task)

    with ThreadPoolExecutor(1, "navcheck") as pool:
        try:
            return pool.submit(run).result()
        finally:
            # After Ctrl-C or a test's timeout, the engine still closes its browser and stops the site.
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(task.cancel)


def once_among_workers(file: Path, key: str, make: Callable[[], T]) -> T:
    """The first process to ask makes the value, as JSON data; the others wait and read it.

    SQLite is the standard library's one portable lock that a crashed holder gives up.
    """
    with closing(sqlite3.connect(file, timeout=_LONGEST_WAIT_SECONDS, isolation_level=None)) as database:
        database.execute("BEGIN EXCLUSIVE")
        database.execute("CREATE TABLE IF NOT EXISTS made (key TEXT PRIMARY KEY, value TEXT)")
        found = database.execute("SELECT value FROM made WHERE key = ?", [key]).fetchone()
        value: T = json.loads(found[0]) if found else make()
        database.execute("INSERT OR IGNORE INTO made VALUES (?, ?)", [key, json.dumps(value)])
        database.execute("COMMIT")
    return value
