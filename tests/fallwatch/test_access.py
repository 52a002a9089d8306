"""Walks every route as every kind of user. A route that is missing from the tables fails."""

import uuid
from copy import deepcopy
from datetime import timedelta
from types import SimpleNamespace

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from channels.testing import WebsocketCommunicator
from django.core.files.base import ContentFile
from django.db import transaction
from django.test import Client
from django.urls import get_resolver, reverse
from django.utils import timezone

from alerts import duty
from alerts.circle import responses
from alerts.delivery import links
from alerts.models import Incident
from cameras.discovery import probe, searches
from cameras.discovery.probe import Device
from cameras.ingest.address import Address
from cameras.rules.models import Rule
from core import secrets
from fallwatch.asgi import application
from fallwatch.portal import tailscale
from fallwatch.portal.models import WallDisplay
from fallwatch.server import autostart
from fallwatch.urls import socket_patterns
from residents.models import ApiToken, Room
from residents.models.imports import ResidentImport
from risk.imports import batches
from risk.inference import morse
from risk.models import Batch
from tests.learning.support import access_rows
from tests.risk.support import enter, readings
from tests.support.aftercare import everything_after_a_fall
from tests.support.alerting import contact, fall
from tests.support.family import CODE, become_a_family
from tests.support.home import TOKEN, change, inspector, user

WHO = ["stranger", "other_relative", "relative", "other_carer", "carer", "admin"]
ANYONE, SIGNED_IN, CARERS, WING, ADMIN = set(WHO), set(WHO[1:]), set(WHO[3:]), set(WHO[4:]), {"admin"}
CIRCLE = WING | {"relative"}
NOBODY = set()
INSPECTOR = {"inspector"}
ANYONE |= INSPECTOR
OWN_ACCOUNT = "profile language change_password two_step logout account"

# Who gets in, and which of `rows` fill in the route. Each name stands for its GET and its POST.
PAGES = [
    (ANYONE, "", "login login_code forgotten healthz trust service_worker"),
    (ANYONE, "uidb64 token", "choose_password"),
    (ANYONE, "link", "answer"),
    (ANYONE, "camera camera_token", "pair"),
    (NOBODY, "camera token", "pair"),
    (NOBODY, "token", "setup answer unstored_alert"),
    (NOBODY, "", "certificate"),
    (NOBODY, "camera", "device whip device_state device_press device_reply"),
    (NOBODY, "camera unknown", "whip_session"),
    (SIGNED_IN | INSPECTOR, "", f"home {OWN_ACCOUNT}"),
    (SIGNED_IN, "", "family stay_signed_in drills"),
    (SIGNED_IN, "", "push_state subscribe"),
    (SIGNED_IN | INSPECTOR, "", "api:openapi-json"),
    (CARERS, "", "enter_fall residents rooms try_video go_on_duty go_off_duty"),
    (CARERS | INSPECTOR, "", "incidents report evidence consent_register"),
    (CARERS | INSPECTOR, "table", "report_rows"),
    (WING | INSPECTOR, "resident", "resident_consent"),
    (CIRCLE | INSPECTOR, "incident", "incident"),
    (CIRCLE, "incident", "snapshot clip on_my_way"),
    (CIRCLE, "camera", "live live_offer live_still"),
    (WING, "incident", "record acknowledge attend ask_for_help name_resident close"),
    (WING, "incident", "correct_fall withdraw_entry"),
    (WING, "incident", "scene_check"),
    (CIRCLE | INSPECTOR, "fall", "incident"),
    (WING, "fall", "scene_advice add_told review family_update"),
    (WING, "fall told", "correct_told"),
    (WING, "resident", "observe pause_observations stop_observations add_action"),
    (WING, "resident observation", "correct_observation observation_advice"),
    (WING, "action", "action"),
    (ADMIN, "fall", "sign_off"),
    (ADMIN, "resident", "health_details"),
    (ADMIN, "", "protocol"),
    (WING, "room", "room snooze"),
    (WING, "resident", "resident add_absence resident_back"),
    (WING, "resident", "resident_days resident_risk resident_night_rules resident_settings"),
    (WING, "resident absence", "edit_absence remove_absence"),
    (WING, "camera", "camera talk"),
    ({"carer"}, "tried", "tried tried_video"),
    ({"carer"}, "drill", "drill"),
    ({"carer", "admin"}, "push", "remove_channel"),
    (ADMIN, "", "settings edit_site edit_mail test_mail edit_heartbeat network test_public_url audit_log"),
    (ADMIN, "", "people add_person api_tokens add_wing add_room add_resident import_residents"),
    (ADMIN, "", "channels add_channel site_policy choose_camera review_consent"),
    (ADMIN, "kind", "add_camera"),
    (ADMIN, "person", "edit_person invitation remove_two_step"),
    (ADMIN, "api_token", "revoke_api_token"),
    (ADMIN, "wing", "edit_wing remove_wing"),
    (ADMIN, "other_resident stay", "edit_move remove_move"),
    (ADMIN, "import", "undo_import"),
    (ADMIN, "room", "edit_room remove_room room_policy"),
    (ADMIN, "resident", "edit_resident export_resident erase_resident resident_policy add_move"),
    (CARERS, "", "night_rules"),
    (WING, "resident", "add_rule decline_suggestion"),
    (WING, "rule", "edit_rule remove_rule"),
    (WING, "incident outcome", "close_as"),
    (ADMIN, "incident", "hold"),
    (ADMIN, "channel", "edit_channel remove_channel check_channel"),
    (ADMIN, "camera", "edit_camera remove_camera pairing new_pairing_code unpair zones room_picture commission"),
    (CARERS, "", "handover mark_handover_read add_note"),
    (WING, "resident", "add_resident_note edit_care_notes"),
    ({"carer", "admin"}, "note", "remove_note"),
    (ADMIN, "camera", "orientation picture_as_sent picture_upright room_memory answer_offer forget_room"),
    (CARERS, "", "fall_risk vitals_round risk_rules import_readings"),
    (WING, "resident", "enter_vitals assess resident_readings resident_rules emergency_offer"),
    (WING, "entry", "correct_vitals"),
    (WING, "assessment", "correct_assessment withdraw_assessment"),
    (WING, "batch", "batch discard_batch"),
    ({"carer", "admin"}, "upload", "batch discard_batch"),
    ({"carer"}, "upload", "upload_piece"),
    (ADMIN, "resident", "resident_limits"),
    (ADMIN, "", "risk_settings detector note_retirement"),
    (ADMIN, "example", "example_picture check_example"),
    (ADMIN, "site_model", "roll_back"),
    (ANYONE, "", "wall"),
    (NOBODY, "", "wall_stay_signed_in"),
    (NOBODY, "incident", "wall_picture"),
    (ADMIN, "", "wall_displays add_wall_display"),
    (ADMIN, "display", "wall_display edit_wall_display revoke_wall_display"),
    (SIGNED_IN, "", "wake_me"),
    (SIGNED_IN, "way", "edit_way"),
    ({"carer"}, "drill", "wake_drill"),
    (ADMIN, "way", "edit_service"),
    (ADMIN, "", "use_tailscale backups back_up_now recovery_key"),
    (ADMIN, "room", "join_room separate_room"),
    (ADMIN, "", "import_staff import_cameras find_cameras consent_grid readiness home_assistant translations"),
    (ADMIN, "", "print_invitations print_consent_forms print_door_signs"),
    (ADMIN, "language", "red_flag_wording"),
    (ADMIN, "search", "found_cameras"),
    (ADMIN, "search host", "found_picture"),
]
# Only a family's home has these.
RESPONDERS = WING | {"neighbour", "relative"}
FAMILY_PAGES = [
    (RESPONDERS | {"other_carer"}, "", "circle"),
    (RESPONDERS, "incident", "finish ambulance check_in"),
    (RESPONDERS, "incident answer", "respond"),
    (RESPONDERS, "incident neighbour", "ask_to_go"),
    ({"neighbour"}, "incident", "key_safe"),
    (ADMIN, "", "add_member way_in guide guide_who guide_consent guide_camera guide_running"),
    (ADMIN, "step", "guide_step"),
    (ADMIN, "neighbour", "edit_member remove_member"),
    (ADMIN, "neighbour person", "move_member"),
]
PAGES += [(NOBODY, arguments, names) for _, arguments, names in FAMILY_PAGES]
# A neighbour gets into these as well, and into no others that need signing in.
OF_A_NEIGHBOUR = (
    f"home family stay_signed_in drills push_state subscribe wake_me edit_way api:openapi-json {OWN_ACCOUNT}"
)
OF_AN_ALERT = "incident snapshot clip on_my_way live live_offer live_still talk"
# Each user calls these with a token of their own that has every scope. A login alone opens none.
API = [
    (NOBODY, "", "GET", "api:api-root"),
    (CARERS, "", "GET", "api:list_rooms api:list_residents api:list_incidents"),
    (ADMIN, "", "POST", "api:add_resident"),
    (WING, "resident", "GET", "api:get_resident"),
    (ADMIN, "resident", "PATCH", "api:change_resident"),
    (WING, "incident", "GET", "api:get_incident"),
    (WING, "incident", "POST", "api:acknowledge api:attend api:close"),
    (WING, "fall", "GET", "api:get_aftercare"),
    (CARERS, "", "GET", "api:list_observed api:list_actions api:list_consents api:get_pack api:get_evidence"),
    (CARERS, "", "GET", "api:list_scores api:list_states"),
    (WING, "resident", "GET", "api:list_intervals api:list_days"),
    (CARERS, "", "POST", "api:add_observations"),
    (WING, "resident", "GET", "api:list_readings api:resident_scores api:first_scores"),
    (WING, "resident", "POST", "api:add_readings api:raise_emergency_alert"),
    (WING, "batch", "DELETE", "api:undo_batch"),
    (CARERS, "", "POST", "api:raise_alert"),
    (WING, "room", "PUT", "api:snooze"),
    (WING, "room", "DELETE", "api:end_snooze"),
]
BODIES = {
    "api:snooze": '{"minutes": 15}',
    "api:close": '{"outcome": "fall"}',
    "api:add_readings": '{"readings": [{"time": "2026-01-01T08:00Z", "kind": "spo2", "value": 97}]}',
}
PRIVATE_WORDS = ("Sample Alder", "Room 1", "Fears the dark")


def _search(user, key, device):
    other = device._replace(host="127.0.0.2")
    return searches.Search(user.pk, key, [device, other], {device.host: Address("rtsp", device.host, 9, "/")})


@pytest.fixture
def rows(home, monkeypatch):
    # Two pages would otherwise set up the Tailscale and the systemd of whoever runs the tests.
    monkeypatch.setattr(tailscale, "program", lambda: None)
    monkeypatch.setattr(autostart, "from_the_next_boot", lambda options: None)
    # No search may leave this computer. tests/cameras/discovery has a network of its own for that.
    device = Device("127.0.0.1", "http://127.0.0.1:9/", "Sample", "")
    monkeypatch.setattr(probe, "search", lambda: [device])
    monkeypatch.setattr(searches, "load", lambda user, key: _search(user, key, device))
    change(home.resident, consent_family_pictures=True, care_notes="Fears the dark")
    channel, push = contact(None), contact(home.carer, "push")
    incident = fall(home.room, timezone.now())
    incident.clip.save("clip.mp4", ContentFile(b"video"))
    tried = home.carer.tried_videos.create(name="a.mp4")
    tried.annotated.save("a.mp4", ContentFile(b"video"))
    home.inspector = inspector()
    for who in [*INSPECTOR, *WHO[1:]]:
        token = ApiToken.objects.create(
            user=getattr(home, who), digest=secrets.digest(who), scopes=ApiToken.Scope.values
        )
    home.other_resident.room = Room.objects.create(name="Room 8", wing=home.other_room.wing)
    home.other_resident.moved_at = timezone.now() - timedelta(days=2)
    home.other_resident.save()
    objects = {
        "other_resident": home.other_resident,
        "stay": home.other_resident.stays.first(),
        "import": ResidentImport.objects.create(at=timezone.now(), by=home.admin),
        **{"incident": incident, "tried": tried, "channel": channel, "push": push, "api_token": token},
        **{"room": home.room, "wing": home.room.wing, "resident": home.resident, "camera": home.camera},
        "person": home.colleague,
        "display": WallDisplay.objects.create(name="Sample display", shows_whole_home=True),
        "batch": enter(home, timezone.now(), systolic=100).batch,
        "entry": batches.add(
            readings(home.resident, timezone.now(), spo2=97), "form", home.carer, timezone.now()
        ).batch,
        "assessment": home.resident.assessments.create(
            at=timezone.now(), answers={name: next(iter(item.answers)) for name, item in morse.ITEMS.items()}, total=0
        ),
        "upload": Batch.objects.create(origin="file", state="uploading", user=home.carer, name="Sample Alder.csv"),
        "note": home.resident.staff_notes.create(author=home.carer, text="Fears the dark"),
        "absence": home.resident.absences.create(),
        "drill": duty.start_drill(home.carer, timezone.now()),
        "rule": Rule.objects.create(resident=home.resident, trigger="left_bed", starts="22:00", ends="06:00"),
    }
    objects["neighbour"] = home.neighbour = user("neighbour", "neighbour")
    objects |= access_rows(home, incident)
    objects |= everything_after_a_fall(home.resident, home.carer, timezone.now(), "Fears the dark")
    words = {"uidb64": "MQ", "token": "wrong", "kind": "ip", "camera_token": TOKEN, "unknown": uuid.uuid4()}
    link = links.path_for(incident.deliveries.first()).split("/")[2]
    return (
        {name: row.pk for name, row in objects.items()}
        | words
        | {"language": "de", "search": "key", "host": device.host}
        | {"link": link, "outcome": "false_alarm", "table": "cover", "way": "ntfy", "answer": "afar", "step": "circle"}
    )


def in_a_family(home, incident_pk):
    """The neighbour is on the way to the open fall."""
    become_a_family(home.admin, home.relative, home.neighbour)
    responses.respond(Incident.objects.get(pk=incident_pk), home.neighbour, responses.Answer.GOING, timezone.now())


def _names(patterns, prefix=""):
    for pattern in patterns:
        if hasattr(pattern, "url_patterns"):
            yield from _names(pattern.url_patterns, f"{pattern.namespace}:" if pattern.namespace else prefix)
        else:
            yield f"{prefix}{pattern.name}"


def test_the_tables_know_every_route():
    assert {name for row in PAGES + API for name in row[-1].split()} == set(_names(get_resolver().url_patterns))
    assert set(_names(socket_patterns)) == {"live_socket", "no_socket"}


def _attempt(client, method, url, **options):
    """It changes nothing, even if it signs out."""
    cookies = deepcopy(client.cookies)
    with transaction.atomic():
        response = client.generic(method, url, **options)
        transaction.set_rollback(True)
    client.cookies = cookies
    to_login = response.status_code == 302 and response.url.startswith("/login/?next=")
    body = b"" if response.streaming else response.content
    return SimpleNamespace(
        got_in=not to_login and response.status_code not in (401, 403, 404, 405), text=body.decode("latin-1")
    )


@pytest.mark.parametrize("who", [*WHO, *INSPECTOR])
def test_each_page_admits_exactly_whom_it_should(home, rows, client_of, who):
    client = Client() if who == "stranger" else client_of(getattr(home, who))
    wrong = []
    for allowed, arguments, names in PAGES:
        for name in names.split():
            url = reverse(name, args=[rows[argument] for argument in arguments.split()])
            attempts = [_attempt(client, method, url) for method in ("GET", "POST")]
            if any(attempt.got_in for attempt in attempts) != (who in allowed):
                wrong.append(f"{name}: {'refused' if who in allowed else 'admitted'}")
            if who in INSPECTOR and attempts[1].got_in and allowed != ANYONE and name not in OWN_ACCOUNT.split():
                wrong += [f"{name} takes a form"] * (not name.startswith("api:"))
            secret = PRIVATE_WORDS[2:] if who == "relative" else () if who in WING | INSPECTOR else PRIVATE_WORDS
            if arguments != "link":
                wrong += [f"{name} shows {word}" for word in secret for attempt in attempts if word in attempt.text]
    assert not wrong


def _pages_of(table, rows):
    for allowed, arguments, names in table:
        for name in names.split():
            yield allowed, arguments, name, reverse(name, args=[rows[argument] for argument in arguments.split()])


@pytest.mark.parametrize("who", [*WHO, *INSPECTOR, "neighbour"])
def test_each_page_of_a_familys_home_admits_exactly_whom_it_should(home, rows, client_of, who):
    in_a_family(home, rows["incident"])
    client = Client() if who == "stranger" else client_of(getattr(home, who))
    wrong = []
    for allowed, _, name, url in _pages_of(FAMILY_PAGES, rows):
        attempts = [_attempt(client, method, url) for method in ("GET", "POST")]
        if any(attempt.got_in for attempt in attempts) != (who in allowed):
            wrong.append(name)
        if any(CODE in attempt.text for attempt in attempts) != ((name, who) == ("key_safe", "neighbour")):
            wrong.append(f"{name} and the key-safe code")
    assert not wrong


@pytest.mark.parametrize("is_in_circle", [True, False])
def test_a_neighbour_sees_the_alert_and_nothing_else_and_only_while_in_the_circle(home, rows, client_of, is_in_circle):
    in_a_family(home, rows["incident"])
    Incident.objects.filter(pk=rows["fall"]).update(closed_at=timezone.now() - timedelta(hours=2))
    change(home.neighbour, circle_place=1 if is_in_circle else None)
    client, wrong = client_of(home.neighbour), []
    for allowed, arguments, name, url in _pages_of(PAGES[: -len(FAMILY_PAGES)], rows):
        attempts = [_attempt(client, method, url) for method in ("GET", "POST")]
        is_of_the_alert = is_in_circle and name in OF_AN_ALERT.split() and arguments != "fall"
        if any(a.got_in for a in attempts) != (allowed == ANYONE or name in OF_A_NEIGHBOUR.split() or is_of_the_alert):
            wrong.append(name)
        secret = (CODE, *PRIVATE_WORDS[2 if is_in_circle or arguments == "link" else 0 :])
        wrong += [f"{name} shows {word}" for word in secret for attempt in attempts if word in attempt.text]
    assert not wrong


@pytest.mark.parametrize("who", [*WHO, *INSPECTOR])
def test_each_api_route_admits_exactly_whom_it_should(home, rows, client_of, who):
    program, admin, wrong = Client(), client_of(home.admin), []
    for allowed, arguments, method, names in API:
        for name in names.split():
            url = reverse(name, args=[rows[argument] for argument in arguments.split()])
            url += "?first=2026-01-01&last=2026-01-31" if "/reports/" in url else ""
            body = BODIES.get(name, '{"name": "Sample Dogwood"}')
            options = {"data": body, "content_type": "application/json"}
            attempt = _attempt(program, method, url, headers={"Authorization": f"Bearer {who}"}, **options)
            leaks = who not in WING and any(word in attempt.text for word in PRIVATE_WORDS)
            by_login = _attempt(admin, method, url, **options)
            if attempt.got_in != (who in allowed) or leaks or by_login.got_in:
                wrong.append(name)
    assert not wrong


def _socket(client, path="/live?page=board", origin="http://testserver"):
    cookie = "; ".join(f"{name}={morsel.value}" for name, morsel in client.cookies.items())
    headers = {"host": "testserver", "origin": origin, "cookie": cookie}
    return WebsocketCommunicator(application, path, [(k.encode(), v.encode()) for k, v in headers.items()])


@async_to_sync
async def _first_message(*args, **kwargs):
    socket = _socket(*args, **kwargs)
    connected, _ = await socket.connect(10)
    message = await socket.receive_from(10) if connected else None
    await socket.disconnect()
    return message


@pytest.mark.django_db(transaction=True)
def test_the_socket_shows_each_user_only_their_own(home, rows, client_of):
    assert _first_message(Client()) is None
    assert _first_message(client_of(home.inspector)) is None
    assert _first_message(client_of(home.admin), origin="https://elsewhere.example") is None
    assert _first_message(client_of(home.admin), "/other") is None
    for who in WHO[1:]:
        heard = "".join(
            _first_message(client_of(getattr(home, who)), f"/live?page={p}") for p in ("board", "family", "x")
        )
        assert (str(rows["incident"]) in heard, "Sample Alder" in heard) == (who in CIRCLE,) * 2
        assert ("Fears the dark" in heard) == (who in WING)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("how", ["switched off", "signed out", "new password", "off the wing"])
def test_taking_access_away_closes_an_open_socket(home, client_of, how):
    client = client_of(home.carer)
    take_away = {
        "switched off": lambda: change(home.carer, is_active=False),
        "signed out": lambda: client.post("/logout/", {"duty": "off"}),
        "new password": lambda: change(home.carer, password="!"),
        "off the wing": home.carer.wings.clear,
    }[how]

    @async_to_sync
    async def next_events():
        socket = _socket(client)
        await socket.connect(10)
        await socket.receive_from(10)
        await sync_to_async(take_away)()
        events = [await socket.receive_output(10)]
        while events[-1]["type"] == "websocket.send" and len(events) < 3:
            events.append(await socket.receive_output(10))
        await socket.disconnect()
        return events

    assert next_events()[-1]["type"] == "websocket.close"


def test_staff_called_from_another_wing_see_that_incident_until_a_day_after_it_closes(home, rows):
    incident = Incident.objects.get(pk=rows["incident"])
    incident.called.add(home.other_carer)
    assert incident in Incident.objects.visible_to(home.other_carer)
    change(incident, closed_at=timezone.now() - timedelta(hours=25))
    assert incident not in Incident.objects.visible_to(home.other_carer)
