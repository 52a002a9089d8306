"""The server's peak memory with one browser camera, from a first start through an alert and its clip.

python -m tests.benchmarks.memory
"""

import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support import footage
from tests.support.browsing import Browser
from tests.support.needs import wait_for
from tests.support.server import Server


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(folder, FALLWATCH_CACHE=folder) as server,
        sync_playwright() as playwright,
    ):
        ids = server.do("build_home")
        fall = footage.rendered("falling", seconds=9, size_px=(640, 480))
        browser = Browser(playwright, webcam=footage.webcam(Path(folder, "fall"), fall, lead_s=15))
        browser.signed_in(server, "carer")
        browser.page().goto(f"{server.url}/device/{ids['camera']}/pair/{server.do('camera_token')}")
        wait_for(lambda: server.do("rows", "alerts.Incident", "pk", clip__gt=""), 120, every_s=1)
        status = dict(line.split(":") for line in Path(f"/proc/{server.process.pid}/status").read_text().splitlines())
        print(
            ", ".join(
                f"{name} {int(status[key].split()[0]) * 1024 / 1e6:.0f} MB"
                for name, key in (("peak", "VmHWM"), ("now", "VmRSS"))
            )
        )


if __name__ == "__main__":
    main()
