"""Keeps a Python target from ending the process, or holding up its exit, while it runs on the caller's event loop.

asyncio lets SystemExit and KeyboardInterrupt out of any task or callback stop the whole loop, and waits at exit for
each thread of its default executor. It has no hook for either, so the loop's scheduling methods are wrapped. The
wrappers act only on what a target scheduled, which they know by a context variable that its tasks inherit.
"""

import asyncio
import logging
import signal
import threading
import traceback
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Executor, Future
from contextlib import asynccontextmanager
from contextvars import Context, ContextVar
from functools import cache, partial
from typing import Any

from navcheck.model.errors import TargetError


class _Call:
    """One call of a target. Its tasks and callbacks may outlive it."""

    def __init__(self, scope: asyncio.Timeout) -> None:
        self.scope: asyncio.Timeout | None = scope
        self.exit: BaseException | None = None

    def run_callback(self, callback: Callable[..., object], *arguments: object) -> None:
        """Run a callback or task step, so that SystemExit or KeyboardInterrupt ends this call and not the loop."""
        try:
            callback(*arguments)
        except (SystemExit, KeyboardInterrupt) as error:
            if came_from_signal(error):
                raise
            task = getattr(callback, "__self__", None)
            if isinstance(task, asyncio.Task) and task.done() and not task.cancelled():
                task.exception()  # or asyncio logs it as never retrieved
            if self.scope is None:
                logging.getLogger("navcheck").warning("The target raised %s after a call.", type(error).__name__)
            elif self.exit is None:
                self.exit = error
                if not self.scope.expired():
                    self.scope.reschedule(0)


_CALL: ContextVar[_Call | None] = ContextVar("navcheck_target_call", default=None)


@asynccontextmanager
async def contained() -> AsyncIterator[None]:
    """Turns whatever the body or its tasks raise into a TargetError. Cancellation and real signals pass."""
    _guard_callbacks(asyncio.get_running_loop())
    _guard_default_executors()
    task = asyncio.current_task()
    assert task is not None
    cancellations, outer, call = task.cancelling(), _CALL.get(), _Call(asyncio.timeout(None))
    try:
        assert call.scope is not None
        async with call.scope:
            _CALL.set(call)
            yield
    except BaseException as error:
        if came_from_signal(error) or (isinstance(error, asyncio.CancelledError) and task.cancelling() > cancellations):
            raise
        raise _failure(call.exit or error) from None
    finally:
        call.scope = None
        _CALL.set(outer)
    if call.exit:
        raise _failure(call.exit)


def _failure(error: BaseException) -> TargetError:
    return TargetError("exception", f"{type(error).__name__}: {error}")


def came_from_signal(error: BaseException) -> bool:
    """Whether Ctrl-C or SIGTERM raised it, and not the code that was running."""
    if threading.current_thread() is not threading.main_thread():
        return False
    handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
    if signal.default_int_handler in handlers and isinstance(error, KeyboardInterrupt):
        return True  # that handler leaves no frame to know it by
    functions = (handler.func if isinstance(handler, partial) else handler for handler in handlers)
    codes = [getattr(function, "__code__", None) for function in functions]
    return any(frame.f_code in codes for frame, _ in traceback.walk_tb(error.__traceback__))


def on_daemon_thread(function: Callable[[], Any], loop: asyncio.AbstractEventLoop) -> "asyncio.Future[Any]":
    """Runs the function on a thread that, unlike an executor's, does not hold up the exit when it never returns."""
    outcome: Future[Any] = Future()
    outcome.set_running_or_notify_cancel()
    call = _CALL.get()

    def run() -> None:
        _CALL.set(call)
        try:
            outcome.set_result(function())
        except (StopIteration, GeneratorExit) as error:  # a future cannot carry these
            outcome.set_exception(RuntimeError(repr(error)))
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(outcome, loop=loop)


def _guard_callbacks(loop: asyncio.AbstractEventLoop) -> None:
    for name, callback_place in (("call_soon", 0), ("call_soon_threadsafe", 0), ("call_at", 1)):
        schedule = getattr(loop, name)
        if getattr(schedule, "func", None) is not _schedule_guarded:
            setattr(loop, name, partial(_schedule_guarded, schedule, callback_place))


def _schedule_guarded(
    schedule: Callable[..., Any], callback_place: int, *arguments: Any, context: Context | None = None, **named: Any
) -> Any:
    if not named and (call := _CALL.get() if context is None else context.get(_CALL)):
        arguments = (*arguments[:callback_place], call.run_callback, *arguments[callback_place:])
    return schedule(*arguments, context=context, **named)


@cache
def _guard_default_executors() -> None:
    """Make a target's `run_in_executor(None, ...)` use a daemon thread, which cannot block the exit.

    The event loop class is patched, not one loop, since a sync target may start its own with asyncio.run.
    """
    original = asyncio.BaseEventLoop.run_in_executor

    def run_in_executor(
        loop: asyncio.BaseEventLoop, executor: Executor | None, func: Callable[..., Any], *arguments: Any
    ) -> "asyncio.Future[Any]":
        if executor is None and _CALL.get():
            return on_daemon_thread(partial(func, *arguments), loop)
        return original(loop, executor, func, *arguments)

    asyncio.BaseEventLoop.run_in_executor = run_in_executor  # type: ignore[method-assign,assignment]
