"""`fallwatch bench` on real falls, as 640x360 H.264 at 15 frames a second. Other options go to `fallwatch bench`.

python -m tests.benchmarks.many_cameras --cameras 8
python -m tests.benchmarks.many_cameras --cameras 24 --moving 0.2
"""

import argparse
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.benchmarks import streams
from tests.support.server import COMMAND

_MOST_VIDEOS = 8


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cameras", type=int, default=8)
    parser.add_argument("--moving", type=float, default=1.0)
    parser.add_argument("--seconds", type=float, default=48.0)
    options, others = parser.parse_known_args()
    falls = streams.falls(min(max(round(options.cameras * options.moving), 1), _MOST_VIDEOS))
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as threads:
        # The run ends with the videos, so no camera rests on a held frame.
        videos = threads.map(
            lambda clip: streams.falling_again_and_again(clip, options.seconds, Path(folder, clip.path.name)), falls
        )
        named = [f"--{name}={value}" for name, value in vars(options).items()]
        subprocess.run([COMMAND, "bench", *named, *others, *videos], check=True)


if __name__ == "__main__":
    main()
