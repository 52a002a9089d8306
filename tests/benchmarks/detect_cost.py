"""Core-seconds that `fallwatch detect` spends on each second of footage.

python -m tests.benchmarks.detect_cost VIDEO...
"""

import json
import subprocess
import sys

from tests.support.server import COMMAND
from vision.video import HOLD_S

if __name__ == "__main__":
    output = subprocess.run([COMMAND, "detect", "--json", *sys.argv[1:]], capture_output=True, check=True).stdout
    results = [json.loads(line) for line in output.splitlines()]
    cpu_s, duration_s, looks = (sum(result[key] for result in results) for key in ("cpu_s", "duration_s", "looks"))
    print(f"{len(results)} videos, {duration_s:.0f} s, {looks} looks, {cpu_s:.0f} core-s")
    held_s = HOLD_S * len(results)
    print(f"{cpu_s / (duration_s + held_s):.3f} with the held frames counted, {cpu_s / duration_s:.3f} without")
