"""A target that is a Python callable, sync or async."""

import asyncio
import inspect
import pkgutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from navcheck.model.errors import NavcheckError, TargetError
from navcheck.model.json_data import encode
from navcheck.targets.base import parse_json
from navcheck.targets.containment import came_from_signal, contained, on_daemon_thread

Resolver = Callable[[dict[str, Any]], Any]


class PythonTarget:
    def __init__(self, function: Resolver) -> None:
        self._function = function

    async def ask(self, request: Any) -> Any:
        async with contained():
            if inspect.iscoroutinefunction(self._function):
                reply = self._function(request)
            else:
                reply = await on_daemon_thread(partial(self._function, request), asyncio.get_running_loop())
            if inspect.isawaitable(reply):
                reply = await reply
        try:
            return parse_json(encode(reply, keep_nan=True))
        except ValueError as error:
            raise TargetError("bad_reply", f"the reply is not JSON data: {error}") from None


def import_callable(name: str, folder: Path) -> Resolver:
    """Import a callable named as `package.module:function`, searching `folder` first."""
    if (entry := str(folder.absolute())) not in sys.path:
        sys.path.insert(0, entry)
    try:
        function: Resolver = pkgutil.resolve_name(name)
    except BaseException as error:
        if came_from_signal(error):
            raise
        raise NavcheckError(f"Cannot import the target {name}: {type(error).__name__}: {error}") from None
    if not callable(function):
        raise NavcheckError(f"The target {name} is not callable. Name it as package.module:function.")
    return function
