"""A target that is a Python callable, sync or async."""

import asyncio
import inspect
import pkgutil
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from navcheck.model.errors import NavcheckError, TargetError
from navcheck.model.json_data import encode
from navcheck.targets.base import parse_json

Resolver = Callable[[dict[str, Any]], Any]


class PythonTarget:
    def __init__(self, function: Resolver) -> None:
        self._function = function

    async def ask(self, request: Any) -> Any:
        try:
            is_async = inspect.iscoroutinefunction(self._function)
            reply = self._function(request) if is_async else await self._on_a_thread(request)
            if inspect.isawaitable(reply):
                reply = await reply
        except (Exception, SystemExit) as error:
            raise TargetError("exception", f"{type(error).__name__}: {error}") from None
        try:
            return parse_json(encode(reply, keep_nan=True))
        except ValueError as error:
            raise TargetError("bad_reply", f"the reply is not JSON data: {error}") from None

    def _on_a_thread(self, request: Any) -> "asyncio.Future[Any]":
        """A daemon thread, unlike an executor's, does not hold up the exit when a call never returns."""
        outcome: Future[Any] = Future()
        outcome.set_running_or_notify_cancel()

        def call() -> None:
            try:
                outcome.set_result(self._function(request))
            except StopIteration as error:  # a future cannot carry it
                outcome.set_exception(RuntimeError(repr(error)))
            except (Exception, SystemExit) as error:
                outcome.set_exception(error)

        threading.Thread(target=call, daemon=True).start()
        return asyncio.wrap_future(outcome)


def import_callable(name: str, folder: Path) -> Resolver:
    """`package.module:function`, looked for in `folder` first."""
    if (entry := str(folder.absolute())) not in sys.path:
        sys.path.insert(0, entry)
    try:
        function: Resolver = pkgutil.resolve_name(name)
    except (Exception, SystemExit) as error:
        raise NavcheckError(f"Cannot import the target {name}: {type(error).__name__}: {error}") from None
    if not callable(function):
        raise NavcheckError(f"The target {name} is not callable. Name it as package.module:function.")
    return function
