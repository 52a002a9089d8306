"""What each room still lacks before it can be relied on."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from django.urls import reverse
from django.utils.translation import gettext as _

from cameras.models import Camera, Commissioning
from cameras.models.camera import Status
from cameras.rules import obstacles
from cameras.rules.models import Rule
from cameras.status import coverage
from residents.models import Room, Site, User
from residents.occupancy import Occupancy

_UNDERSTOOD = (Status.WATCHING, Status.SNOOZED, Status.NO_CONSENT)
"""Missing consent is listed for the resident, and a snooze ends by itself."""


class Lack(NamedTuple):
    text: str
    url: str
    """Where to mend it."""


def _passed_tests() -> set[object]:
    """The cameras whose latest finished room test passed every step."""
    latest = dict(
        Commissioning.objects.exclude(finished_at=None).order_by("started_at").values_list("camera", "results")
    )
    return {pk for pk, results in latest.items() if results and all(results)}


class _Home:
    def __init__(self, now: datetime) -> None:
        self._now, self._day = now, Site.get().day_of(now)
        self._passed, self._obstacles = _passed_tests(), obstacles.of_rooms(Room.objects.all(), self._day)
        self._with_rules = set(Rule.objects.values_list("resident", flat=True))
        joined = User.objects.carers().filter(role=User.Role.STAFF).exclude(password__startswith="!")
        self._staffed = set(joined.values_list("wings", flat=True))

    def lacks(self, room: Room) -> Iterator[Lack]:
        occupancy = Occupancy(room, self._day)
        yield from self._of_people(occupancy)
        yield from self._of_cameras(occupancy)
        if room.wing and room.wing_id not in self._staffed:
            yield Lack(_("Nobody on %(wing)s has signed in") % {"wing": room.wing}, reverse("people"))
        if (resident := occupancy.sole_resident) and not room.part_of_id:
            rules = reverse("resident_night_rules", args=[resident.pk])
            if obstacle := self._obstacles.get(room.pk):
                yield Lack(obstacle.on_tile, rules)
            elif resident.pk not in self._with_rules:
                yield Lack(_("No night rules"), rules)

    def _of_people(self, occupancy: Occupancy) -> Iterator[Lack]:
        room = occupancy.room
        staying = [each for each in occupancy.may_be_in if (each.discharged_on or self._day) >= self._day]
        if room.kind == Room.Kind.OWN and not staying:
            yield Lack(_("No resident"), f"{reverse('add_resident')}?room={room.dwelling_id}")
        for resident in staying:
            if not resident.consent_monitoring:
                asked = resident.consent_recorded_at
                text = _("%(name)s has refused cameras") if asked else _("%(name)s has not been asked for consent")
                yield Lack(text % {"name": resident}, reverse("edit_resident", args=[resident.pk]))

    def _of_cameras(self, occupancy: Occupancy) -> Iterator[Lack]:
        states = coverage.of(occupancy, self._now).cameras
        if not states:
            yield Lack(_("No camera"), f"{reverse('choose_camera')}?room={occupancy.room.pk}")
        for camera, status in ((state.camera, state.status) for state in states):
            if status not in _UNDERSTOOD:
                yield Lack(f"{camera.name}: {status.in_sentence}", camera.get_absolute_url())
            if camera.has_moved:
                yield Lack(_("%(camera)s has moved") % {"camera": camera.name}, reverse("zones", args=[camera.pk]))
            if camera.pk not in self._passed and camera.kind != Camera.Kind.SAMPLE:
                text = _("%(camera)s: no room test passed") % {"camera": camera.name}
                yield Lack(text, reverse("commission", args=[camera.pk]))


def of_rooms(now: datetime) -> list[tuple[Room, list[Lack]]]:
    home = _Home(now)
    return [(room, list(home.lacks(room))) for room in Room.objects.with_occupants().prefetch_related("cameras")]
