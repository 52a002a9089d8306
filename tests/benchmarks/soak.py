"""Two RTSP cameras, one of them at rest, and a browser camera keep dropping out, with a board and a live view open.

    python -m tests.benchmarks.soak [MINUTES]

Lag is measured from end to end: the RTSP picture carries its frame number, as a bar code,
which is read back from the server's live view.
"""

import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from tests.support import footage
from tests.support.browsing import Browser
from tests.support.needs import wait_for
from tests.support.rtsp import RtspServer
from tests.support.server import Server
from vision.media import pictures

_BITS, _FRAMES = 9, 500


def _stamped(images):
    for index, image in enumerate(footage.as_filmed([images[min(i % 250, len(images) - 1)] for i in range(_FRAMES)])):
        bits = (index >> np.arange(_BITS)) & 1
        image[:12, : _BITS * 20] = np.repeat(bits * 255, 20)[None, :, None]
        yield image


def _lag_s(session, url, rtsp):
    image = pictures.from_jpeg(session.get(url).content)
    shown = int(((image[6, 10 : _BITS * 20 : 20, 0] > 127) << np.arange(_BITS)).sum())
    return (time.monotonic() - rtsp.sending_since["walk"] - shown / 10 + 1) % (_FRAMES / 10) - 1


def main(minutes=60):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server, rtsp = stack.enter_context(Server(folder)), RtspServer(folder).start()
        stack.callback(rtsp.stop)
        stack.callback(
            lambda: print(server.do("rows", "cameras.Camera", "kind", "status"), server.log, file=sys.stderr)
        )
        ids, walk = server.do("build_home"), footage.rendered("walking", size_px=(640, 360))
        server.do("update", "residents.Resident", {}, consent_live_anytime=True)
        # A shorter loop would repeat its keyframes soon enough to count as frozen.
        room = footage.write(folder / "still.mp4", footage.as_filmed(walk[:1], hold_s=30))
        rtsp.publish("still", room)
        rtsp.publish("walk", footage.write(folder / "walk.mp4", _stamped(walk)))
        ip = server.do("create", "cameras.Camera", room_id=ids["room"], **rtsp.camera_fields("walk"))
        server.do("create", "cameras.Camera", room_id=ids["other_room"], **rtsp.camera_fields("still"))
        browser = Browser(
            stack.enter_context(sync_playwright()), webcam=footage.webcam(folder / "cam", walk, hold_s=15)
        )
        device, viewer, session = browser.page(), browser.signed_in(server, "carer"), server.session("carer")
        device.goto(f"{server.url}/device/{ids['camera']}/pair/{server.do('camera_token')}")
        process, started = psutil.Process(server.process.pid), time.monotonic()
        print("minute  memory MB  threads  open files  lag s")
        for minute in range(minutes + 1):
            time.sleep(max(started + 60 * minute - time.monotonic(), 0))
            fail, mend = (rtsp.kill, rtsp.start) if minute % 2 else (rtsp.freeze, rtsp.thaw)
            fail()
            device.reload()
            viewer.goto(f"{server.url}/cameras/{ip}/live/")
            viewer.wait_for_timeout(10_000)
            mend()
            viewer.goto(server.url)
            viewer.wait_for_timeout(25_000)
            wait_for(lambda: len(server.do("rows", "cameras.Camera", "pk", status="watching")) == 3)
            lag_s = np.median([_lag_s(session, f"{server.url}/cameras/{ip}/live/still.jpg", rtsp) for _ in range(9)])
            memory_mb = process.memory_info().rss / 1e6
            print(
                f"{minute:6}  {memory_mb:9.0f}  {process.num_threads():7}  {process.num_fds():10}  {lag_s:5.2f}",
                flush=True,
            )
        print("Incidents:", server.do("rows", "alerts.Incident", "kind"), "Errors logged:", server.log.count(" ERROR "))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
