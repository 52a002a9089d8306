"""Runs beside a real server, on its database. Called through Server.do."""

import random
import threading
import time
from datetime import timedelta

from django.apps import apps
from django.conf import settings
from django.db import connection, transaction
from django.db.models import DateTimeField, F
from django.test import Client
from django.utils import timezone

from alerts import lifecycle
from alerts.models import Incident, SenderPulse
from alerts.models.incident import Kind, Outcome
from cameras.cluster import leases
from cameras.models import Camera, CameraNode, PresentState, TimelineDay
from core import secrets
from fallwatch.portal.models import WallDisplay
from fallwatch.portal.wall import sign_ins
from residents.models import Resident, Room, Site, User
from risk.scoring import daily
from tests.support import big_home, family, home, nights, ward
from tests.support.states import see


@transaction.atomic
def build_home():
    """All at once, or the server would find rooms with nobody on duty, and raise that."""
    return {name: row.pk for name, row in vars(home.build()).items()}


def build_big_home(residents, incidents, staff, *, with_cameras):
    ids = big_home.grow(residents, incidents, staff)
    if with_cameras:
        threading.Thread(target=_report_for_all_cameras, daemon=True).start()
    else:
        Camera.objects.all().delete()
    hall = Room.objects.create(name="Hall", kind=Room.Kind.COMMON)
    bell = Camera.objects.create(room=hall, kind="browser", token_digest=secrets.digest(home.TOKEN))
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE" if connection.vendor == "postgresql" else "SELECT 1")  # As autovacuum soon would.
    return ids | {"pages": big_home.pages(ids), "camera": bell.pk, "token": home.TOKEN}


def _report_for_all_cameras():
    ids, now = list(Camera.objects.values_list("room", flat=True)), timezone.now()
    times = dict.fromkeys(["confirmed_at", "recorded_until", "since", "moved_at", "was_up_at", "was_seen_at"], now)
    PresentState.objects.bulk_create(PresentState(room_id=pk, state="in_bed", is_covered=True, **times) for pk in ids)
    while True:
        now = timezone.now()
        leases.renew(leases.Identity("sample", "http://127.0.0.1:9", 1), now)
        Camera.objects.update(status="watching", reported_at=now)
        PresentState.objects.update(confirmed_at=now)
        for state in ("seated", "up"):
            PresentState.objects.filter(room__in=random.sample(ids, len(ids) // 40)).update(state=state, since=now)
        time.sleep(2)


def build_ward():
    """Returns the code of a wall display that only staff can see."""

    def renew_reports():
        while True:
            ward.renew_reports()
            time.sleep(1)

    with transaction.atomic():
        admin = home.user("admin", "admin", on_duty=True)
        ward.raise_three_alerts(ward.build())
        display = WallDisplay.objects.create(name="Station", shows_whole_home=True, is_staff_only=True)
        sign_ins.make_code(display, admin, timezone.now())
    threading.Thread(target=renew_reports, daemon=True).start()
    return display.code


def sleep_until_now(*arguments):
    return nights.sleep_until_now(*arguments)


@transaction.atomic
def fast_forward(minutes):
    """Moves every stored time of alerts and care back, which to the server is the same as its clock going forward."""
    for model in (*apps.get_app_config("alerts").get_models(), *apps.get_app_config("care").get_models()):
        columns = [field.name for field in model._meta.fields if isinstance(field, DateTimeField)]
        if columns and model is not SenderPulse:
            model._base_manager.update(**{name: F(name) - timedelta(minutes=minutes) for name in columns})


def wake_up_next_morning():
    """The day's incidents become last night's, after a week of usual nights. It must be about 08:00 in the home."""
    fast_forward(4 * 60)
    Resident.objects.update(admitted_on="2020-01-01")
    Room.objects.exclude(part_of=None).update(joined_at=family.LONG_AGO)
    TimelineDay.objects.all().delete()
    family.live_through(Resident.objects.get(), Site.get().day_of(timezone.now()) - timedelta(days=1), 7)
    for camera in Camera.objects.all():
        see(camera, "seated" if camera.room.part_of else "empty", timezone.now(), lasted_s=600)


def score():
    """What the server does every half minute."""
    daily.catch_up(timezone.now())


def camera_token():
    return home.TOKEN


def password():
    return home.PASSWORD


def sign_in(username):
    client = Client()
    client.force_login(User.objects.get(username=username), settings.AUTHENTICATION_BACKENDS[-1])
    return {settings.SESSION_COOKIE_NAME: client.session.session_key, settings.CSRF_COOKIE_NAME: "t" * 32}


def rows(model, /, *fields, **filters):
    return list(apps.get_model(model).objects.filter(**filters).values(*fields))


def create(model, /, **fields):
    return apps.get_model(model).objects.create(**fields).pk


def update(model, filters, **fields):
    return apps.get_model(model).objects.filter(**filters).update(**fields)


def delete(model, /, **filters):
    return apps.get_model(model).objects.filter(**filters).delete()[0]


def refuse(table, operation, refusing=True):
    """Makes the database fail every INSERT or UPDATE on a table."""
    when = f"TRIGGER refuse BEFORE {operation} ON {table}"
    raises = "FUNCTION refuse() RETURNS trigger AS 'BEGIN RAISE ''refused''; END' LANGUAGE plpgsql"
    begin, end = {
        "sqlite": (f"CREATE {when} BEGIN SELECT RAISE(FAIL, 'refused'); END", "DROP TRIGGER refuse"),
        "postgresql": (f"CREATE {raises}; CREATE {when} EXECUTE FUNCTION refuse()", "DROP FUNCTION refuse CASCADE"),
    }[connection.vendor]
    with connection.cursor() as cursor:
        cursor.execute(begin if refusing else end)


def raise_incident(kind, room_pk, snapshot=None):
    return lifecycle.raise_incident(Kind(kind), Room.objects.get(pk=room_pk), timezone.now(), snapshot=snapshot).pk


@transaction.atomic
def build_rooms(cameras):
    """One room for each camera's fields, with a resident whose timeline and clips are kept."""
    home.user("admin", "admin", on_duty=True)
    rooms = [Room.objects.create(name=str(number)) for number in range(len(cameras))]
    for room, fields in zip(rooms, cameras, strict=True):
        home.resident(f"Sample {room.name}", room, consent_timeline=True)
        Camera.objects.create(room=room, **fields)
    return [room.pk for room in rooms]


def close_falls_and_read_notices():
    """Only those whose person has got up, so that each round of a video raises an incident of its own."""
    by = lifecycle.Actor.of(User.objects.get(username="admin"))
    for pk in Incident.objects.unclosed().exclude(up_at=None).values_list("pk", flat=True):
        lifecycle.close(pk, by, Outcome.DRILL, timezone.now())
    return [str(node.notice) for node in CameraNode.objects.all()]
