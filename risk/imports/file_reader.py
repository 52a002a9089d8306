"""The child process that reads one file, which is its standard input."""

import os
import sys
import time
from contextlib import closing
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from core.translation import gettext as _
from risk import feeds
from risk.imports import packets
from risk.inference.labels import capitalised
from sheets import isolation
from sheets.cells import printable

_LARGE_BYTES = 20_000_000


def _options(job: dict[str, Any]) -> feeds.Options:
    said_at_s = time.monotonic()

    def progress(share: float) -> None:
        nonlocal said_at_s
        if time.monotonic() - said_at_s >= 1:
            said_at_s = time.monotonic()
            isolation.say("progress", share)

    return feeds.Options(
        zone=ZoneInfo(job.get("zone") or job["site_zone"]),
        date_order=job.get("date_order"),
        kind=feeds.Kind(job["kind"]) if "kind" in job else None,
        start=datetime.fromisoformat(job["start"]) if "start" in job else None,
        rate_hz=job.get("rate_hz"),
        progress=progress,
        fitbit_times=job.get("fitbit_times"),
        headings=job.get("headings", {}),
    )


def _read(job: dict[str, Any], report: feeds.Report) -> None:
    now = datetime.now(UTC)
    with closing(packets.Packer(ZoneInfo(job["site_zone"]))) as packer:
        for reading in feeds.read(sys.stdin.buffer, job["name"], _options(job), report):
            if why := packets.objection(reading, now):
                report.refuse(", ".join(filter(None, [capitalised(reading.kind.label), reading.person])), why)
            else:
                packer.add(reading)
        if not packer.people:
            raise feeds.FeedError(_("The file holds no reading that can be true."))
        isolation.say("people", {person: vars(contents) for person, contents in packer.people.items()})
        for packed in packer.packets():
            isolation.say("packet", packed)


def main() -> None:
    job, report, ending = isolation.job(), feeds.Report(), {}
    if job["size_bytes"] > _LARGE_BYTES and hasattr(os, "nice"):
        os.nice(10)  # The cameras come first.
    try:
        _read(job, report)
    except feeds.FeedError as error:
        ending = {"error": str(error), "needs": getattr(error, "needs", ())}
    found = {
        "formats": [_(name) for name in report.formats],
        "refused": report.refused,
        "refused_count": report.refused_count,
        "unknown_headings": [printable(heading) for heading in report.unknown_headings][:40],
    }
    isolation.say("end", {**found, "remarks": report.remarks(), "warnings": report.warnings, **ending})


if __name__ == "__main__":
    main()
