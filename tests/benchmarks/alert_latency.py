"""From raising an incident to its arrival on a board, and at a webhook and a push service.

python -m tests.benchmarks.alert_latency [ROUNDS]
"""

import asyncio
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import aiohttp
import numpy as np

from tests.support import footage
from tests.support.receivers import HttpReceiver, Phone
from tests.support.server import Server

BOARDS, BUSY_CAMERAS = 10, 2


async def _seen_at(board, words):
    while words not in await board.receive_str(timeout=30):
        pass
    return time.monotonic()


async def _measure(server, ids, receiver, rounds):
    carer, delays = server.session("carer"), {"last board": [], "webhook": [], "push": []}
    async with aiohttp.ClientSession(cookies=dict(carer.cookies)) as client:
        boards = [await client.ws_connect(f"{server.url}/live?page=board", origin=server.url) for _ in range(BOARDS)]
        for _ in range(rounds):
            receiver.received.clear()
            started = time.monotonic()
            headers = {"Authorization": f"Bearer {ids['token']}"}
            pressed = client.post(
                f"{server.url}/device/{ids['camera']}/press", data={"button": "help"}, headers=headers
            )
            _, *seen = await asyncio.gather(pressed, *(_seen_at(board, "Call for help") for board in boards))
            while not (receiver.at("/hook") and receiver.at("/push/carer")):
                await asyncio.sleep(0.01)
            for name, at in zip(
                delays, (max(seen), receiver.at("/hook")[0].at, receiver.at("/push/carer")[0].at), strict=True
            ):
                delays[name].append(at - started)
            (incident,) = server.do("rows", "alerts.Incident", "pk", kind="help", closed_at=None)
            carer.post(f"{server.url}/incidents/{incident['pk']}/close/", {"outcome": "drill"})
            await asyncio.sleep(0.5)
    return delays


def main(rounds=100):
    with tempfile.TemporaryDirectory() as folder, closing(HttpReceiver()) as receiver, Server(folder) as server:
        ids = server.do("build_home") | {"token": server.do("camera_token")}
        walk = footage.write(Path(folder, "walk.mp4"), footage.rendered("walking", size_px=(640, 360)))
        for _ in range(BUSY_CAMERAS):
            server.do("create", "cameras.Camera", room_id=ids["lounge"], kind="file", video_path=str(walk))
        server.do("create", "alerts.Contact", channel="webhook", address=f"{receiver.url}/hook")
        server.do("create", "alerts.Contact", user_id=ids["carer"], **Phone(receiver, "carer").contact)
        for name, delays in asyncio.run(_measure(server, ids, receiver, rounds)).items():
            median, p95, longest = np.percentile(delays, (50, 95, 100))
            print(f"{name}: median {median:.2f} s, 95th percentile {p95:.2f} s, longest {longest:.2f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
