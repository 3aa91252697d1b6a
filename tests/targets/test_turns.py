import asyncio

import pytest

from navcheck.targets.deadline import call_deadline
from navcheck.targets.turns import Turns


def test_waiting_for_a_turn_does_not_use_up_the_deadline():
    turns, events = Turns(), []

    async def wait_then_hang():
        async with call_deadline(0), turns.take(alone=True):
            events.append("alone")
            await asyncio.Event().wait()

    async def scenario():
        async with turns.take(alone=False), turns.take(alone=False):
            waiting = asyncio.create_task(wait_then_hang())
            for _ in range(10):
                await asyncio.sleep(0)
            events.append("shared")
        await waiting

    with pytest.raises(TimeoutError):
        asyncio.run(scenario())
    assert events == ["shared", "alone"]
