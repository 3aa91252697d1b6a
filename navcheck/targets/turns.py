"""A lock that lets calls run concurrently, or lets one call run alone."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from navcheck.targets.deadline import off_the_clock


class Turns:
    def __init__(self) -> None:
        # Every call takes this lock to start. A call that must run alone holds it until it ends.
        self._door = asyncio.Lock()
        self.running = 0
        self._idle = asyncio.Event()
        self._idle.set()

    @asynccontextmanager
    async def take(self, *, alone: bool) -> AsyncIterator[None]:
        async with AsyncExitStack() as door:
            with off_the_clock():
                await door.enter_async_context(self._door)
                await (self._idle.wait() if alone else door.aclose())
            self.running += 1
            self._idle.clear()
            try:
                yield
            finally:
                self.running -= 1
                if not self.running:
                    self._idle.set()
