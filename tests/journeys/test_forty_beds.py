"""An administrator sets up a home of 40 beds, in a network of the test's own. Every click and field is counted."""

from contextlib import ExitStack, closing

import pytest
from playwright.sync_api import expect

from tests.support import backends, footage, network
from tests.support.browsing import DESKTOP, PHONE, inspect, press, settle, sign_in_quietly
from tests.support.needs import wait_for
from tests.support.onvif_cameras import Cameras
from tests.support.rtsp import PASSWORD, USER, RtspServer

_WINGS = ("Linde", "Eiche")
_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"


class Hand:
    def __init__(self, page):
        self.page, self.count = page, 0

    def press(self, *names):
        for name in names:
            self.count += 1
            press(self.page, name)

    def field(self, label):
        self.count += 1
        return self.page.get_by_label(label).first

    def upload(self, lines):
        file = {"name": "list.csv", "mimeType": "text/csv", "buffer": "\r\n".join(lines).encode("cp1252")}
        self.field("CSV or Excel file").set_input_files(file)
        self.press("Preview")

    def store(self):
        self.count += 1
        self.page.locator("[name=store]").click()
        settle(self.page)


def _name(number):
    return f"{_LETTERS[number % 26]}{_LETTERS[number // 26].lower()}ü"


@pytest.fixture
def cameras(tmp_path):
    """Half are named after their rooms, as an installer might. The last is a neighbour's."""
    with ExitStack() as stack:
        stack.enter_context(network.isolated())
        rtsp, stand_ins = RtspServer(tmp_path, host="0.0.0.0").start(), stack.enter_context(closing(Cameras()))
        stack.callback(rtsp.stop)
        room = footage.as_filmed(footage.rendered("walking", seconds=0.1), hold_s=2)
        rtsp.publish("sub", footage.write(tmp_path / "room.mp4", room))
        for number in range(1, 42):
            stand_ins.add(name=f"Zimmer {number}" if number <= 20 else "IPC", rtsp_port=rtsp.port)
        yield stand_ins


def test_forty_beds_take_under_two_hundred_clicks_and_fields(cameras, start_server, launch):
    server = start_server(is_first_start=False, **backends.ON_SQLITE)
    server.do(
        "create", "residents.User", username="admin", name="Sample admin", role="admin", on_duty=True, password="-"
    )
    hand = Hand(page := launch().page())
    sign_in_quietly(page, server, "admin")
    page.goto(server.url)

    hand.press("Residents", "Import a list")
    rows = (f"Muster;{_name(n)};{n};{_WINGS[n > 20]};15.03.2025;nein;Sample note" for n in range(1, 41))
    hand.upload(["Nachname;Vorname;Zimmer;Wohnbereich;Einzug;Gerinnungshemmer;Transfer", *rows])
    hand.field("Transfer").select_option(label="Notes")
    hand.press("Preview again")
    inspect(page, "import-columns")
    hand.store()

    hand.press("Settings", "People", "Import staff")
    hand.upload(
        ["Mitarbeiter;Wohnbereich;Sprache", *(f"Beispiel {_name(n)};{_WINGS[n % 2]};Deutsch" for n in range(25))]
    )
    hand.store()
    hand.press("Print invitations")
    expect(page.get_by_role("img", name="QR")).to_have_count(25)
    inspect(page, "invitations")

    hand.press("Rooms", "Add a camera", "Find cameras")
    assert not cameras.probes
    hand.press("Search now", "Tick all")
    *own, neighbours = cameras.by_host.values()
    hand.field(f"{neighbours.host} ·").uncheck()
    hand.field("The cameras’ user").fill(USER)
    hand.field("The cameras’ password").fill(PASSWORD)
    hand.press("Show their pictures")
    page.wait_for_function(
        "() => [...document.querySelectorAll('[data-picture]')].slice(0, 4).every(i => i.naturalWidth)"
    )
    assert PASSWORD not in page.content()
    inspect(page, "found-cameras")
    for number, camera in enumerate(own[20:], 21):
        hand.field(f"{camera.host} ·").select_option(label=f"Room {number}")
    hand.press("Add these cameras")
    assert not neighbours.requests

    hand.press("Residents", "Night rules")
    for label in (*(f"Everyone in {wing}" for wing in _WINGS), "Also set rules that cannot work yet"):
        hand.field(label).check()
    hand.press("Unsteady at night")

    print(f"{hand.count} clicks and fields")
    assert hand.count < 200
    stored = server.do("rows", "cameras.Camera", "host", "path", "room__name")
    assert stored == [{"host": each.host, "path": "/sub", "room__name": str(n)} for n, each in enumerate(own, 1)]
    assert len(server.do("rows", "residents.Resident", "pk", care_notes="Sample note")) == 40
    assert len(server.do("rows", "residents.User", "pk", role="staff", language="de", wings__isnull=False)) == 25
    assert len(server.do("rows", "rules.Rule", "pk")) == 80

    # Consent is a decision for each resident, and is not counted.
    page.goto(f"{server.url}/consent/grid/")
    page.get_by_label(f"{_name(21)} Muster: Cameras may watch").select_option(label="Yes")
    inspect(page, "consent-grid")
    press(page, "Save and next")
    expect(page.get_by_role("rowheader", name=f"{_name(1)} Muster")).to_be_visible()
    wait_for(lambda: server.do("rows", "cameras.Camera", "room__name", status="watching") == [{"room__name": "21"}])
    page.goto(f"{server.url}/rooms/lacking/")
    expect(page.get_by_role("link", name="has not been asked for consent")).to_have_count(39)
    for device, width in ((DESKTOP, "desktop"), (PHONE, "phone")):
        page.set_viewport_size(device["viewport"])
        inspect(page, f"lacking-{width}")
