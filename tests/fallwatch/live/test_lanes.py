import asyncio

import pytest

from fallwatch.portal.live import hub


@pytest.mark.parametrize("ticks", range(3))
def test_a_lane_ends_even_if_its_last_screen_leaves_just_as_something_changes(monkeypatch, ticks):
    monkeypatch.setattr(hub, "_MAX_GAP_S", 0)

    async def leave():
        lane = hub.Lane()
        task = asyncio.create_task(lane.run(None))
        await asyncio.sleep(0.02)
        lane.changed.set()
        for _ in range(ticks):
            await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task], timeout=1)
        return task.cancelled()

    assert asyncio.run(leave())
