"""Pages and alerts with 500 residents, 100,000 incidents and 200 open boards.

python -m tests.benchmarks.big_home [--sqlite]

By default on one web node, a worker and beat, with PostgreSQL and Redis. The cameras' reports are written as nodes
would write them, with one room in twenty changing at each. --sqlite uses `fallwatch serve`, and has no cameras.
"""

import asyncio
import re
import sys
import tempfile
import time

import aiohttp
import numpy as np
import psutil

from tests.support import backends
from tests.support.cluster import Cluster
from tests.support.server import Server

RESIDENTS, INCIDENTS, BOARDS = 500, 100_000, 200
ALERTS, LOADS = 20, 12


class Board:
    def __init__(self, socket):
        self.alerts, self.changed = None, asyncio.Condition()
        self._reading = asyncio.create_task(self._read(socket))

    async def _read(self, socket):
        async for message in socket:
            async with self.changed:
                self.alerts = message.json()["regions"].get("alerts", self.alerts)
                self.changed.notify_all()

    async def shows(self, words, *, present=True):
        async with asyncio.timeout(120), self.changed:
            await self.changed.wait_for(lambda: self.alerts is not None and (words in self.alerts) == present)
        return time.monotonic()


def _headers(cookies):
    return {"Cookie": "; ".join(map("=".join, cookies.items())), "X-CSRFToken": cookies["fallwatch_csrf"]}


async def _time_alerts(client, ids, boards, admin):
    """From the press of Help in a room that all staff look after, to the last board."""
    device, delays = {"Authorization": f"Bearer {ids['token']}"}, []
    for number in range(ALERTS):
        await asyncio.sleep(0.3 + 0.37 * (number % 3))
        started = time.monotonic()
        pressed = client.post(f"/device/{ids['camera']}/press", data={"button": "help"}, headers=device)
        _, *seen = await asyncio.gather(pressed, *(board.shows("Call for help") for board in boards))
        delays.append(max(seen) - started)
        incident = re.search(r'id="alert-([\w-]+)"', boards[0].alerts)[1]
        await client.post(
            f"/incidents/{incident}/close/", data={"outcome": "drill"}, headers=admin, allow_redirects=False
        )
        await asyncio.gather(*(board.shows("Call for help", present=False) for board in boards))
    return delays


async def _time_page(client, path, headers):
    times = []
    for _ in range(LOADS + 1):
        started = time.monotonic()
        async with client.get(path, headers=headers) as response:
            await response.read()
        times.append(time.monotonic() - started)
    return times[1:]


def _show(name, seconds):
    median, p95, longest = 1000 * np.percentile(seconds, (50, 95, 100))
    print(f"{name:42.42} median {median:5.0f} ms, 95th percentile {p95:5.0f} ms, longest {longest:5.0f} ms", flush=True)


async def _measure(server, process, ids):
    people = [_headers(server.do("sign_in", name)) for name in ids["usernames"]]
    options = {"connector": aiohttp.TCPConnector(limit=0), "cookie_jar": aiohttp.DummyCookieJar()}
    async with aiohttp.ClientSession(server.url, raise_for_status=True, **options) as client:
        boards = [Board(await client.ws_connect("/live?page=board", origin=server.url, headers=h)) for h in people]
        await asyncio.gather(*(board.shows("") for board in boards))
        process.cpu_percent()
        await asyncio.sleep(8)
        print(f"{BOARDS} boards at rest: {process.cpu_percent() / 100:.2f} cores, {process.memory_info().rss >> 20} MB")
        _show("Alert to the last board", await _time_alerts(client, ids, boards, people[0]))
        every = []
        for who, headers in (("administrator", people[0]), ("carer", people[14])):
            for path in ids["pages"]:
                every += (times := await _time_page(client, path, headers))
                _show(f"{who} {path}", times)
        _show("All pages", every)


def main(on_sqlite):
    with tempfile.TemporaryDirectory() as folder:
        server = (
            Server(folder, **backends.ON_SQLITE)
            if on_sqlite
            else Cluster(folder, camera_nodes=(), **backends.new_shared())
        )
        try:
            server.start(healthy=False)
            ids = server.do("build_big_home", RESIDENTS, INCIDENTS, BOARDS, with_cameras=not on_sqlite)
            process = server.process if on_sqlite else server.roles["web0"].process
            asyncio.run(_measure(server, psutil.Process(process.pid), ids))
        finally:
            server.stop()


if __name__ == "__main__":
    main("--sqlite" in sys.argv)
