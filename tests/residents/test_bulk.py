"""Lists with unknown columns, lists of staff and cameras, the consent grid, and printed pages."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from cameras.models import Camera
from fallwatch.portal import readiness
from residents.models import Resident, Room, User
from tests.support.forms import open_form
from tests.support.home import change, resident


@pytest.fixture
def admin(home, client_of):
    return client_of(home.admin)


def _preview(admin, url, text):
    return admin.post(url, {"file": SimpleUploadedFile("list.csv", text.encode())})


def _send(admin, url, page, button, **columns):
    form = page.context["columns_form"]
    data = {"content": page.context["content"], "columns": page.context["column_map"].digest, button: ""}
    data |= {field.name: columns.get(field.label, field.value()) for field in form}
    return admin.post(url, data | {"heading": [field.label for field in form]})


def test_unknown_columns_are_asked_about_once_and_never_stored_unseen(admin):
    url = "/residents/import/"
    page = _preview(admin, url, "Lista\nOsoba;Pokój;Dieta\nSample Cedar;4;none")
    assert [field.label for field in page.context["columns_form"]] == ["Osoba", "Pokój", "Dieta"]
    page = _send(admin, url, page, "preview", Osoba="name")
    page = _send(admin, url, page, "store", Pokój="room")
    assert not Resident.objects.filter(name="Sample Cedar")
    _send(admin, url, page, "store")
    assert Resident.objects.get(name="Sample Cedar").room.name == "4"

    page = _preview(admin, url, "POKOJ,osoba\n5,Sample Damson")
    assert [(line.entry.name, line.entry.room) for line in page.context["new"]] == [("Sample Damson", "5")]
    page = _send(admin, url, page, "preview", POKOJ="name")
    assert "Two columns mean the same" in page.text
    assert _send(admin, url, page, "preview", POKOJ="").context["new"]


def test_staff_are_added_once_with_their_wings_and_no_password(admin):
    url, text = "/people/import/", "Prénom;Nom;Aile;Langue\nZoé;Sample;east, West;français\ncarer;Sample;East;"
    for _ in range(2):
        _send(admin, url, _preview(admin, url, text), "store")
    [added] = User.objects.filter(language="fr")
    assert (added.username, added.role, added.wings.count()) == ("zoe.sample", "staff", 2)
    assert not added.has_usable_password()
    assert User.objects.filter(name__icontains="carer").count() == 2
    slip = admin.get("/people/invitations/").text
    assert ('lang="fr"' in slip, slip.count('class="qr"')) == (True, 1)


@pytest.mark.parametrize(
    ("url", "text", "problem"),
    [
        ("/people/import/", "Name,Wing\nSample Elm,East\nSample Fir,Est", "Row 3: there is no wing called “Est”"),
        ("/people/import/", "Name,User name\nSample Elm,admin", "someone else has the user name"),
        ("/people/import/", "Name,Wing\nSample Elm,East\nSample Elm,West", "this name is also in Row 2"),
        ("/people/import/", "Name,E-mail\nSample Elm,nope", "valid email"),
        ("/cameras/import/", "Room,IP\n77,10.0.0.5", "no room called “77”"),
        ("/cameras/import/", "Room,IP\n1,file:///etc/passwd", "Give a host name"),
        ("/cameras/import/", "Room,IP\nZi. 1,10.0.0.5\n9,10.0.0.5", "already in Room 1"),
        ("/cameras/import/", "Room,IP,Make\n1,10.0.0.5,Other", "does not know the make"),
    ],
)
def test_one_bad_row_stores_nothing(admin, url, text, problem):
    before = User.objects.count(), Camera.objects.count()
    assert problem in _send(admin, url, _preview(admin, url, text), "store").text
    assert (User.objects.count(), Camera.objects.count()) == before


def test_cameras_come_from_a_list_whose_passwords_are_never_shown(home, admin):
    url = "/cameras/import/"
    text = "Zimmer;Adresse;Benutzer;Passwort;Hersteller\n1;10.0.0.5;a;s3cret;reolink\n9;rtsp://b:s3cret@10.0.0.6/x;;;"
    for _ in range(2):
        page = _preview(admin, url, text)
        assert "s3cret" not in page.text
        _send(admin, url, page, "store")
    assert [(c.room, c.name, c.path, c.password) for c in Camera.objects.filter(kind="ip")] == [
        (home.room, "Camera 2", "/h264Preview_01_sub", "s3cret"),
        (home.other_room, "Camera", "/x", "s3cret"),
    ]


def test_the_grid_records_only_the_rows_that_were_answered_and_undoes_no_withdrawal(home, admin):
    new, unasked = (Resident.objects.create(name=f"Sample {name}") for name in ("Cedar", "Damson"))
    form = open_form(admin, "/consent/grid/")
    change(home.resident, consent_stills=False)
    answer = form.send(**{f"{new.pk.hex}-consent_stills": "on"})
    assert "First say whether" in admin.get(answer.url).text
    form.send(**{f"{new.pk.hex}-consent_monitoring": "False"})
    for each in (new, unasked, home.resident):
        each.refresh_from_db()
    assert [record.by for record in new.consent_records.all()] == [home.admin]
    assert (unasked.consent_recorded_at, home.resident.consent_stills) == (None, False)


def test_a_first_answer_from_a_stale_grid_does_not_take_up_what_another_tab_allowed(home, admin):
    new = Resident.objects.create(name="Sample Cedar")
    first, stale = open_form(admin, "/consent/grid/"), open_form(admin, "/consent/grid/")
    cameras = {f"{new.pk.hex}-consent_monitoring": "True"}
    first.send(**cameras, **{f"{new.pk.hex}-consent_clips": "on"})
    assert "this was changed to “Yes”. You entered “No”" in admin.get(stale.send(**cameras).url).text


def test_the_grid_asks_before_one_refusal_leaves_a_room_mate_unwatched(home, admin):
    mate = resident("Sample Cedar", home.room)
    answer = open_form(admin, "/consent/grid/").send(**{f"{mate.pk.hex}-consent_monitoring": "False"})
    assert "Sample Alder will not be watched" in admin.get(answer.url).text
    assert Resident.objects.get(pk=mate.pk).consent_monitoring


def test_save_and_next_opens_the_next_resident(home, admin):
    answer = open_form(admin, f"/residents/{home.resident.pk}/edit/").send("go_on")
    assert answer.url == f"/residents/{home.other_resident.pk}/edit/"


def test_a_door_sign_says_what_its_room_allows(home, admin):
    assert "A short clip is kept" in admin.get("/rooms/signs/").text
    change(home.resident, consent_monitoring=False)
    assert "switched off until" in admin.get("/rooms/signs/").text


def test_each_room_lists_what_it_lacks(home):
    now = timezone.now()
    change(home.camera, status="watching", reported_at=now)
    home.camera.commissionings.create(
        by=home.admin, started_at=now, step_started_at=now, finished_at=now, results=[True]
    )
    home.resident.night_rules.create(trigger="not_seen", starts="07:00", ends="10:00")
    Room.objects.create(name="Spare")
    assert {room.name: [lack.text for lack in lacks] for room, lacks in readiness.of_rooms(now)} == {
        "Lounge": ["No camera"],
        "Room 1": [],
        "Room 9": ["No camera", "No night rules"],
        "Spare": ["No resident", "No camera"],
    }
