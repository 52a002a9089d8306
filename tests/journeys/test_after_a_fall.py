"""An unwitnessed fall with a head strike, on anticoagulants, from the scene to the monthly pack, on a phone."""

from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.support.browsing import PHONE, inspect, press, sign_in_quietly
from tests.support.needs import wait_for


def _answer(page, question, answer):
    page.get_by_role("group", name=question).get_by_label(answer, exact=True).check()


def _type(page, **labelled):
    for label, text in labelled.items():
        page.get_by_label(label, exact=True).fill(text)


def _press_on_card(page, name):
    """A card ignores a tap on a button that has only just appeared."""
    page.get_by_role("button", name=name).wait_for()
    page.wait_for_timeout(700)
    press(page, name)


def _take_observations(page, consciousness):
    _answer(page, "Consciousness", consciousness)
    _answer(page, "Pupils", "As usual, and react to light")
    _answer(page, "Worse in any other way", "No")
    _type(page, Systolic="118", Diastolic="70", Pulse="80")


def check_at_the_scene(server, page):
    fall = server.do("raise_incident", "fall", server.ids.room)
    page.goto(server.url)
    _press_on_card(page, "I’m going")
    _press_on_card(page, "I’m with them")
    expect(page.get_by_role("group", name="Newly confused")).to_be_in_viewport(ratio=1)
    _answer(page, "Responsive", "Yes")
    _answer(page, "Struck their head", "Yes")
    expect(page.get_by_text("Red flag. Do not move them.")).to_be_in_viewport(ratio=1)
    inspect(page, "scene-check")
    _answer(page, "Newly confused", "Yes")
    _answer(page, "Witnessed", "No")
    _type(page, Systolic="88", Diastolic="50")
    press(page, "Save the check")
    expect(page.get_by_role("heading", name="Do not move them. Call an ambulance.")).to_be_visible()
    expect(page.get_by_role("link", name="Call 01632 960999")).to_have_attribute("href", "tel:01632960999")
    expect(page.locator(".read-out")).to_contain_text("88/50")
    inspect(page, "red-flag")
    assert server.do("rows", "alerts.Incident", "calling", called__username="other-carer") == [{"calling": True}]
    press(page, "I have called them")
    press(page, "Save")
    press(page, "Close…")
    page.get_by_role("button", name="Fall", exact=True).click()
    press(page, "I have checked")
    page.get_by_label("Minor").check()
    press(page, "Save")
    return f"{server.url}/incidents/{fall}/"


def observe_through_a_restart(server, page):
    page.goto(server.url)
    tile = page.locator(f"#room-{server.ids.room}")
    expect(tile).to_contain_text("Observations in 30 min")
    expect(tile).to_contain_text("Red flag after a fall")
    server.do("fast_forward", 30)
    expect(tile).to_contain_text("Observations due now")
    press(tile, "Observations due now")
    _take_observations(page, "Alert, and their usual self")
    inspect(page, "observations")
    press(page, "Save")
    expect(page.get_by_text("The next observations are due at")).to_be_visible()

    server.do("fast_forward", 36)
    card = page.locator(".alert.calling")
    expect(card).to_contain_text("Observations overdue")
    server.kill()
    server.do("fast_forward", 3)
    server.start()
    page.reload()
    expect(card).to_have_attribute("data-sound", "gentle")
    wait_for(lambda: server.do("rows", "alerts.Incident", "pk", kind="overdue", called__username="other-carer"))
    assert len(server.do("rows", "alerts.Incident", "pk", kind="overdue")) == 1
    _press_on_card(page, "I’m going")
    _press_on_card(page, "I’m with them")
    _take_observations(page, "Drowsy: responds to voice")
    press(page, "Save, and call colleagues")
    expect(page.get_by_role("heading", name="Sample Alder is worse")).to_be_visible()
    assert server.do("rows", "alerts.Incident", "kind", closed_at=None, resident=server.ids.resident) == [
        {"kind": "unwell"}
    ]
    assert [due["result"] for due in server.do("rows", "care.DueObservation", "result")] == ["on_time", "late"]


def correct_review_and_write_home(page, incident):
    page.goto(incident)
    press(page, "Change the record")
    _answer(page, "Struck their head", "No")
    press(page, "Save")
    first, *_, last = page.locator(".versions li").all()
    expect(first).to_contain_text("Sample carer")
    expect(first).to_contain_text("Struck their head: Yes")
    expect(last).to_contain_text("Sample admin")
    expect(last).to_contain_text("Struck their head: “Yes” became “No”.")
    press(page, "Sign off this record")
    expect(page.locator(".facts").get_by_text("Signed off by Sample admin")).to_be_visible()

    press(page, "Review why they fell")
    page.get_by_label("Poor light").check()
    inspect(page, "review")
    press(page, "Save, and choose actions")
    press(page, "Add an action: Poor light")
    page.get_by_label("Who sees to it").select_option(label="Sample carer")
    press(page, "Save")
    expect(page.get_by_text("Falls: 1 in the 90 days before.")).to_be_visible()

    press(page, "Write to the family")
    page.get_by_label("What you want them to know").fill("She fell by her bed, and an ambulance is coming.")
    press(page, "Send the update")
    inspect(page, "after-the-fall")


def count_it_in_the_pack(server, page):
    """By hand: one fall in the 14 days of two residents, with one set of observations on time and one late.

    The alerts for the late set and for being worse are no falls.
    """
    yesterday = datetime.now(UTC).date() - timedelta(days=1)
    server.do("update", "care.ObservationPeriod", {}, next_due_at=None, ended_at=datetime.now(UTC), ending="finished")
    server.do("fast_forward", 3 * 24 * 60)
    page.goto(f"{server.url}/reports/?first={yesterday - timedelta(days=6)}&last={yesterday}")
    for label, figure in {
        "Falls": "1",
        "Falls per 1,000 resident-days": "71.4",
        "Falls with an injury": "1",
        "Fell more than once": "0",
        "Observations on time": "50%",
        "False alarms": "0",
    }.items():
        expect(page.locator(f".figures dt:text-is('{label}') + dd")).to_have_text(figure)
    inspect(page, "pack")
    press(page, "Poor light 1")
    expect(page.locator(".found")).to_contain_text("1 incident")
    press(page.locator("main"), "Fall: Room 1")
    expect(page.locator(".facts").get_by_text("Signed off by Sample admin")).to_be_visible()


def find_someone_unresponsive(server, page):
    """One tap gives the advice, even when the answer cannot be sent. It is sent by itself once it can be."""
    decision = {"resuscitation": "do_not_attempt", "resuscitation_source": "In the red folder"}
    server.do("update", "residents.Resident", {"pk": server.ids.other_resident}, **decision)
    page.goto(f"{server.url}/incidents/{server.do('raise_incident', 'fall', server.ids.other_room)}/check/")
    page.route("**/check/", lambda route: route.abort())
    _answer(page, "Responsive", "No")
    expect(page.get_by_text("Call at once. Do what the call handler says, CPR included.")).to_be_in_viewport()
    expect(page.get_by_text("has a decision not to attempt CPR")).to_be_in_viewport()
    expect(page.get_by_text("Fallwatch did not answer")).to_be_visible()
    page.unroute("**/check/")
    expect(page.get_by_role("heading", name="Call an ambulance at once")).to_be_visible()


def test_after_a_fall(server, launch):
    server.do("create", "care.Protocol", pk=1, emergency_number="01632 960999", family_phone="01632 960123")
    browser = launch()
    carer, admin, relative = pages = [browser.page(PHONE) for _ in range(3)]
    for page, username in zip(pages, ("carer", "admin", "relative"), strict=True):
        sign_in_quietly(page, server, username)

    incident = check_at_the_scene(server, carer)
    observe_through_a_restart(server, carer)
    correct_review_and_write_home(admin, incident)

    relative.goto(server.url)
    update = relative.locator(".update")
    expect(update).to_contain_text("An update about Sample Alder")
    expect(update).to_contain_text("an ambulance is coming")
    expect(update.get_by_role("link", name="Ring 01632 960123")).to_have_attribute("href", "tel:01632960123")
    inspect(relative, "family-update")

    count_it_in_the_pack(server, admin)
    find_someone_unresponsive(server, admin)
