"""`fallwatch readings` on a made-up Apple Health export: its peak memory and CPU time.

python -m tests.benchmarks.apple_export [--mb 1000] [--zip]
"""

import argparse
import random
import resource
import subprocess
import sys
import tempfile
import zipfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

_RECORDS = [
    *[("HeartRate", "count/min", 50, 120)] * 4,
    *[("ActiveEnergyBurned", "kcal", 1, 9)] * 3,
    *[("StepCount", "count", 1, 150)] * 2,
    ("OxygenSaturation", "%", 90, 100),
]
_DEVICE = "&lt;&lt;HKDevice: 0x3012772a0&gt;, name:Apple Watch, model:Watch, hardware:Watch6,7, software:10.2&gt;"


def write(file, size_bytes):
    """Returns how many readings the export holds."""
    chance, time, written, readings = random.Random(0), datetime(2018, 1, 1, tzinfo=UTC), 0, 0
    file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<HealthData locale="en_GB">\n')
    while written < size_bytes:
        time += timedelta(minutes=15)
        lines = []
        for second, (name, unit, low, high) in enumerate(_RECORDS):
            at = f"{time.isoformat(' ')[:17]}{second:02} +0000"
            lines.append(
                f' <Record type="HKQuantityTypeIdentifier{name}" sourceName="Sample Watch" device="{_DEVICE}" '
                f'unit="{unit}" creationDate="{at}" startDate="{at}" endDate="{at}" '
                f'value="{chance.randint(low, high)}"/>\n'
            )
            readings += unit != "kcal"
        written += file.write("".join(lines).encode())
    file.write(b"</HealthData>\n")
    return readings


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--mb", type=int, default=1000)
    parser.add_argument("--zip", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "export.zip" if options.zip else "export.xml")
        if options.zip:
            with (
                zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
                archive.open("apple_health_export/export.xml", "w", force_zip64=True) as file,
            ):
                expected = write(file, options.mb * 1_000_000)
        else:
            with path.open("wb") as file:
                expected = write(file, options.mb * 1_000_000)
        command = [sys.executable, "-c", "from fallwatch.cli import main; main()", "readings", "--timezone=UTC", path]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            printed = sum(1 for _ in process.stdout) - 1
    assert (process.returncode, printed) == (0, expected)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"{options.mb:,} MB, {printed:,} readings: peak {used.ru_maxrss * 1024 / 1e6:.0f} MB, "
        f"{used.ru_utime + used.ru_stime:.0f} s of CPU"
    )


if __name__ == "__main__":
    main()
