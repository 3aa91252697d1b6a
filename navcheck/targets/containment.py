"""The threads and the event loop on which a Python target runs, so that it cannot end navcheck or hold up its exit."""

import asyncio
import logging
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from concurrent.futures import thread as executor_threads
from contextlib import contextmanager
from contextvars import Context, ContextVar, copy_context
from functools import partial
from typing import Any

if sys.platform == "win32":
    from asyncio import ProactorEventLoop as _EventLoop
else:
    from asyncio import SelectorEventLoop as _EventLoop

# Tells a call that one of its tasks or callbacks tried to end the process. They inherit it from the call.
ON_EXIT: ContextVar[Callable[[BaseException], None] | None] = ContextVar("navcheck_on_exit", default=None)


class TargetLoop(_EventLoop):
    """An event loop on a daemon thread. Unlike any other, it survives a SystemExit in a task or callback."""

    def __init__(self) -> None:
        super().__init__()
        # When the callback that is running began, by time.monotonic().
        self._busy_since: float | None = None
        # Threads that are stuck must not use up the pool. A new one starts only when none is idle.
        self.set_default_executor(ThreadPoolExecutor(sys.maxsize))
        self.thread = threading.Thread(target=self._serve, name="navcheck-target", daemon=True)
        self.thread.start()

    def blocked_for(self) -> float:
        """For how many seconds one callback has kept the loop from running any other."""
        since = self._busy_since
        return 0 if since is None else time.monotonic() - since

    def _serve(self) -> None:
        asyncio.set_event_loop(self)
        # A target may stop the loop, or exit from a socket's callback, and other calls still need the loop.
        while not self.is_closed():
            self._guarded(self.run_forever)

    def _run_callback(self, callback: Callable[..., object], *arguments: object) -> None:
        self._busy_since = time.monotonic()
        try:
            self._guarded(callback, *arguments)
        finally:
            self._busy_since = None

    def _guarded(self, callback: Callable[..., object], *arguments: object) -> None:
        try:
            callback(*arguments)
        except (SystemExit, KeyboardInterrupt) as error:
            task = getattr(callback, "__self__", None)
            if isinstance(task, asyncio.Task) and task.done() and not task.cancelled():
                task.exception()  # or asyncio logs it as never retrieved
            (ON_EXIT.get() or log_stray_exit)(error)

    def call_soon(self, callback: Any, *args: Any, context: Context | None = None) -> asyncio.Handle:  # type: ignore[override]
        return super().call_soon(self._run_callback, callback, *args, context=context)

    def call_soon_threadsafe(self, callback: Any, *args: Any, context: Context | None = None) -> asyncio.Handle:  # type: ignore[override]
        return super().call_soon_threadsafe(self._run_callback, callback, *args, context=context)

    def call_at(self, when: float, callback: Any, *args: Any, context: Context | None = None) -> asyncio.TimerHandle:  # type: ignore[override]
        return super().call_at(when, self._run_callback, callback, *args, context=context)


_loops: list[TargetLoop] = []
_choosing_loop = threading.Lock()


def target_loop(*, give_up_after: float = float("inf")) -> TargetLoop:
    """The process's loop for targets, or a new one if that has been blocked for `give_up_after` seconds.

    It outlives a run, because a target's module does, with its clients and locks that are bound to one loop.
    """
    with _choosing_loop:
        if not _loops or not _loops[-1].thread.is_alive() or _loops[-1].blocked_for() > give_up_after:
            _loops.append(TargetLoop())
        return _loops[-1]


def log_stray_exit(error: BaseException) -> None:
    logging.getLogger("navcheck").warning("The target raised %s after a call.", type(error).__name__)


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


def on_daemon_thread(function: Callable[[], Any]) -> "asyncio.Future[Any]":
    """Run the function on a thread that, unlike an executor's, does not hold up the exit when it never returns."""
    outcome: Future[Any] = Future()
    outcome.set_running_or_notify_cancel()
    threading.Thread(target=copy_context().run, args=(lambda: outcome.set_result(function()),), daemon=True).start()
    return asyncio.wrap_future(outcome)


@contextmanager
def executors_left_behind() -> Iterator[None]:
    """Keep Python from waiting at exit for the executor threads that a target starts within this block.

    They are daemons, as the threads that start them are, but concurrent.futures joins even those, and has no switch.
    """
    joined_at_exit: Any = getattr(executor_threads, "_threads_queues", {})
    earlier = set(threading.enumerate())
    try:
        yield
    finally:
        for thread in threading.enumerate():
            if thread.daemon and thread not in earlier:
                joined_at_exit.pop(thread, None)
