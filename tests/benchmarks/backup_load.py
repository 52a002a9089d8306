"""Backs up a large site while it serves and falls arrive, then restores it to SQLite and to PostgreSQL.

python -m tests.benchmarks.backup_load [INCIDENTS]
"""

import json
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
import uuid
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psutil

from tests.support.backends import ON_SQLITE
from tests.support.server import COMMAND, Server
from tests.support.services import PostgreSQL

CLIPS, CLIP_BYTES = 500, 1_000_000
_CHANGED_BY_RESTORING = [
    f"tables/{name}.jsonl" for name in ("residents_auditentry", "cameras_cameranode", "cameras_lease")
]


def _close(server, pk, at):
    closed = {"state": "closed", "outcome": "no_fall", "calling": False, "next_due_at": None}
    server.do("update", "alerts.Incident", {"pk": pk}, alerted_at=at, closed_at=at, **closed)


def _fill(server, room, incidents):
    """With copies of one closed incident and its note."""
    first = server.do("raise_incident", "fall", room)
    _close(server, first, datetime.now(UTC) - timedelta(days=20))
    ids = [uuid.uuid4().hex for _ in range(incidents)]
    (server.home / "media/clips").mkdir(parents=True)
    for pk in ids[:CLIPS]:
        (server.home / f"media/clips/{pk}.mp4").write_bytes(random.randbytes(CLIP_BYTES))
    with closing(sqlite3.connect(server.home / "fallwatch.sqlite3", timeout=20)) as database, database:
        for table, key in (("alerts_incident", "id"), ("alerts_note", "incident_id")):
            others = [c[1] for c in database.execute(f"PRAGMA table_info({table})") if c[1] not in ("id", key)]
            names = ", ".join(f'"{name}"' for name in others)
            copy = f"INSERT INTO {table} ({key}, {names}) SELECT ?, {names} FROM {table} WHERE {key} = ? LIMIT 1"
            database.executemany(copy, ((pk, first.hex) for pk in ids))
        database.executemany(
            "UPDATE alerts_incident SET clip = 'clips/' || id || '.mp4' WHERE id = ?", zip(ids[:CLIPS])
        )


def _measure(title, environment, *arguments):
    started, peak, cpu_s = time.monotonic(), 0, 0
    process = psutil.Popen([COMMAND, *arguments], env=os.environ | environment, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak, cpu_s = max(peak, process.memory_info().rss), sum(process.cpu_times()[:2])
        time.sleep(0.1)
    assert process.returncode == 0
    if title:
        print(f"{title}: {time.monotonic() - started:.0f} s, {cpu_s:.0f} s of CPU, {peak / 1e6:.0f} MB of memory")


def _cell(value):
    """PostgreSQL gives a JSON object's keys back in an order of its own."""
    return json.loads(value) if isinstance(value, str) and value.startswith('{"') else value


def _rows(lines):
    return sorted(json.dumps([_cell(value) for value in json.loads(line)], sort_keys=True) for line in lines)


def _contents(path):
    with zipfile.ZipFile(path) as archive:
        contents = {
            member.filename: _rows(archive.open(member)) if member.filename.startswith("tables/") else member.CRC
            for member in archive.infolist()
            if "/" in member.filename and member.filename not in _CHANGED_BY_RESTORING
        }
        columns = json.loads(archive.read("fallwatch-backup.json"))["tables"]["residents_site"]["columns"]
    site = dict(zip(columns, json.loads(contents.pop("tables/residents_site.jsonl")[0]), strict=True))
    del site["review_consent_since"]  # A restore sets it, to ask for a review.
    return contents | site


def _back_up_under_load(folder, incidents):
    with Server(folder, **ON_SQLITE) as server, ThreadPoolExecutor() as pool:
        room = server.do("build_home")["room"]
        _fill(server, room, incidents)
        backup, waits_s = pool.submit(_measure, "Backup", server.environment, "backup", folder / "first.zip"), []
        while not backup.done():
            started = time.monotonic()
            fall = server.do("raise_incident", "fall", room, random.randbytes(30_000))
            waits_s.append(time.monotonic() - started)
            _close(server, fall, datetime.now(UTC))
            time.sleep(0.5)
        backup.result()
    print(f"{len(waits_s)} falls were stored meanwhile, the slowest in {max(waits_s) * 1000:.0f} ms")
    print(f"{incidents:,} incidents and {CLIPS} clips made {(folder / 'first.zip').stat().st_size / 1e6:.0f} MB")


def main(incidents=100_000):
    with tempfile.TemporaryDirectory() as scratch, PostgreSQL() as postgresql:
        folder = Path(scratch)
        _back_up_under_load(folder, incidents)
        for name, url in (("SQLite", ""), ("PostgreSQL", postgresql.new_url())):
            environment = {"FALLWATCH_HOME": str(folder / name), "DATABASE_URL": url, "REDIS_URL": ""}
            _measure(f"Restore to {name}", environment, "restore", folder / "first.zip")
            _measure("", environment, "backup", folder / f"{name}.zip")
            before, after = _contents(folder / "first.zip"), _contents(folder / f"{name}.zip")
            differing = sorted(key for key in before | after if before.get(key) != after.get(key))
            print(f"  Backed up again, these tables, files and keys differ: {', '.join(differing) or 'none'}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
