"""Takes the manual's screenshots in the demo's sample home. `scripts/screenshots` runs it."""

import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.support.browsing import PHONE, Browser, press, sign_in_quietly
from tests.support.server import Server

IMAGES = Path(__file__).parents[2] / "docs" / "images"
LAPTOP = {"viewport": {"width": 1360, "height": 960}}
WALL = {"viewport": {"width": 1920, "height": 1080}}
# The demo's fall plays in real time, and goes through the real detector.
ALERT_WAIT_MS = 180_000
# The corners of the bed and the door in the demo's Room 2, as fractions of its picture.
ZONES = {
    "bed": [[0.25, 0.44], [0.45, 0.31], [0.6, 0.36], [0.4, 0.54]],
    "door": [[0.45, 0.045], [0.565, 0.045], [0.56, 0.3], [0.455, 0.28]],
}


class SampleHome:
    """The demo, with a carer and a relative added, seen through Chromium."""

    def __init__(self, server, browser):
        self.server, self.browser = server, browser
        self.resident = server.do("rows", "residents.Resident", "pk", "room", "room__wing", anticoagulants=True)[0]
        self.camera = server.do("rows", "cameras.Camera", "pk", room=self.resident["room"])[0]["pk"]
        carer = server.do("create", "residents.User", username="carer", name="Sample Carer", role="staff", on_duty=True)
        server.do("create", "residents.User_wings", user_id=carer, wing_id=self.resident["room__wing"])
        self._add_relative("relative", self.resident["pk"])
        quiet = server.do("rows", "residents.Resident", "pk", room__name="Room 4")[0]
        self._add_relative("other-relative", quiet["pk"])

    def _add_relative(self, username, resident):
        user = self.server.do("create", "residents.User", username=username, name="Sample Relative", role="relative")
        self.server.do("create", "residents.User_family", user_id=user, resident_id=resident)

    def open(self, username, device, path="/"):
        page = self.browser.page(device, reduced_motion="reduce")
        page.context.grant_permissions(["screen-wake-lock"])
        page.set_default_timeout(60_000)
        sign_in_quietly(page, self.server, username)
        page.goto(self.server.url + path)
        return page


def shoot(page, name, part=None):
    """Saves the window, or one part of the page. A first tap lets the page ring, as it would in use."""
    page.wait_for_timeout(1000)  # The banners come only once the page's socket has answered.
    if page.locator("#sound-blocked").is_visible():
        page.locator("#sound-blocked").click()
        page.locator("#sound-blocked").wait_for(state="hidden")
    # A computer that is busy with other work has a warning of its own, which is no part of the manual.
    page.wait_for_function("() => !document.querySelector('[data-region=banners] .banner')")
    page.wait_for_function("() => [...document.images].every((image) => image.complete)")
    (page.locator(part) if part else page).screenshot(path=IMAGES / f"{name}.png")
    print(f"docs/images/{name}.png")


def answer_a_fall(home):
    # The sample residents are all at lunch at once, or all asleep. They get up at different times.
    morning = datetime.now(UTC) - timedelta(minutes=30)
    hours = home.server.do("rows", "residents.Site", "day_starts", "night_starts")[0]
    evening = morning + timedelta(hours=14)
    home.server.do("update", "residents.Site", {}, day_starts=morning.time(), night_starts=evening.time())
    board = home.open("sample-admin", WALL)
    expect(board.locator(".alert.calling img").first).to_be_visible(timeout=ALERT_WAIT_MS)
    shoot(board, "board")
    shoot(board, "checklist", ".checklist")
    board.close()
    home.server.do("update", "residents.Site", {}, **hours)

    carer = home.open("carer", PHONE)
    shoot(carer, "alert")
    # The clip's fall would ring again, and put its banner over every page.
    home.server.do("update", "cameras.Camera", {"pk": home.camera}, trial=True)
    press(carer, "I’m going")
    carer.get_by_role("button", name="I’m with them").wait_for()
    family = home.open("relative", PHONE)
    shoot(family, "family-fall")
    family.close()
    press(carer, "I’m with them")
    carer.get_by_role("button", name="Save the check").wait_for()
    shoot(carer, "check")
    check = carer.url
    carer.goto(check.replace("/check/", "/close/"))
    shoot(carer, "outcome")
    carer.goto(check)
    carer.get_by_role("group", name="Struck their head").get_by_label("Yes").check()
    press(carer, "Save, and call colleagues")
    shoot(carer, "red-flag")
    home.server.do("update", "alerts.Incident", {"calling": True}, calling=False, next_due_at=None)
    carer.close()


def look_around(home):
    family = home.open("other-relative", PHONE)
    shoot(family, "family")
    family.close()

    restless = home.server.do("rows", "residents.Resident", "pk", room__name="Room 8")[0]["pk"]
    carer = home.open("carer", LAPTOP)
    for name, path in {"handover": "/handover/", "risk": "/risk/"}.items():
        carer.goto(home.server.url + path)
        shoot(carer, name)
    carer.goto(f"{home.server.url}/residents/{restless}/days/")
    shoot(carer, "days", ".day-weeks")
    fall = home.server.do("rows", "alerts.Incident", "pk", resident=restless, outcome="fall")[0]["pk"]
    carer.goto(f"{home.server.url}/incidents/{fall}/review/")
    shoot(carer, "review")
    carer.close()

    page = home.open("sample-admin", LAPTOP)
    last = datetime.now(UTC).date().replace(day=1) - timedelta(days=1)
    page.goto(f"{home.server.url}/reports/?first={last.replace(day=1)}&last={last}")
    shoot(page, "pack")
    page.goto(f"{home.server.url}/rooms/lacking/")
    shoot(page, "lacking")
    camera = home.server.do("rows", "cameras.Camera", "pk", room__name="Room 2")[0]["pk"]
    for kind, points in ZONES.items():
        home.server.do("create", "cameras.Zone", camera_id=camera, kind=kind, points=points)
    page.set_viewport_size({"width": 560, "height": 960})
    page.goto(f"{home.server.url}/cameras/{camera}/zones/")
    shoot(page, "zones", ".drawing")


def main():
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        server = Server(folder, "--demo")
        browser = Browser(playwright)
        try:
            home = SampleHome(server.start(), browser)
            answer_a_fall(home)
            look_around(home)
        finally:
            browser.close()
            server.stop()


if __name__ == "__main__":
    main()
