"""Whatever happens to consent, moves, absences and masks, no picture shows more than everyone in it allows.

The rule is written out again here, from a history that the test keeps itself, and is held against real pixels.
"""

import io
import random
import time
import zipfile
from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from types import SimpleNamespace

import pytest
from django.utils import timezone

from alerts.delivery import message_text
from alerts.models import Incident
from alerts.pictures import media
from cameras.events import reporter
from cameras.events.spool import Spool
from cameras.learning import examples
from cameras.live import video_feed
from cameras.models import Camera, Zone
from cameras.models.camera import Status
from cameras.runtime.health import Vitals
from cameras.runtime.messages import Snapshot
from cameras.setup import masks, room_picture
from fallwatch.portal import personal_data
from residents.models import Resident, Site
from tests.support import pixels
from tests.support.alerting import NOON, contact
from tests.support.people import down, frame
from tests.support.pixels import Shows
from vision.media import pictures

_STEPS = 40
_WEEK = timedelta(days=7)
_CONSENTS = ("monitoring", "stills", "clips", "live_view", "learning", "family_pictures")


@dataclass
class Person:
    row: Resident
    moves: list
    """When they moved in, and where."""
    absences: list = field(default_factory=list)
    refused: set = field(default_factory=set)
    shown_as: Shows = Shows.FULL
    admitted: date = date(2020, 1, 1)
    discharged: date = date(2100, 1, 1)

    def room_at(self, moment):
        return [room for since, room in self.moves if since <= moment][-1]

    def allows(self, use):
        return (
            Shows.FIGURE
            if self.refused & {"monitoring", "stills" if use == "learning" else use, use}
            else self.shown_as
        )


@dataclass
class Fall:
    incident: Incident
    camera: Camera
    at: datetime


class World:
    def __init__(self, home, rng, client_of, folder):
        self.home, self.rng, self.now, self.spool = home, rng, NOON, Spool(folder)
        self.client_of, self.channel = client_of, contact(None, detailed=True)
        self.rooms = [home.room, home.other_room]
        self.cameras = [
            home.camera,
            *(Camera.objects.create(room=r, kind="ip") for r in (home.other_room, home.lounge)),
        ]
        self.turned, self.masked = dict.fromkeys(self.cameras, (0, 0)), set()
        start = NOON - timedelta(days=9000)
        self.people = [Person(each, [(start, each.room)]) for each in (home.resident, home.other_resident)]
        self.falls, self.seen = [], Counter()
        for person in self.people:
            self._save(person)

    @property
    def today(self):
        return Site.get().day_of(self.now)

    def _save(self, person):
        row = person.row
        for name in _CONSENTS:
            setattr(row, f"consent_{name}", name not in person.refused)
        row.view_mode, row.admitted_on, row.discharged_on = (
            person.shown_as.name.lower(),
            person.admitted,
            person.discharged,
        )
        row.save()

    def change_consent(self, person):
        person.refused = set(self.rng.sample(_CONSENTS, self.rng.choice([0, 0, 1, 1, 2])))
        person.shown_as = self.rng.choice([Shows.FULL, Shows.FULL, *Shows])
        self._save(person)

    def change_dates(self, person):
        shift = timedelta(days=self.rng.choice([1, 3, 20]))
        always = date(2020, 1, 1), date(2100, 1, 1)
        dates = [always, always, (self.today + shift, always[1]), (always[0], self.today - shift)]
        person.admitted, person.discharged = self.rng.choice(dates)
        self._save(person)

    def move(self, person):
        """Often entered late."""
        since, room = person.moves[-1]
        at = max(self.now - timedelta(days=self.rng.choice([0, 0, 2, 30]), minutes=5), since + timedelta(minutes=1))
        person.row.room, person.row.moved_at = next(each for each in self.rooms if each != room), at
        person.moves.append((at, person.row.room))
        self._save(person)

    def go_or_return(self, person):
        if person.absences and person.absences[-1][1] == date.max:
            person.absences[-1][1] = self.today
            person.row.absences.filter(back_on=None).update(back_on=self.today)
        else:
            person.absences.append([self.today - timedelta(days=self.rng.choice([0, 2])), date.max])
            person.row.absences.create(left_on=person.absences[-1][0])

    def knock(self, camera):
        self.turned[camera] = self.rng.choice([(3, 0), (0, -4), (30, 0), (-25, 12), (0, 0)])

    def _worker(self, camera):
        newest, current = frame(time.monotonic(), pixels.view(*self.turned[camera])), pixels.orders_of(camera, self.now)
        known = Snapshot(Vitals(), current.framing, (down(),))
        return SimpleNamespace(
            newest=newest,
            config=current,
            snapshot=known,
            status=lambda: (Status.WATCHING, ""),
            note_viewer=lambda: None,
        )

    def draw_or_remove_mask(self, camera):
        if camera in self.masked and self.rng.random() < 0.4:
            self.masked.remove(camera)
            masks.save_zones(camera, [], self.home.admin)
        elif not (worker := self._worker(camera)).config.paused:
            shown = room_picture.for_zones(Camera.objects.get(pk=camera.pk), worker, self.home.admin)
            self._judge("zone editor", [pictures.from_jpeg(shown)], camera, self.now, "stills")
            self.masked.add(camera)
            masks.save_zones(camera, [Zone(kind="mask", points=pixels.mask_for(*self.turned[camera]))], self.home.admin)

    def fall(self, camera):
        """Half of them go by way of the spool, and something may change before the clip is cut."""
        worker = self._worker(camera)
        if (current := worker.config).paused:
            return
        image = worker.newest.image
        if current.permits.live_view:
            self._judge("live view", [video_feed.picture(worker, current)], camera, self.now, "live_view")
        seen = pixels.seen_by(camera, image, self.now)
        path = self.spool.put(reporter._made_private(seen, current), 0)
        ((_, spooled),) = self.spool.left_over()
        path.unlink()
        self._judge("spool", [spooled.image], camera, self.now, "stills")
        reporter.store(self.rng.choice([seen, spooled]))
        incident = Incident.objects.get(sightings=seen.alert.id)
        assert incident.calling
        if incident.snapshot:
            self._judge("stored", [pictures.from_jpeg(media.read(incident.snapshot))], camera, self.now, "stills")
        recording = pixels.film(current, image, image) if current.permits.clips else None
        if self.rng.random() < 0.4:
            self.rng.choice(
                [lambda: self.change_consent(self.rng.choice(self.people)), lambda: self.draw_or_remove_mask(camera)]
            )()
        if recording:
            pixels.cut(incident, camera, recording)
        if incident.clip:
            self._judge("stored", pixels.frames_of(media.read(incident.clip)), camera, self.now, "clips")
        Incident.objects.update(closed_at=self.now, calling=False, next_due_at=None)
        self.falls.append(Fall(incident, camera, self.now))

    def _allowed(self, room, at, use):
        day = Site.get().day_of(at)
        around = [each for each in self.people if each.admitted - _WEEK <= day <= each.discharged + _WEEK]
        if room != self.home.lounge:
            around = [each for each in around if each.room_at(at) == room]
            living = [each for each in around if each.admitted <= day <= each.discharged]
            if all(any(left < day < back for left, back in each.absences) for each in living):
                return Shows.FIGURE
        return min((each.allows(use) for each in around), default=Shows.FULL)

    def _judge(self, where, images, camera, at, use):
        for image in images:
            assert pixels.shows(image) <= self._allowed(camera.room, at, use), where
            assert not (camera in self.masked and pixels.shows_secret(image)), where
            self.seen[where] += 1
            self.seen[pixels.shows(image)] += 1

    def check_what_is_served(self):
        admin, relative = self.client_of(self.home.admin), self.client_of(self.home.relative)
        exported = {}
        for person in self.people:
            personal_data.export(person.row, self.home.admin, file := io.BytesIO())
            with zipfile.ZipFile(file) as archive:
                exported |= {name: archive.read(name) for name in archive.namelist()}
        learnt = {example.incident.pk: example for example in examples.usable(self.now)}
        for fall in self.falls[-4:]:
            incident, about = Incident.objects.get(pk=fall.incident.pk), (fall.camera, fall.at)
            url = incident.get_absolute_url()
            stills = {name: who.get(f"{url}snapshot.jpg") for name, who in (("staff", admin), ("relative", relative))}
            jpegs = {name: response.getvalue() for name, response in stills.items() if response.status_code == 200}
            delivery = incident.deliveries.filter(contact=self.channel).first()
            jpegs["message"] = delivery and message_text.compose(delivery, self.channel, Site.get()).picture
            jpegs["export"] = exported.get(incident.snapshot.name)
            for where, jpeg in jpegs.items():
                self._judge(where, [pictures.from_jpeg(jpeg)] if jpeg else [], *about, "stills")
            if "relative" in jpegs:
                assert "family_pictures" not in self.people[0].refused
            if (clip := admin.get(f"{url}clip.mp4")).status_code == 200:
                self._judge("clip", pixels.frames_of(clip.getvalue()), *about, "clips")
            if example := learnt.get(incident.pk):
                self._judge("learning", [examples.picture_of(example)], *about, "learning")

    def step(self):
        self.now += self.rng.choice([timedelta(minutes=20), timedelta(hours=9), timedelta(days=2)])
        on_people = [self.change_consent, self.change_consent, self.change_dates, self.move, self.go_or_return]
        action = self.rng.choice([*on_people, self.knock, self.draw_or_remove_mask, *[self.fall] * 4])
        action(self.rng.choice(self.people if action in on_people else self.cameras))


@pytest.mark.parametrize("seed", [1, 2])
def test_no_picture_shows_more_than_everyone_in_it_allows(
    home, client_of, tmp_path, monkeypatch, django_capture_on_commit_callbacks, seed
):
    world = World(home, random.Random(seed), client_of, tmp_path / "spool")
    monkeypatch.setattr(timezone, "now", lambda: world.now)
    monkeypatch.setattr(room_picture, "BackgroundDetector", lambda _: SimpleNamespace(look=lambda _: []))
    with django_capture_on_commit_callbacks(execute=True):
        world.fall(home.camera)
    for number in range(_STEPS):
        with django_capture_on_commit_callbacks(execute=True):
            world.step()
        if number % 8 == 7:
            world.check_what_is_served()
    # Showing nothing at all would pass everything above.
    assert all(world.seen[each] for each in (Shows.FULL, Shows.FIGURE, "staff", "clip", "stored", "spool"))
