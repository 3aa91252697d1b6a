"""The timeout for one call, which a target can suspend while it waits for something that is not the call's fault."""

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


def seconds_allowed() -> float | None:
    """The timeout of the call in progress, for a target that keeps the time itself."""
    deadline = _DEADLINE.get()
    return deadline[1] if deadline else None


@contextmanager
def off_the_clock() -> Iterator[None]:
    """Suspend the call's timeout within this block, and restart it in full afterwards."""
    deadline = _DEADLINE.get()
    if deadline is None or deadline[0].expired() or deadline[0].when() is None:
        yield
        return
    scope, seconds = deadline
    scope.reschedule(None)
    try:
        yield
    finally:
        scope.reschedule(asyncio.get_running_loop().time() + seconds)
