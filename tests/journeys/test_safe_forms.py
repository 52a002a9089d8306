"""Forms in Chromium, on a link that is slow, drops, or loses the answer."""

import pytest
from playwright.sync_api import expect

from tests.support.browsing import PHONE, inspect, press, settle, sign_in_quietly


@pytest.fixture
def page(server, launch):
    page = launch().page(PHONE, service_workers="block")
    sign_in_quietly(page, server, "admin")
    return page


def _next_post(page, handle):
    def route_one(route):
        if route.request.method != "POST":
            return route.fallback()
        handle(route)
        return page.unroute("**/*", route_one)

    page.route("**/*", route_one)


def _lose_the_answer(route):
    route.fetch()
    route.abort()


def _stored(page):
    return page.evaluate("JSON.stringify({ ...sessionStorage, ...localStorage })")


def _type(page, label, text):
    """Waits until the draft is stored, which a person's hands are too slow to notice."""
    before = _stored(page)
    page.get_by_label(label, exact=True).fill(text)
    while _stored(page) == before:
        page.wait_for_timeout(20)


def _double_tap_on_a_slow_link(page, server):
    held = []
    page.goto(f"{server.url}/wings/add/")
    page.get_by_label("Name").fill("Sample North")
    page.route("**/wings/add/", lambda route: held.append(route))
    page.get_by_role("button", name="Save").dblclick()
    page.get_by_label("Name").press("Enter")
    page.wait_for_timeout(200)
    [only] = held
    only.continue_()
    expect(page.get_by_text("Saved.")).to_be_visible()
    page.unroute_all()


def _vitals_through_every_failure(page, server):
    resident = f"{server.url}/residents/{server.ids.resident}"
    page.goto(f"{resident}/vitals/")
    _type(page, "Systolic", "137")
    page.context.set_offline(True)
    press(page, "Save")
    expect(page.get_by_text("Fallwatch did not answer")).to_be_visible()
    inspect(page, "form-no-network")
    page.context.set_offline(False)

    _next_post(page, lambda route: route.fulfill(status=502, content_type="text/html", body="Bad gateway"))
    press(page, "Save")
    expect(page.get_by_text("Fallwatch could not finish this")).to_be_visible()

    page.context.clear_cookies(name="fallwatch_session")
    press(page, "Save")
    expect(page.get_by_text("You have been signed out, so this was not saved")).to_be_visible()
    page.locator(".form-notice a").click()
    page.get_by_label("User name").fill("admin")
    page.get_by_label("Password").fill(server.do("password"))
    press(page, "Sign in")
    expect(page.get_by_text("has been put back")).to_be_visible()
    expect(page.get_by_label("Systolic", exact=True)).to_have_value("137")
    inspect(page, "form-put-back")

    _next_post(page, _lose_the_answer)
    press(page, "Save")
    expect(page.get_by_text("Fallwatch did not answer")).to_be_visible()
    page.reload()
    expect(page.get_by_label("Systolic", exact=True)).to_have_value("137")
    press(page, "Save")
    expect(page).to_have_url(f"{resident}/risk/")
    page.goto(f"{resident}/readings/")
    expect(page.locator("main section.card")).to_have_count(1)
    page.goto(f"{resident}/vitals/")
    assert _stored(page) == "{}"


def _reload_and_back_after_a_mistake(page, server):
    page.goto(f"{server.url}/residents/{server.ids.resident}/vitals/")
    page.get_by_label("Diastolic", exact=True).fill("81")
    press(page, "Save")
    for move in (page.reload, lambda: (page.goto(server.url), page.go_back())):
        move()
        expect(page.get_by_text("Enter the systolic pressure too.")).to_be_visible()
        expect(page.get_by_label("Diastolic", exact=True)).to_have_value("81")


def _a_draft_does_not_hide_a_newer_value(page, server):
    url = f"{server.url}/rooms/{server.ids.room}/edit/"
    page.goto(url)
    _type(page, "Name", "Sample Rose")
    other = page.context.new_page()
    other.goto(url)
    other.get_by_label("Name", exact=True).fill("Sample Tulip")
    press(other, "Save")
    other.close()
    page.reload()
    expect(page.get_by_label("Name", exact=True)).to_have_value("Sample Rose")
    press(page, "Save")
    expect(page.get_by_text("changed to “Sample Tulip”. You entered “Sample Rose”")).to_be_visible()
    inspect(page, "form-clash")
    # They leave without settling it, and come back to their draft.
    _type(page, "Name", "Sample Ros")
    _type(page, "Name", "Sample Rose")
    page.goto(url)
    expect(page.get_by_label("Name", exact=True)).to_have_value("Sample Rose")
    press(page, "Save")
    expect(page.get_by_text("changed to “Sample Tulip”. You entered “Sample Rose”")).to_be_visible()
    press(page, "Save")
    expect(page.get_by_role("heading", name="Sample Rose")).to_be_visible()


def _back_shows_what_is_stored_now(page, server):
    url, live_view = f"{server.url}/residents/{server.ids.resident}/edit/", '[name="consent_live_view"]'
    page.goto(url)
    expect(page.locator(live_view)).to_be_checked()
    page.goto(server.url)
    other = page.context.new_page()
    other.goto(url)
    other.locator(live_view).uncheck()
    press(other, "Save")
    expect(other.get_by_text("Saved.")).to_be_visible()
    other.close()
    page.go_back()
    expect(page.locator(live_view)).not_to_be_checked()

    page.goto(f"{server.url}/wings/add/")
    page.get_by_label("Name").fill("Sample South")
    press(page, "Save")
    expect(page.get_by_text("Saved.")).to_be_visible()
    page.go_back()
    expect(page.get_by_label("Name")).to_have_value("")


def _zones_survive_a_reload(page, server):
    page.goto(f"{server.url}/cameras/{server.ids.camera}/zones/")
    before = _stored(page)
    press(page, "Add a box")
    while _stored(page) == before:
        page.wait_for_timeout(20)
    page.reload()
    expect(page.locator("#zone-list li")).to_have_count(1)
    press(page, "Discard it")
    expect(page.locator("#zone-list li")).to_have_count(0)


def _closing_an_incident(page, server):
    url = f"{server.url}/incidents/{server.do('raise_incident', 'fall', server.ids.room)}/close/"
    page.goto(url)
    page.locator('[value="fall"]').click()
    close_it = page.get_by_role("button", name="I have checked: close it")
    settle(page)
    close_it.hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    assert not page.locator("form[aria-busy]").count(), "The second half of a double tap closed it."
    assert server.do("rows", "alerts.Incident", "closed_at", kind="fall") == [{"closed_at": None}]
    press(page, "I have checked: close it")
    expect(page.get_by_text("The incident is closed.")).to_be_visible()
    assert page.go_back().ok
    expect(close_it).to_have_count(0)


def _nothing_lingers(page, server):
    page.goto(f"{server.url}/settings/mail/")
    page.get_by_label("Password").fill("not to be kept")
    _type(page, "Port", "2525")
    page.reload()
    expect(page.get_by_label("Port")).to_have_value("2525")
    expect(page.get_by_label("Password")).to_have_value("")
    assert "2525" not in _stored(page)
    page.goto(f"{server.url}/residents/{server.ids.resident}/settings/")
    with page.expect_download() as download:
        page.locator('form[action$="/export/"] button').dispatch_event("click")
    assert download.value.path().read_bytes().startswith(b"PK")
    page.goto(f"{server.url}/account/")
    press(page, "Sign out")
    expect(page.get_by_label("User name")).to_be_visible()
    assert _stored(page) == "{}"


def test_what_was_typed_is_neither_lost_nor_doubled(server, page):
    """One test, since starting the server and the browser takes longer than all of its parts."""
    _double_tap_on_a_slow_link(page, server)
    _vitals_through_every_failure(page, server)
    _reload_and_back_after_a_mistake(page, server)
    _a_draft_does_not_hide_a_newer_value(page, server)
    _back_shows_what_is_stored_now(page, server)
    _zones_survive_a_reload(page, server)
    _closing_an_incident(page, server)
    _nothing_lingers(page, server)
