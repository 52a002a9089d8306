"""A large home in SQLite, with a year of intervals, totals, cover and scores for each resident.

A few residents' years go through the product's own counting and scoring. The others' are copies of those.
"""

from datetime import date, timedelta
from itertools import cycle

from django.conf import settings
from django.db import connection, transaction
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from cameras.models import Camera, DayTotal, PresentState, Span, TimelineDay, Zone
from cameras.rules import changes, presets
from cameras.rules.models import Event
from cameras.states import figures, intervals, samples, timelines, totals
from core import secrets
from fallwatch.portal.models import WallDisplay
from fallwatch.portal.wall import sign_ins
from residents.models import ApiToken, Resident, Site, User
from risk import samples as sample_readings
from risk.models import Assessment, GaitDay, Profile, Score
from tests.support import big_home
from vision.room.states import State

RESIDENTS, DAYS, INCIDENTS, STAFF = 500, 365, 30_000, 40
_ORIGINALS = 5
_WALL_TOKEN = "wall-token-for-the-benchmark"
_FIDGETS_EVERY, _FIDGET = timedelta(minutes=7), timedelta(seconds=20)


def _fidgety(day):
    """Someone seated gets up every few minutes, which makes about 200 intervals a day out of a sample day's 70."""
    for each in day:
        while each.state is State.SEATED and each.ended_at - each.started_at > _FIDGETS_EVERY + _FIDGET:
            at = each.started_at + _FIDGETS_EVERY
            yield from (each._replace(ended_at=at), intervals.Interval(at, at + _FIDGET, State.UP))
            each = each._replace(started_at=at + _FIDGET)
        yield each


def _live_a_year(resident, site, now, *, is_restless):
    today, year, camera = figures.day_at(now, site), [], resident.room.cameras.get()
    for ago in range(DAYS, -1, -1):
        hours = figures.hours_of(today - timedelta(days=ago), site)
        year += _fidgety(samples.day_of(resident.name, hours, is_restless=is_restless and ago < 4))
        span = {"started_at": hours.morning + timedelta(minutes=15), "ended_at": min(hours.next_morning, now)}
        Span.objects.create(camera=camera, room=resident.room, status="watching", **span)
        if 0 < ago < 90:
            Event.objects.create(resident=resident, trigger="left_bed", response=1, began_at=hours[1], at=hours[1])
    year = intervals.clip(year, year[0].started_at, now)
    timelines.add([(resident.pk, resident.room_id, each) for each in year])
    totals.add([(resident.pk, resident.room_id, entry) for entry in figures.count(year, site)])
    return len(year) / DAYS


def _copy(model, where, values, **replaced):
    """Inserts the rows that match again, with some columns replaced by SQL."""
    table = model._meta.db_table
    columns = [field.column for field in model._meta.concrete_fields if field.column != "id"]
    chosen = ", ".join(replaced.get(column, f'"{column}"') for column in columns)
    names = ", ".join(f'"{column}"' for column in columns)
    with connection.cursor() as cursor:
        cursor.executemany(f"INSERT INTO {table} ({names}) SELECT {chosen} FROM {table} WHERE {where}", values)


def _copy_years(originals, others):
    cameras = dict(Camera.objects.values_list("room", "pk"))
    pairs = [
        {"to": to.pk.hex, "room": to.room_id, "camera": cameras[to.room_id].hex, "of": of.pk.hex, "in": of.room_id}
        for to, of in zip(others, cycle(originals))
    ]
    owner = {"resident_id": "%(to)s", "room_id": "%(room)s", "camera_id": "%(camera)s"}
    for model in (TimelineDay, DayTotal, Score, GaitDay, Assessment, Profile, Event):
        model.objects.filter(resident__in=others).delete()
        _copy(model, "resident_id = %(of)s", pairs, **owner)
    _copy(Span, "room_id = %(in)s", pairs, **owner)


@transaction.atomic
def build():
    now = timezone.now().replace(microsecond=0)
    site, _ = Site.objects.update_or_create(pk=1, defaults={"keep_timeline_days": DAYS + 1})
    big_home.grow(RESIDENTS, INCIDENTS, STAFF)
    Resident.objects.update(consent_timeline=True)
    Score.objects.all().delete()
    corners = [[0, 0], [0.2, 0], [0.2, 1]]
    Zone.objects.bulk_create(
        Zone(camera=c, kind=k, points=corners) for c in Camera.objects.all() for k in ("bed", "door")
    )
    residents, admin = list(Resident.objects.order_by("room_id")), User.objects.administrators()[0]
    originals = residents[:_ORIGINALS]
    a_day = [_live_a_year(each, site, now, is_restless=each == originals[1]) for each in originals]
    print(f"Built with {sum(a_day) / len(a_day):.0f} intervals a day.")
    # The others count as discharged meanwhile, so that no time goes on scoring them.
    Resident.objects.exclude(pk__in=[each.pk for each in originals]).update(discharged_on=date(2020, 1, 2))
    sample_readings.furnish(originals, admin, now)
    Resident.objects.update(discharged_on=None)
    Score.objects.filter(day__lte=now.date() - timedelta(days=60)).delete()
    earlier = [{"back": f"-{days} days", "since": str(now.date() - timedelta(days=60))} for days in range(60, DAYS, 60)]
    _copy(Score, "day > %(since)s", earlier, day="date(day, %(back)s)")
    _copy_years(originals, residents[_ORIGINALS:])
    changes.apply_preset(presets.UNSTEADY, residents, admin, now)
    PresentState.objects.bulk_create(
        PresentState(room_id=each.room_id, resident=each, confirmed_at=now, recorded_until=now) for each in residents
    )
    PresentState.objects.update(state="in_bed", last_known="in_bed", since=now, last_known_since=now, is_covered=True)
    wall = WallDisplay.objects.create(name="Wall", token_digest=secrets.digest(_WALL_TOKEN), is_staff_only=True)
    wall.wings.add(residents[0].room.wing)


def report(draw):
    """Writes what the nodes would at a tick, with one room in twenty changing."""
    now, rooms = timezone.now(), list(PresentState.objects.values_list("pk", flat=True))
    Camera.objects.update(status="watching", reported_at=now)
    PresentState.objects.update(confirmed_at=now)
    for state in ("in_bed", "up"):
        PresentState.objects.filter(pk__in=draw.sample(rooms, len(rooms) // 40)).update(state=state, since=now)


def bytes_for_each_resident():
    query = "SELECT sum(pgsize) FROM dbstat WHERE name IN (SELECT name FROM sqlite_master WHERE tbl_name = %s)"
    with connection.cursor() as cursor:
        tables = (model._meta.db_table for model in (TimelineDay, DayTotal))
        return {table: cursor.execute(query, [table]).fetchone()[0] / RESIDENTS for table in tables}


def _browser(user=None):
    client = Client(headers={"Host": "localhost"})
    if user:
        client.force_login(user, settings.AUTHENTICATION_BACKENDS[-1])
    else:
        client.cookies = sign_ins.keep_token(client.get("/healthz"), _WALL_TOKEN).cookies
    return client


def _api(user, resident):
    ApiToken.objects.get_or_create(user=user, digest=secrets.digest("sample"), scopes=ApiToken.Scope.values)
    program, today = Client(SERVER_NAME="localhost", headers={"Authorization": "Bearer sample"}), timezone.localdate()
    own = (f"days?first={today - timedelta(days=365)}&last={today}&", f"timeline?day={today - timedelta(days=1)}&")
    whole = ("rooms?", "residents?", "consents?", "states?", f"scores?day={today}&")
    for path in (*whole, *(f"residents/{resident.pk}/{each}" for each in (*own, "scores?"))):
        yield f"API {path.partition('?')[0].replace(str(resident.pk), 'ID')}", program, f"/api/v1/{path}limit=500"


def pages():
    """A title, a signed-in browser and a path for each. An administrator sees the whole home, and a carer one wing."""
    resident = Resident.objects.order_by("room_id")[1]
    admin = _browser(User.objects.administrators()[0])
    carer = _browser(User.objects.filter(role="staff", wings=resident.room.wing_id)[0])
    relative, _ = User.objects.get_or_create(username="relative", name="Sample Relative", role="relative")
    relative.family.add(resident)
    Resident.objects.filter(pk=resident.pk).update(consent_family=True, consent_family_activity=True)
    lists = {"board": "home", "handover": "handover", "night rules": "night_rules", "risk list": "fall_risk"}
    days, yesterday = reverse("resident_days", args=[resident.pk]), timezone.localdate() - timedelta(days=1)
    return [
        *((f"{title}, whole home", admin, reverse(name)) for title, name in lists.items()),
        *((f"{title}, one wing", carer, reverse(name)) for title, name in lists.items()),
        ("wall, one wing", _browser(), reverse("wall")),
        ("a relative's page", _browser(relative), reverse("family")),
        ("a resident's four weeks", carer, days),
        ("a resident's day", carer, f"{days}?day={yesterday}"),
        ("a resident's care", carer, reverse("resident", args=[resident.pk])),
        ("a resident's settings", admin, reverse("resident_settings", args=[resident.pk])),
        ("a resident's night rules", carer, reverse("resident_night_rules", args=[resident.pk])),
        *_api(User.objects.administrators()[0], resident),
    ]
