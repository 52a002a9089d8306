"""The pages and imports for setting up a home, and one round for Home Assistant, with this many rooms.

python -m tests.benchmarks.setting_up [ROOMS]
"""

import html
import os
import re
import sys
import tempfile
import time
from itertools import product
from string import ascii_lowercase

import django

from tests.benchmarks.year_of_days import measure

_PAGES = ("/rooms/lacking/", "/consent/grid/", "/consent/forms/?all", "/rooms/signs/", "/people/invitations/", "/")


def _timed(title, work):
    began_s = time.perf_counter()
    work()
    print(f"{title:34} {1000 * (time.perf_counter() - began_s):5.0f} ms", flush=True)


def _import(client, url, lines):
    from django.core.files.uploadedfile import SimpleUploadedFile

    preview = client.post(url, {"file": SimpleUploadedFile("list.csv", "\n".join(lines).encode())})
    content = html.unescape(re.search(r'name="content" value="([^"]+)"', preview.text)[1])
    assert client.post(url, {"content": content, "store": ""}).status_code == 302


def main(rooms=40):
    from django.core.management import call_command
    from django.test import Client
    from django.utils import timezone

    from fallwatch.integrations import discovery
    from fallwatch.integrations import rooms as reports
    from fallwatch.integrations.models import Broker
    from residents.models import Room
    from tests.support import home

    call_command("migrate", verbosity=0)
    client, names = (
        Client(headers={"Accept-Language": "de"}, SERVER_NAME="localhost"),
        product(ascii_lowercase, repeat=2),
    )
    client.force_login(home.user("admin", "admin", on_duty=True))
    for number in range(rooms):
        home.resident(f"Sample {number}", Room.objects.create(name=str(number)), consent_sharing=True)
    staff = ["Name", *(f"Sample {''.join(next(names))}" for _ in range(rooms * 5 // 8))]
    cameras = ["Room,Address", *(f"{n},10.0.{n // 200}.{n % 200 + 1}" for n in range(rooms))]
    _timed("Staff: preview and import", lambda: _import(client, "/people/import/", staff))
    _timed("Cameras: preview and import", lambda: _import(client, "/cameras/import/", cameras))
    for path in _PAGES:
        measure(path, client, path, 3, lambda: None)
    broker = Broker(shares_states=True, shares_risk=True, takes_commands=True)
    _timed(
        "Home Assistant: one round", lambda: discovery.messages(reports.read(timezone.now(), with_risk=True), broker)
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(FALLWATCH_HOME=folder, DJANGO_SETTINGS_MODULE="fallwatch.settings")
        for name in ("DATABASE_URL", "REDIS_URL"):
            os.environ.pop(name, None)
        django.setup()
        main(*map(int, sys.argv[1:]))
