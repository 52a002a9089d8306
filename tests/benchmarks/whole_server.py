"""Many cameras through a real server: RTSP readers, the database, stored states, clips and open boards.

    python -m tests.benchmarks.whole_server --cameras 64 --moving 0.2

The RTSP server, the publishers and the boards' client share the cores, and are not in the server's figure.
A fall is missed if its room has no incident for it. Each is closed once its person is up again.
"""

import argparse
import asyncio
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import count
from pathlib import Path

import aiohttp
import numpy as np
import psutil

from tests.benchmarks import streams
from tests.support.needs import wait_for
from tests.support.rtsp import RtspServer
from tests.support.server import Server
from vision.analysis import analyse
from vision.models.detector import Detector

_MOST_VIDEOS, _BOARDS, _SETTLES_S, _TIME_TO_ALERT_S = 8, 4, 20, 8


async def _boards(server, cookies):
    async def board():
        url = f"{server.url}/live?page=board"
        async with aiohttp.ClientSession(cookies=cookies) as session, session.ws_connect(url, origin=server.url) as ws:
            async for _message in ws:
                pass

    await asyncio.gather(*(board() for _ in range(_BOARDS)), return_exceptions=True)


def _falling(clip, path, detector):
    """The video is one round of falling and getting up. Also gives its length, and when `detect` says it lands."""
    analysis = analyse(streams.falling_again_and_again(clip, None, path), detector)
    return path, analysis.duration_s, [alert for alert in analysis.alerts if alert.alert_at_s < analysis.duration_s]


def _delays_s(falls, rooms, alerted, from_s, until_s):
    """For each fall that `detect` catches, the time beyond its hold. Infinite for one that was missed."""
    for (began_s, length_s, alerts), room in zip(falls, rooms, strict=False):
        for alert in alerts:
            landings = (began_s + number * length_s + alert.down_at_s for number in count())
            for landed_s in landings:
                if landed_s > until_s - _TIME_TO_ALERT_S:
                    break
                if landed_s >= from_s:
                    own = [at_s for each, at_s in alerted if each == room and -2 < at_s - landed_s < length_s - 2]
                    yield min(own, default=np.inf) - landed_s - alert.hold_s


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cameras", type=int, default=64)
    parser.add_argument("--moving", type=float, default=0.2)
    parser.add_argument("--falling", type=int, default=3, help="Of the moving cameras. In the others, someone walks.")
    parser.add_argument("--seconds", type=float, default=60.0)
    options = parser.parse_args()
    moving = round(options.cameras * options.moving)
    falling = min(options.falling, moving)
    with ExitStack() as stack:
        folder, detector = Path(stack.enter_context(tempfile.TemporaryDirectory())), Detector()
        server, rtsp = Server(folder).skip_migrating(), RtspServer(folder).start()
        stack.callback(rtsp.stop)
        clips = streams.falls(min(falling, _MOST_VIDEOS))
        with ThreadPoolExecutor(2) as threads:
            videos = list(threads.map(lambda clip: _falling(clip, folder / clip.path.name, detector), clips))
        falls = []
        for number, (path, length_s, alerts) in enumerate(videos):
            rtsp.publish(f"fall{number}", path)
            falls.append((rtsp.sending_since[f"fall{number}"] - time.monotonic() + time.time(), length_s, alerts))
            time.sleep(length_s / len(videos))
        # A shorter loop would repeat its keyframes soon enough to count as frozen.
        rtsp.publish("still", streams.still(clips[0], None, folder / "still.mp4", fresh_s=40))
        walks = streams.falls(min(moving - falling, _MOST_VIDEOS))
        for number, clip in enumerate(walks):
            rtsp.publish(f"walk{number}", streams.walking_to_and_fro(clip, folder / f"walk{number}.mp4"))
        names = [f"fall{n % len(videos)}" for n in range(falling)]
        names += [f"walk{n % len(walks)}" for n in range(moving - falling)] + ["still"] * (options.cameras - moving)
        stack.enter_context(server)
        rooms = server.do("build_rooms", [rtsp.camera_fields(name) for name in names])
        threading.Thread(
            target=asyncio.run, args=(_boards(server, server.do("sign_in", "admin")),), daemon=True
        ).start()
        wait_for(lambda: server.do("rows", "cameras.Camera", "pk", status="watching"))
        time.sleep(_SETTLES_S)

        process, from_s, notices, memory_mb = psutil.Process(server.process.pid), time.time(), set(), 0
        process.cpu_percent()
        while time.time() < from_s + options.seconds:
            time.sleep(1)
            notices |= set(server.do("close_falls_and_read_notices"))
            memory_mb = max(memory_mb, process.memory_info().rss / 1e6)
        cores, until_s = process.cpu_percent() / 100, time.time()
        incidents = server.do("rows", "alerts.Incident", "room", "alerted_at", kind__in=["fall", "found_on_floor"])
        alerted = [(each["room"], each["alerted_at"].timestamp()) for each in incidents]
        played = [falls[n % len(falls)] for n in range(falling)]
        delays_s = np.array(list(_delays_s(played, rooms, alerted, from_s, until_s)))
        caught = delays_s[np.isfinite(delays_s)]
        print(f"{options.cameras} cameras, {moving} moving, {falling} of them falling, for {options.seconds:.0f} s")
        print(f"Missed {len(delays_s) - len(caught)} of {len(delays_s)}")
        print(
            "Delay beyond the hold: median {:.2f} s, 95th percentile {:.2f} s".format(*np.percentile(caught, [50, 95]))
        )
        print(f"{cores:.2f} cores, {memory_mb:.0f} MB, {server.log.count(' ERROR ')} errors logged")
        print(
            "Cameras at the end:",
            dict(Counter(each["status"] for each in server.do("rows", "cameras.Camera", "status"))),
        )
        print("Overload notice:", max(notices, default="") or "none")


if __name__ == "__main__":
    main()
