"""Imports a made-up Apple Health export through a real server, as its page does, while another user writes.

python -m tests.benchmarks.web_import [--mb 1000]
"""

import argparse
import re
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.benchmarks import apple_export
from tests.support.needs import wait_for
from tests.support.server import Server


class _Watch(threading.Thread):
    def __init__(self, server):
        super().__init__(daemon=True)
        self._process, self._url, self._session = (
            psutil.Process(server.process.pid),
            server.url,
            server.session("carer"),
        )
        self.idle = self.server = self._process.memory_info().rss
        self.reader = self.slowest_write_s = 0
        self.done = threading.Event()

    def run(self):
        while not self.done.wait(0.25):
            with suppress(psutil.NoSuchProcess):
                self.server = max(self.server, self._process.memory_info().rss)
                self.reader = max(self.reader, sum(child.memory_info().rss for child in self._process.children()))
            started_s = time.perf_counter()
            self._session.post(f"{self._url}/stay-signed-in/").raise_for_status()
            self.slowest_write_s = max(self.slowest_write_s, time.perf_counter() - started_s)


def _upload(server, session, path, resident):
    fields = {"name": path.name, "size_bytes": path.stat().st_size, "about": resident}
    begun = session.post(f"{server.url}/risk/import/", fields).json()
    with path.open("rb") as file:
        for offset in range(0, fields["size_bytes"], begun["piece_bytes"]):
            url, headers = (
                f"{server.url}{begun['pieces']}?offset={offset}",
                {"Content-Type": "application/octet-stream"},
            )
            session.post(url, file.read(begun["piece_bytes"]), headers=headers).raise_for_status()
    return server.url + begun["page"]


def _import(server, path, resident):
    """Returns the steps of progress that the page showed."""
    session, shown = server.session("admin"), set()
    page = _upload(server, session, path, resident)
    while progress := re.search(r'<progress value="([\d.]+)"', text := session.get(page).text):
        shown.add(progress[1])
        time.sleep(1.5)
    assert "Imported." in session.post(page, {re.search(r'name="(part\d+)"', text)[1]: resident}).text
    wait_for(lambda: server.do("rows", "risk.Profile", "pk", pk=resident, changed_from=None), 120, every_s=1)
    return shown


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--mb", type=int, default=1000)
    size_mb = parser.parse_args().mb
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server:
        resident, path = server.do("build_home")["resident"], Path(folder, "export.xml")
        with path.open("wb") as file:
            expected = apple_export.write(file, size_mb * 1_000_000)
        server.session("admin").get(f"{server.url}/risk/import/")
        watch, started_s = _Watch(server), time.perf_counter()
        watch.start()
        shown = _import(server, path, resident)
        wall_s = time.perf_counter() - started_s
        watch.done.set()
        watch.join()
        (part,) = server.do("rows", "risk.Part", "kinds")
        assert sum(count for count, _, _ in part["kinds"].values()) == expected
    print(
        f"{size_mb:,} MB, {expected:,} readings, in {wall_s:.0f} s with {len(shown)} steps of progress. "
        f"Memory: reader {watch.reader / 1e6:.0f} MB; server {watch.idle / 1e6:.0f} MB before and "
        f"{watch.server / 1e6:.0f} MB at most. Slowest write by another user: {watch.slowest_write_s:.2f} s."
    )


if __name__ == "__main__":
    main()
