"""Every form, and how to fill it in. test_every_form.py walks them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from django_otp.oath import totp
from django_otp.plugins.otp_totp.models import TOTPDevice

from alerts import lifecycle
from alerts.models import Contact, Delivery, Incident
from cameras.learning.models import SiteModel
from cameras.models import Camera, StoredMemory
from cameras.runtime.node import Node
from cameras.setup import memory_store
from fallwatch.backup import encryption
from fallwatch.portal import first_run
from fallwatch.portal.models import Backups, WallDisplay
from residents.accounts import invitations
from residents.models import Resident, Room, Site, User
from risk.inference import morse
from risk.models import Batch
from tests.fallwatch.test_access import in_a_family
from tests.risk.support import enter
from tests.support import footage
from tests.support.aftercare import UNHURT, WELL
from tests.support.family import add_services
from tests.support.home import PASSWORD, change
from tests.support.messengers import APP_TOKEN, CALLER, SID, TOKEN, USER_KEY
from tests.support.people import in_bed, scene
from vision.room.memory import Place, RoomMemory


@dataclass
class Walk:
    page: str | Callable
    """A route's name and the rows of test_access.py that fill it in, or a function that gives the address."""
    fill: dict | Callable = field(default_factory=dict)
    to: str = ""
    """Where the form is sent, if not to its own page."""
    button: str | None = None
    who: str = "admin"
    given: Callable = lambda world: None
    """Prepares the home, and may return more rows."""
    after: "Walk | None" = None
    """The form whose answer is the page that holds this one."""
    stores: bool = True


def _minute(**ago):
    return timezone.localtime(timezone.now() - timedelta(**ago)).strftime("%Y-%m-%dT%H:%M")


def _day(days_ago):
    return str(timezone.localdate() - timedelta(days=days_ago))


def _file(name, content):
    return SimpleUploadedFile(name, content if isinstance(content, bytes) else content.encode())


def _video(world):
    return {"video": _file("a.mp4", footage.write(world.folder / "a.mp4", [scene()] * 3).read_bytes())}


def _wall_code(world):
    WallDisplay.objects.update(code="2345", code_expires_at=timezone.now() + timedelta(hours=1))


def _site(**fields):
    return lambda world: Site.objects.update(**fields) and None


def _a_node_runs(world):
    world.monkeypatch.setattr(Node, "is_running", True)


def _mail(world):
    Site.objects.update(**world.smtp.site_fields)
    change(world.admin, email="admin@example.org")


def _second_step(user, confirmed=True):
    TOTPDevice.objects.create(user=user, confirmed=confirmed, name="app")


def _code(world):
    return {"code": f"{totp(TOTPDevice.objects.get().bin_key):06}"}


def _closed(world):
    by = lifecycle.Actor.of(world.carer)
    lifecycle.close(world.rows["incident"], by, lifecycle.Outcome.FALL, timezone.now(), even_if_down=True)


def _false_alarm(world):
    by = lifecycle.Actor.of(world.carer)
    lifecycle.close(world.rows["incident"], by, lifecycle.Outcome.FALSE_ALARM, timezone.now(), even_if_down=True)


def _retired_model(world):
    SiteModel.objects.update(ending=SiteModel.Ending.UPGRADE, ended_at=timezone.now())


def _learnt_bed(world):
    camera, memory = Camera.objects.get(pk=world.rows["camera"]), RoomMemory(beds=(Place(in_bed().box, 9),))
    StoredMemory.objects.create(camera=camera, scene=memory_store.scene_of(camera), memory=memory.to_json())


def _entered(world):
    typed = {"resident": world.resident.pk, "down_at": _minute(hours=2), "outcome": "fall"}
    world.client_of(world.carer).post("/incidents/enter/", typed)
    return {"entered": Incident.objects.get(kind="entered").pk}


def _fell_at_night(world):
    _closed(world)
    Site.objects.update(night_starts="00:00", day_starts="00:00")
    world.camera.zones.create(kind="bed", points=[[0, 0], [0.3, 0], [0.3, 0.3]])
    world.resident.night_rules.update(response=1)


def _at_home(world):
    world.resident.absences.all().delete()


def _in_hospital(world):
    world.resident.absences.get().save()


def _failing_channel(world):
    Contact.objects.filter(pk=world.rows["channel"]).update(error="Nothing answers.")


def _nobody_yet(world):
    world.monkeypatch.setattr(type(User.objects), "exists", lambda _: False)


def _setup_link(world):
    return first_run.new_link()


def _password_link(world):
    return world.client.get(invitations.password_path(world.colleague)).url


def _uploaded(state, **report):
    def given(world):
        Batch.objects.filter(pk=world.rows["upload"]).update(state=state, report=report)

    return given


def _another_pulse(world):
    enter(world, datetime(2026, 3, 25, 8, tzinfo=UTC), heart_rate=80)


def _old_emergency(world):
    enter(world, timezone.now() - timedelta(hours=5), timezone.now(), spo2=80)


def _family(world):
    in_a_family(world, world.rows["incident"])


def _nobody_lives_here(world):
    _family(world)
    Resident.objects.update(discharged_on="2021-01-01")


def _not_yet_asked(world):
    _family(world)
    Resident.objects.filter(pk=world.resident.pk).update(consent_recorded_at=None)


def _consent_page(world):
    return f"/start/consent/?of={world.resident.pk}"


def _services(world):
    add_services()


def _drill_sent(world):
    Delivery.objects.filter(incident=world.rows["drill"]).update(sent_at=timezone.now(), due_at=None)


def _backups(world):
    Backups.objects.create(pk=1, folder=str(world.folder), recovery_key=encryption.new_key())


def _with_a_kitchen(world):
    return {"kitchen": Room.objects.create(name="Spare", part_of=world.room).pk}


_FIRST_USER = {"name": "Sample Elm", "username": "elm", "password": PASSWORD}
_WHO = {"name": "Sample Cedar", "address": "Sample Street", "emergency_number": "01632 960999", "is_near": "True"}
_NEW_PASSWORD = {"new_password1": "another long password", "new_password2": "another long password"}
_SIGN_IN = Walk("login", {"username": "carer", "password": PASSWORD}, who="stranger")
_MORSE = {name: list(item.answers)[-1] for name, item in morse.ITEMS.items()}
_RESIDENTS = Walk("import_residents", lambda w: {"file": _file("a.csv", "Name\nSample Cedar\n")}, stores=False)
_READINGS = Walk(
    "import_readings",
    lambda w: {"file": _file("a.csv", "Name,Time,Pulse,Device\nSample Alder,2026-03-25 08:00,71,Cuff")},
)
_STILL_DOWN = Walk("close incident", button="outcome=fall", stores=False)
_ZONE = '[{"kind": "mask", "points": [[0, 0], [0.3, 0], [0.3, 0.3]]}]'
_POLICY = {"attend_within_min": "7", "form-0-wait_min": "9"}

WALKS = [
    # Signing in, and one's own account.
    Walk(_setup_link, _FIRST_USER, button="last", who="stranger", given=_nobody_yet),
    _SIGN_IN,
    Walk("login_code", _code, who="stranger", given=lambda w: _second_step(w.carer), after=_SIGN_IN),
    Walk("forgotten", {"email": "admin@example.org"}, who="stranger", given=_mail, stores=False),
    Walk(_password_link, _NEW_PASSWORD, who="stranger"),
    Walk("account", to="logout"),
    Walk("logout", who="carer", after=Walk("account", to="logout", stores=False)),
    Walk("profile", {"name": "Sample Renamed"}),
    Walk("change_password", {"old_password": PASSWORD, **_NEW_PASSWORD}),
    Walk("two_step", _code, given=lambda w: _second_step(w.admin, confirmed=False)),
    # Settings.
    Walk("edit_site", {"name": "Sample Oaks"}),
    Walk("edit_mail", {"smtp_port": "2525"}),
    Walk("edit_mail", to="test_mail", given=_mail, stores=False),
    Walk("edit_heartbeat", {"heartbeat_url": "http://127.0.0.1:9/"}),
    Walk("network", {"first_udp_port": "40000", "last_udp_port": "40100"}),
    Walk("network", to="test_public_url", given=lambda w: _site(public_url=w.http.url)(w), stores=False),
    Walk("add_person", {"name": "Sample Fir", "username": "fir", "role": "admin"}),
    Walk("edit_person person", {"is_active": [], "wings": []}),
    Walk("edit_person person", to="remove_two_step person", given=lambda w: _second_step(w.colleague)),
    Walk("api_tokens", lambda w: {"name": "Sample", "user": w.admin.pk, "scopes": "readings:read"}),
    Walk("api_tokens", to="revoke_api_token api_token"),
    Walk("add_wall_display", {"name": "Sample wall"}),
    Walk("edit_wall_display display", {"hides_names": "on"}),
    Walk("wall_display display"),
    Walk("revoke_wall_display display"),
    Walk("wall", {"code": "2345"}, who="stranger", given=_wall_code),
    Walk("add_channel", {"label": "Sample", "channel": "webhook", "new_address": "http://127.0.0.1:9/new"}),
    Walk("edit_channel channel", {"label": "Sample pager"}),
    Walk("edit_channel channel", to="check_channel channel", given=_failing_channel, stores=False),
    Walk("remove_channel channel"),
    Walk("site_policy", _POLICY),
    Walk("room_policy room", _POLICY),
    Walk("resident_policy resident", _POLICY),
    Walk("risk_settings", {"morse_every_days": "45"}),
    Walk("detector", to="check_example example", given=_false_alarm),
    Walk("detector", to="note_retirement", given=_retired_model),
    Walk("roll_back site_model"),
    # Rooms and cameras.
    Walk("add_wing", {"name": "North"}),
    Walk("edit_wing wing", {"name": "North"}),
    Walk("remove_wing wing", lambda w: {"into": w.other_room.wing_id}),
    Walk("add_room", {"name": "Room 2"}),
    Walk("edit_room room", {"allow_clips": []}),
    Walk("remove_room spare", given=lambda w: {"spare": Room.objects.create(name="Spare").pk}),
    Walk("room room", to="snooze room"),
    Walk("add_camera browser", lambda w: {"room": w.lounge.pk}),
    Walk("add_camera ip", lambda w: {"room": w.lounge.pk, "host": "127.0.0.1", "port": "9"}, button="last"),
    Walk("add_camera file", lambda w: {"room": w.lounge.pk} | _video(w)),
    Walk("edit_camera camera", {"name": "By the door"}),
    Walk("remove_camera camera"),
    Walk("camera camera", to="pairing camera", given=lambda w: Camera.objects.update(token_digest="") and None),
    Walk("new_pairing_code camera"),
    Walk("unpair camera"),
    Walk("zones camera", {"zones": _ZONE}),
    Walk("orientation camera", {"turns": "1", "shape": "4:3"}),
    Walk("room_memory camera", to="answer_offer camera", button="accept=bed", given=_learnt_bed),
    Walk("forget_room camera", given=_learnt_bed),
    Walk("commission camera"),
    Walk("try_video", _video),
    Walk("tried tried", who="carer"),
    # Residents.
    Walk("add_resident", {"name": "Sample Cedar", "consent_monitoring": "True", "consent_stills": "False"}),
    Walk("edit_resident resident", {"consent_monitoring": "False", "consent_clips": [], "care_notes": "One\r\nTwo"}),
    _RESIDENTS,
    Walk("import_residents", button="store", after=_RESIDENTS),
    Walk("undo_import import"),
    Walk("add_absence other_resident", lambda w: {"left_on": _day(3)}),
    Walk("edit_absence resident absence", lambda w: {"left_on": _day(3), "back_on": _day(1)}),
    Walk("remove_absence resident absence"),
    Walk("resident resident", to="resident_back resident"),
    Walk("add_move resident", lambda w: {"room": w.other_room.pk}),
    Walk("edit_move other_resident stay", lambda w: {"moved_in_at": _minute(days=5)}),
    Walk("remove_move other_resident stay"),
    Walk("resident_consent resident"),
    Walk("review_consent", given=lambda w: _site(review_consent_since=timezone.now())(w)),
    Walk("add_rule resident", {"trigger": "not_seen"}, who="carer"),
    Walk("edit_rule rule", {"after_min": "5"}, who="carer"),
    Walk("edit_rule rule", to="remove_rule rule"),
    Walk("night_rules", lambda w: {"residents": w.resident.pk}, button="preset=morning", who="carer"),
    Walk("resident_night_rules resident", to="night_rules", button="preset=chair"),
    Walk("resident_night_rules resident", to="decline_suggestion resident", given=_fell_at_night),
    Walk("erase_resident other_resident", {"name": "Sample Birch"}),
    # Notes and the handover.
    Walk("edit_care_notes resident", {"care_notes": "One\r\nTwo"}, who="carer"),
    Walk("resident resident", {"text": "Phone the doctor"}, to="add_resident_note resident", who="carer"),
    Walk("add_note", {"about": "home", "text": "Phone the doctor"}, who="carer"),
    Walk("remove_note note", who="carer"),
    Walk("handover", to="mark_handover_read", who="carer"),
    # Incidents and duty.
    Walk("incident incident", to="acknowledge incident"),
    Walk("incident incident", to="attend incident"),
    Walk("incident incident", to="hold incident"),
    Walk("name_resident incident", {"resident": ""}),
    Walk("close incident", button="even_if_down", after=_STILL_DOWN),
    Walk("close incident", button="outcome=false_alarm", given=_closed),
    Walk("record incident", {"injury": "major"}, given=_closed),
    Walk("record incident", {"follow_up": "Phone the doctor"}, button="later", given=_closed),
    Walk("enter_fall", lambda w: {"resident": w.resident.pk, "down_at": _minute(hours=2)}),
    Walk("correct_fall entered", lambda w: {"down_at": _minute(hours=5)}, given=_entered),
    Walk("withdraw_entry entered", given=_entered),
    Walk("rooms", to="go_on_duty", who="colleague"),
    Walk("rooms", to="go_off_duty", who="carer"),
    Walk("drills"),
    # A family's home, being woken, and backups.
    Walk("join_room room", {"name": "Spare", "is_agreed": "on"}),
    Walk("separate_room kitchen", given=_with_a_kitchen),
    Walk("guide_who", _WHO, given=_nobody_lives_here),
    Walk(_consent_page, {"watching": "True"}, given=_not_yet_asked),
    Walk("guide_camera", {"other": "Spare"}, given=_family),
    Walk("guide_running", given=_family),
    Walk("add_member", {"name": "Sample Fir", "role": "neighbour", "is_near": "True"}, given=_family),
    Walk("edit_member neighbour", {"is_near": "False"}, given=_family),
    Walk("circle", to="move_member neighbour relative", given=lambda w: _family(w) or {"relative": w.relative.pk}),
    Walk("remove_member neighbour", given=_family),
    Walk("way_in", {"address": "Sample Lane", "code": "1234"}, given=_family),
    Walk("finish incident", lambda w: {"went": w.admin.pk, "outcome": "fall", "even_if_down": "on"}, given=_family),
    Walk("wake_me", who="carer"),
    Walk("wake_drill drill", who="carer", given=_drill_sent),
    Walk("edit_way call", {"own": "+447400123456"}, given=_services),
    Walk("edit_way pushover", {"own": USER_KEY}, given=_services),
    Walk("edit_way ntfy"),
    Walk("edit_service twilio", {"twilio_sid": SID, "token": TOKEN, "twilio_number": CALLER}),
    Walk("edit_service pushover", {"token": APP_TOKEN}),
    Walk("edit_service ntfy"),
    Walk("network", to="use_tailscale", stores=False),
    Walk("backups", lambda w: {"folder": str(w.folder)}),
    Walk("backups", to="back_up_now", given=_backups),
    Walk("recovery_key", given=_backups),
    # Languages, setting up in bulk, and other systems.
    Walk("language", {"language": "en-gb"}),
    Walk("red_flag_wording language"),
    Walk("home_assistant", {"host": "127.0.0.1", "port": "9"}),
    Walk("consent_grid", lambda w: {f"{w.resident.pk.hex}-consent_audio": "on"}),
    Walk(
        "import_staff",
        after=Walk("import_staff", lambda w: {"file": _file("a.csv", "Name,Sample\nSample Elm,1")}),
        button="store",
    ),
    Walk("import_cameras", after=Walk("import_cameras", lambda w: {"file": _file("a.csv", "Room,IP\n1,127.0.0.1")})),
    Walk(
        "import_staff",
        after=Walk("import_staff", lambda w: {"file": _file("a.csv", "Sample\nSample Elm")}),
        stores=False,
    ),
    Walk("find_cameras", given=_a_node_runs),
    Walk("found_cameras search", {"hosts": ["127.0.0.2"]}, button="sign_in", given=_a_node_runs, stores=False),
    Walk("found_cameras search", lambda w: {"127.0.0.1": w.room.pk}, button="add"),
    # After a fall.
    Walk("scene_check incident", UNHURT | {"heart_rate": "72"}, who="carer"),
    Walk("scene_check incident", {"responsive": "no"}, who="carer"),
    Walk("incident fall", to="sign_off fall"),
    Walk("add_told fall", {"who": "ambulance"}),
    Walk("correct_told fall told", {"name": "Sample Doctor"}),
    Walk("observe resident", WELL, who="carer", given=_at_home),
    Walk("correct_observation resident observation", {"heart_rate": "75"}),
    Walk("pause_observations resident", given=_at_home),
    Walk("observe resident", to="resident_back resident", given=_in_hospital),
    Walk("stop_observations resident", {"reason": "Phone the doctor"}),
    Walk("review fall", {"causes": ["footwear", "floor"]}),
    Walk("add_action resident", {"text": "Phone the doctor"}),
    Walk("action action", {"state": "done"}),
    Walk("family_update fall", {"text": "Sample update", "phone": "01632 960123"}),
    Walk("protocol", {"emergency_number": "01632 960999"}),
    Walk("health_details resident", {"born_on": "1938-03-04", "resuscitation": "attempt"}),
    # Readings.
    Walk("enter_vitals resident", {"heart_rate": "72"}),
    Walk("correct_vitals entry", {"spo2": "96"}),
    Walk("emergency_offer resident", given=_old_emergency),
    Walk("assess resident", _MORSE),
    Walk("correct_assessment assessment", _MORSE),
    Walk("withdraw_assessment assessment"),
    Walk("resident_limits resident", {"low_oxygen_target": "on"}),
    _READINGS,
    Walk("batch", after=_READINGS),
    Walk("batch", after=_READINGS, given=_another_pulse),
    Walk("batch upload", {"date_order": "dmy"}, given=_uploaded("question", needs=["date_order"])),
    Walk("discard_batch batch"),
]

# Routes that a form is sent to, form classes and templates, each with the reason why it is not walked.
NOT_WALKED = {
    "answer": "It is sent by a signed link with no session, and answering twice changes nothing.",
    "alerts/answer.html": "The same.",
    "portal/unstored_alert.html": "The same, while the database takes no writes.",
    "talk": "Its own script sends it, and nothing is stored.",
    "cameras/live.html": "The same.",
    "export_resident": "It only reads.",
    "SubscriptionForm": "A script sends it, and a second subscription replaces the first.",
    **dict.fromkeys(["_Filter", "_RangeForm", "_ChartForm"], "It only chooses what a page shows."),
}
