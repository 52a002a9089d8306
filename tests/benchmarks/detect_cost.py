"""The CPU time of `fallwatch detect` against MediaPipe Pose on every frame: on evaluation clips, and on a still room.

python -m tests.benchmarks.detect_cost [--every N] [--beside COMMIT ...] [--no-baseline]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tabulate import tabulate

from fallwatch.bench import baseline
from tests.benchmarks import streams

_STILL_S = 120
_ROOT = Path(__file__).parents[2]


def _checked_out(commit, folder):
    folder.mkdir()
    archive = subprocess.run(["git", "archive", commit], cwd=_ROOT, capture_output=True, check=True).stdout
    subprocess.run(["tar", "-x"], cwd=folder, input=archive, check=True)
    return folder


def _detect(source, videos):
    command = [sys.executable, "-P", "-c", "from fallwatch.cli import main; main()", "detect", "--json", *videos]
    output = subprocess.run(command, env=os.environ | {"PYTHONPATH": str(source)}, stdout=subprocess.PIPE, check=True)
    return [json.loads(line) for line in output.stdout.splitlines()]


def _footage(clips, folder):
    def filmed(is_night):
        return [streams.whole(clip, folder / f"{is_night}-{n}.mp4", is_night=is_night) for n, clip in enumerate(clips)]

    with ThreadPoolExecutor(2) as threads:
        day, night = threads.map(filmed, (False, True))
    still = [[streams.still(clips[0], _STILL_S, folder / f"{dark}.mp4", is_night=dark)] for dark in (False, True)]
    return {"Clips": day, "Clips at night": night, "A still room": still[0], "A still room at night": still[1]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=20, help="Take every Nth clip. With 1, allow an hour.")
    parser.add_argument("--first", type=int, default=0, help="Start at this clip.")
    parser.add_argument("--beside", nargs="*", default=[], help="Also measure these commits.")
    parser.add_argument("--no-baseline", action="store_true")
    options, rows = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(1) as thread:
        footage = _footage(streams.evaluation_clips()[options.first :: options.every], Path(name))
        sources = {"This": _ROOT} | {commit: _checked_out(commit, Path(name, commit)) for commit in options.beside}
        by_day = [] if options.no_baseline else ["Clips", "A still room"]
        costs = {title: thread.submit(baseline.measure, footage[title]) for title in by_day}
        for title, videos in footage.items():
            results = {label: _detect(source, videos) for label, source in sources.items()}
            row = {"Core-seconds": f"{title}, {sum(each['duration_s'] for each in results['This']):.0f} s"}
            rows.append(row | {label: round(sum(each["cpu_s"] for each in own), 2) for label, own in results.items()})
            rows[-1]["Alerts"] = "/".join(str(sum(len(each["alerts"]) for each in own)) for own in results.values())
        for row, title in zip(rows, footage, strict=True):
            if title in costs:
                theirs = sum(cost.cpu_s for cost in costs[title].result())
                row |= {baseline.NAME: round(theirs, 1), "Share": f"1/{theirs / row['This']:.1f}"}
    print(tabulate(rows, "keys", "github"))


if __name__ == "__main__":
    main()
