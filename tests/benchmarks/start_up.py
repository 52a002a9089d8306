"""How long the server takes to start, and the commands that do little else.

python -m tests.benchmarks.start_up
"""

import os
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

from tests.support.server import COMMAND, Server


def _timed(title, work):
    began_s = time.monotonic()
    work()
    print(f"{title:44} {time.monotonic() - began_s:5.1f} s", flush=True)


def main():
    with tempfile.TemporaryDirectory() as folder:
        server = Server(folder)
        run = partial(subprocess.run, env=os.environ | server.environment, stdout=subprocess.DEVNULL)
        try:
            _timed("serve, the first time, until it is healthy", server.start)
            server.kill()
            _timed("serve, again", server.start)
            _timed("doctor", partial(run, [COMMAND, "doctor"]))
        finally:
            server.stop()
        _timed("--help", partial(run, [COMMAND, "--help"], check=True))
        for count in (40, 400):
            sheet = Path(folder, "residents.csv")
            sheet.write_text("Name,Room\n" + "".join(f"Sample {number},{number}\n" for number in range(count)))
            _timed(f"residents, {count} rows", partial(run, [COMMAND, "residents", sheet], check=True))


if __name__ == "__main__":
    main()
