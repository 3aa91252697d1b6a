"""A call's time limit, which a target can hold while the call waits through no fault of its own."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar

_DEADLINE: ContextVar[tuple[asyncio.Timeout, float] | None] = ContextVar("navcheck_deadline", default=None)


@asynccontextmanager
async def call_deadline(seconds: float) -> AsyncIterator[None]:
    """As `asyncio.timeout`, around one `Target.ask`."""
    async with asyncio.timeout(seconds) as scope:
        token = _DEADLINE.set((scope, seconds))
        try:
            yield
        finally:
            _DEADLINE.reset(token)


@contextmanager
def off_the_clock() -> Iterator[None]:
    """The call cannot time out within this block, and has its whole time again after it."""
    deadline = _DEADLINE.get()
    if deadline is None or deadline[0].expired():
        yield
        return
    scope, seconds = deadline
    scope.reschedule(None)
    try:
        yield
    finally:
        scope.reschedule(asyncio.get_running_loop().time() + seconds)
