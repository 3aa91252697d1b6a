"""A target that is a Python callable, sync or async."""

import asyncio
import inspect
import math
import pkgutil
import sys
import time
import types
from collections.abc import AsyncIterator, Awaitable, Callable, Generator, Iterator
from concurrent.futures import Future, InvalidStateError
from contextlib import asynccontextmanager, contextmanager, suppress
from contextvars import ContextVar
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from navcheck.model.errors import NavcheckError, TargetError
from navcheck.model.json_data import encode
from navcheck.targets.base import Target, parse_json
from navcheck.targets.containment import (
    ON_EXIT,
    came_from_signal,
    executors_left_behind,
    log_stray_exit,
    on_daemon_thread,
    target_loop,
)
from navcheck.targets.deadline import off_the_clock, seconds_allowed
from navcheck.targets.turns import Turns

Resolver = Callable[[dict[str, Any]], Any]

# How long past the timeout a blocked loop is waited for, before the other calls move to a new one.
_PATIENCE_SECONDS = 10
_PULSE_SECONDS = 0.05
# A loop that was blocked for less than this share of the timeout is not why a call overran.
_NOTABLE_SHARE = 0.1
_ON_CALLERS_LOOP = ContextVar("navcheck_on_callers_loop", default=False)


class _Ending(NamedTuple):
    """What the target returned or raised. A future cannot carry every kind of exception."""

    value: Any = None
    error: BaseException | None = None


def _ending_of(function: Callable[[], Any]) -> _Ending:
    try:
        return _Ending(function())
    except BaseException as error:
        if came_from_signal(error):
            raise
        return _Ending(error=error)


class _AsyncCall:
    """One call on an event loop, with how long it took and how long the loop was blocked meanwhile."""

    def __init__(self, loop: asyncio.AbstractEventLoop, begin: Callable[[], Awaitable[Any]]) -> None:
        self.loop = loop
        self._ending: Future[_Ending] = Future()
        self._task: asyncio.Task[None] | None = None
        self.began: float | None = None
        self._ended: float | None = None
        self._blocked = self._own = 0.0
        self._pulse_due = self._step_began = math.inf
        loop.call_soon_threadsafe(self._start, begin)

    async def wait(self, seconds: float, is_abandoned: Callable[[], bool]) -> _Ending | None:
        """The call's ending, or None if it overran, or never began. Its time counts from when it begins."""
        ending = asyncio.wrap_future(self._ending)
        try:
            while not self._ending.done() and self._elapsed() <= seconds and (self.began or not is_abandoned()):
                await asyncio.wait([ending], timeout=min(seconds - self._elapsed(), 1))
            return self._ending.result() if self._ending.done() and self._elapsed() <= seconds else None
        finally:
            # This succeeds only while there is no ending, and keeps a call that has not begun from beginning.
            if self._ending.cancel():
                self.loop.call_soon_threadsafe(self._cancel)

    def was_held_up(self, seconds: float) -> bool:
        """Whether something other than its own code blocked the loop, which may be why it overran."""
        now = self._ended or time.monotonic()
        own = self._own + max(0, now - self._step_began)
        blocked = self._blocked + max(0, now - self._pulse_due)
        return own < seconds and blocked - own > seconds * _NOTABLE_SHARE

    def _elapsed(self) -> float:
        return (self._ended or time.monotonic()) - self.began if self.began else 0

    def _start(self, begin: Callable[[], Awaitable[Any]]) -> None:
        ON_EXIT.set(self._exit)
        self._task = self.loop.create_task(self._run(begin))

    def _cancel(self) -> None:
        if self._task:
            self._task.cancel()

    def _exit(self, error: BaseException) -> None:
        if self._ending.done():
            log_stray_exit(error)
        self._end(_Ending(error=error))
        self._cancel()

    def _end(self, ending: _Ending) -> None:
        self._ended = self._ended or time.monotonic()
        with suppress(InvalidStateError):
            self._ending.set_result(ending)

    def _pulse(self) -> None:
        if not self._ending.done():
            now = time.monotonic()
            self._blocked += max(0, now - self._pulse_due - _PULSE_SECONDS)
            self._pulse_due = now + _PULSE_SECONDS
            self.loop.call_later(_PULSE_SECONDS, self._pulse)

    async def _run(self, begin: Callable[[], Awaitable[Any]]) -> None:
        async def call() -> Any:
            return await begin()

        if self._ending.done():
            return
        self.began = time.monotonic()
        self._pulse()
        try:
            self._end(_Ending(await self._timed(call().__await__())))
        except BaseException as error:
            if came_from_signal(error):
                raise
            self._end(_Ending(error=error))

    @types.coroutine
    def _timed(self, steps: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        """Await a coroutine, and add up how long its own steps keep the loop."""
        step: Callable[[], Any] = partial(steps.send, None)
        while True:
            self._step_began = began = time.monotonic()
            try:
                awaited = step()
            except StopIteration as stop:
                return stop.value
            finally:
                self._step_began = math.inf
                self._own += time.monotonic() - began
            try:
                step = partial(steps.send, (yield awaited))
            except BaseException as error:
                step = partial(steps.throw, error)


class _PythonTarget:
    """Calls a sync function on a thread for each call, and an async one on one loop for all calls.

    A call that overran while another blocked that loop is repeated alone, so that only the one to blame is a timeout.
    """

    def __init__(self, function: Resolver) -> None:
        self._function = function
        self._turns = Turns()

    async def ask(self, request: Any) -> Any:
        seconds = seconds_allowed() or math.inf
        # The time is kept here, since the caller's clock would run while a call waits for a blocked loop.
        with off_the_clock():
            ending = None
            for alone in (False, True):
                async with self._turns.take(alone=alone):
                    if ending := await self._call(deepcopy(request), seconds):
                        break
        if ending is None:
            raise TimeoutError
        if ending.error is not None:
            raise TargetError("exception", f"{type(ending.error).__name__}: {ending.error}")
        try:
            return parse_json(encode(ending.value, keep_nan=True))
        except ValueError as error:
            raise TargetError("bad_reply", f"the reply is not JSON data: {error}") from None

    async def _call(self, request: Any, seconds: float) -> _Ending | None:
        """The call's ending, or None if it was held up. Raises TimeoutError if it overran by itself."""
        begin = partial(self._function, request)
        if inspect.iscoroutinefunction(self._function):
            return await _awaited(begin, seconds)
        began = time.monotonic()
        ending: _Ending = await asyncio.wait_for(on_daemon_thread(partial(_ending_of, begin)), seconds)
        if inspect.isawaitable(ending.value):
            return await _awaited(lambda: ending.value, seconds - (time.monotonic() - began))
        return ending


async def _awaited(begin: Callable[[], Awaitable[Any]], seconds: float) -> _Ending | None:
    def usable_loop() -> asyncio.AbstractEventLoop:
        if _ON_CALLERS_LOOP.get():
            return asyncio.get_running_loop()
        return target_loop(give_up_after=seconds + _PATIENCE_SECONDS)

    call = _AsyncCall(usable_loop(), begin)
    ending = await call.wait(seconds, lambda: usable_loop() is not call.loop)
    if ending is None and not call.began:
        return await _awaited(begin, seconds)
    if ending is None and not call.was_held_up(seconds):
        raise TimeoutError
    return ending


@asynccontextmanager
async def calling(function: Resolver) -> AsyncIterator[Target]:
    with executors_left_behind():
        yield _PythonTarget(function)


@contextmanager
def on_callers_loop() -> Iterator[None]:
    """Within this block, an async target runs on the running loop, which its clients and pools may be bound to."""
    token = _ON_CALLERS_LOOP.set(True)
    try:
        yield
    finally:
        _ON_CALLERS_LOOP.reset(token)


def _search_first(folder: Path) -> None:
    if (entry := str(folder.absolute())) not in sys.path:
        sys.path.insert(0, entry)


async def import_callable(name: str, folder: Path) -> Resolver:
    """Import a callable named as `package.module:function`, searching `folder` first."""
    _search_first(folder)
    load = partial(_ending_of, partial(pkgutil.resolve_name, name))

    async def load_on_loop() -> _Ending:
        return load()

    if _ON_CALLERS_LOOP.get():
        ending = load()
    else:
        # What a module opens as it is imported may be bound to that thread or loop, so it is the one for its calls.
        loop = target_loop(give_up_after=_PATIENCE_SECONDS)
        ending = await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(load_on_loop(), loop))
        if "main thread" in str(ending.error):  # it sets a signal handler
            ending = load()
    if ending.error is not None:
        raise NavcheckError(f"Cannot import the target {name}: {type(ending.error).__name__}: {ending.error}")
    function: Resolver = ending.value
    if not callable(function):
        raise NavcheckError(f"The target {name} is not callable. Name it as package.module:function.")
    return function
