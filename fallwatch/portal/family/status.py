"""How each of one relative's people is now."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from alerts.models import FamilyUpdate, Incident
from alerts.models.incident import FAMILY_MATTERS, TECHNICAL, VOID_OUTCOMES
from cameras.states import rooms, words
from cameras.states.present import Present
from cameras.status import coverage
from cameras.status.coverage import Cover, Coverage
from care.models import ObservationPeriod
from fallwatch.portal.family import activity
from fallwatch.portal.tags import when
from residents.models import Resident, Room, Site, User
from residents.occupancy import Occupancy
from risk.charts import relatives
from vision.room.states import State
from vision.room.zones import ZoneKind

_PAST_SHOWN = 20
_RECENT = timedelta(hours=24)
_UPDATE_LASTS = timedelta(days=3)


@dataclass
class Person:
    """One resident, as a relative's page shows them."""

    resident: Resident
    tone: str
    headline: str
    detail: str = ""
    current: Incident | None = None
    today: list[Incident] = field(default_factory=list)
    past: list[Incident] = field(default_factory=list)
    update: FamilyUpdate | None = None
    last_up_at: datetime | None = None
    outlook: relatives.Outlook | None = None
    is_in_our_care: bool = True
    days: activity.Days | None = None

    @property
    def may_be_someone_else(self) -> bool:
        fall = self.current
        return bool(fall and fall.was_seen_down and self.resident.absence_on(timezone.localdate(fall.down_at)))


def _outside_their_stay(resident: Resident, day: date, site: Site) -> Person | None:
    """Fallwatch does not know why someone left. They may have died, so these words must suit that too."""
    if resident.discharged_on and resident.discharged_on <= day:
        headline = _("Updates have ended")
        detail = "" if site.is_family_home else _("The staff are there for you if you would like to talk.")
    elif day < resident.admitted_on:
        headline = _("Updates begin on %(date)s") % {"date": date_format(resident.admitted_on, _("j F"))}
        detail = _("That is when the home expects them.")
    else:
        return None
    return Person(resident, "paused", headline, detail, is_in_our_care=False)


def _not_covered(resident: Resident, covers: Collection[Cover], site: Site) -> Person:
    if Cover.SNOOZED in covers:
        detail = _("It is paused for care or privacy. A fall would not be noticed.")
    else:
        detail = _("It is not being watched. A fall would not be noticed.")
    headline = (
        _("The cameras cannot see their home just now")
        if site.is_family_home
        else _("We cannot see their room just now")
    )
    return Person(resident, "bad", headline, detail)


def _on_the_floor(resident: Resident, seen: Present, site: Site) -> Person | None:
    if seen.state is State.ON_FLOOR:
        tone = "bad" if site.is_family_home else "paused"
        return Person(resident, tone, _("Someone may be on the floor"), _("The camera sees someone low down."))
    if not seen.may_be_on_floor:
        return None
    advice = _("Ring them, to be sure.") if site.is_family_home else _("The staff’s board shows this too.")
    return Person(
        resident, "paused", _("The camera cannot tell how they are"), f"{_('Something is low down.')} {advice}"
    )


def _whereabouts(resident: Resident, seen: Present, room: Room, site: Site) -> Person:
    """For those who may see their daily activity. Where there are no staff about, out of sight is not good news."""
    values = {"room": room, "time": when(seen.since)}
    out_of_sight = "paused" if site.is_family_home else "good"
    if seen.state is State.UNKNOWN:
        detail = _("No fall has been seen. They may be under the covers, or where no camera sees.")
        return Person(resident, out_of_sight, _("The cameras cannot tell where they are"), detail)
    if seen.state is State.EMPTY:
        headline = words.label(seen.state, seen.left_by) if seen.left_by is ZoneKind.DOOR else _("Out of sight")
        detail = _("Since %(time)s. No fall has been seen, but one would not be noticed where there is no camera.")
        return Person(resident, out_of_sight, headline, detail % values)
    headline = {
        State.IN_BED: _("Lying down in %(room)s"),
        State.SITTING_UP: _("Sitting up in %(room)s"),
        State.SEATED: _("Sitting in %(room)s"),
        State.UP: _("Up and about in %(room)s"),
    }[seen.state]
    return Person(resident, "good", headline % values, _("Since %(time)s.") % values)


def _without_whereabouts(resident: Resident, seen: Present, site: Site, now: datetime) -> Person:
    if seen.state not in (State.EMPTY, State.UNKNOWN):
        return Person(resident, "good", _("No fall seen"), f"{words.label(seen.state)}.", last_up_at=seen.up_at(now))
    if seen.state is State.EMPTY:
        detail = _("Nobody is in view. They may be elsewhere in the home.")
    else:
        detail = _("The camera cannot tell where they are. They may be elsewhere, or under the covers.")
    if site.is_family_home:
        return Person(resident, "paused", _("No fall seen where there is a camera"), detail, last_up_at=seen.up_at(now))
    return Person(resident, "good", _("No fall seen in their room"), detail, last_up_at=seen.up_at(now))


def _as_seen(resident: Resident, own: Mapping[Room, Coverage], is_alone: bool, site: Site, now: datetime) -> Person:
    if not (is_alone or site.is_family_home):
        # What a camera sees in a shared room may be about someone else.
        detail = _("In a shared room, staff tell us who fell.")
        return Person(resident, "paused", _("No fall has been reported"), detail)
    assert resident.room
    seen = rooms.present_of(resident.room, now)
    if person := _on_the_floor(resident, seen, site):
        return person
    if not is_alone:
        detail = _("A camera cannot tell those who live together apart, so it does not say who is where.")
        return Person(resident, "paused", _("No fall seen where there is a camera"), detail)
    if not activity.is_shared(resident):
        return _without_whereabouts(resident, seen, site, now)
    return _whereabouts(resident, seen, next((each for each in own if each.pk == seen.seen_in), resident.room), site)


def _blind_spots(own: Mapping[Room, Coverage]) -> Iterator[str]:
    for room, covered in own.items():
        if covered.cover is Cover.PART:
            part = _("Part of %(room)s cannot be seen.") if len(own) > 1 else _("Part of the room cannot be seen.")
            yield part % {"room": room}
        elif not covered.is_whole:
            yield _("A fall in %(room)s would not be noticed.") % {"room": room}
    stills = ([s.unchanged_min for s in covered.cameras if s.status is coverage.COVERING] for covered in own.values())
    if minutes := max(min(each, default=0) for each in stills):
        text = ngettext(
            "The picture has not changed for %(count)d minute.",
            "The picture has not changed for %(count)d minutes.",
            minutes,
        )
        yield text % {"count": minutes}


def _watching(resident: Resident, site: Site, now: datetime) -> Person:
    day = site.day_of(now)
    if resident.absence_on(day):
        return Person(resident, "paused", _("Away"), _("They are down as away, so Fallwatch cannot see how they are."))
    dwelling = Room.objects.of_dwelling(resident.room_id) if resident.room_id else Room.objects.none()
    occupancies = [Occupancy(room, day) for room in dwelling.with_occupants().prefetch_related("cameras")]
    own = {each.room: coverage.of(each, now) for each in occupancies}
    covers = {covered.cover for covered in own.values()}
    if not covers & {Cover.WHOLE, Cover.PART}:
        return _not_covered(resident, covers, site)
    person = _as_seen(resident, own, occupancies[0].sole_resident == resident, site, now)
    person.detail = " ".join([person.detail, *_blind_spots(own)])
    # A room with no camera at all is the family's choice, and is named without alarm.
    if person.tone == "good" and covers - {Cover.WHOLE, Cover.NO_CAMERA}:
        person.tone = "bad"
    return person


def _in_our_care(resident: Resident, falls: QuerySet[Incident], site: Site, now: datetime) -> Person:
    person = _watching(resident, site, now)
    is_recent = Q(down_at__gt=now - _RECENT) | Q(observation_periods__in=ObservationPeriod.objects.running())
    is_about_them = Q(resident=resident) | (Q(resident=None, occupants=resident) if site.is_family_home else Q())
    alerts = Incident.objects.unclosed().exclude(kind__in=TECHNICAL).filter(is_about_them)
    if site.is_family_home and (alert := alerts.order_by("-calling").first()):
        detail = (
            _("Help is being called. Nobody is on the way yet.") if alert.calling else _("Someone has answered it.")
        )
        return Person(resident, "alarm", _("There is an alert at their home"), detail)
    if fall := falls.filter(is_recent).order_by("-down_at").first():
        # An empty room after a fall may mean an ambulance. It is not good news.
        at = fall.down_at.astimezone(site.zone)
        headline = _("They fell at %(time)s on %(day)s") % {"time": f"{at:%H:%M}", "day": date_format(at, "l")}
        if site.is_family_home and person.tone == "bad":
            # What is wrong now comes first, since nobody else will notice it.
            return replace(person, detail=f"{person.detail} {headline}.")
        is_telling = person.tone == "bad" or site.is_family_home or activity.is_shared(resident)
        now_seen = f"{person.headline}. {person.detail}" if is_telling else person.detail
        opening = _("Now:") if site.is_family_home else _("Ask the home how they are.")
        person = Person(resident, "bad" if person.tone == "bad" else "paused", headline, f"{opening} {now_seen}")
    elif person.tone == "good" and alerts.exists():
        person = Person(resident, "paused", _("Staff have been asked to check on them"), _("No fall has been seen."))
    return person


def _person(resident: Resident, user: User, site: Site, now: datetime) -> Person:
    day = site.day_of(now)
    outside = _outside_their_stay(resident, day, site)
    if not (resident.consent_family or user.is_carer):
        detail = (
            _("They have not agreed to this.")
            if site.is_family_home
            else _("They have not agreed to this. Ask the home.")
        )
        return outside or Person(resident, "paused", _("Nothing is shared with you"), detail)
    visible = Incident.objects.visible_to(user).filter(resident=resident).select_related("room")
    theirs = visible.filter(FAMILY_MATTERS).exclude(outcome__in=VOID_OUTCOMES)
    if current := theirs.unclosed().first() or visible.unclosed().exclude(kind__in=TECHNICAL).first():
        headline = _("%(kind)s in %(room)s") % {"kind": current.get_kind_display(), "room": current.room}
        person = Person(resident, "alarm", headline if current.room else current.get_kind_display(), current=current)
    else:
        person = outside or _in_our_care(resident, theirs.falls(), site, now)
    for incident in (theirs.exclude(pk=current.pk) if current else theirs)[:_PAST_SHOWN]:
        is_today = person.is_in_our_care and site.day_of(incident.down_at) == day
        (person.today if is_today else person.past).append(incident)
    if not outside:
        updates = resident.family_updates.standing().filter(incident__in=theirs, written_at__gt=now - _UPDATE_LASTS)
        person.update = updates.select_related("incident").first()
    if not (outside or resident.absence_on(day)):
        person.days = activity.days(resident, theirs, site, now)
        person.outlook = relatives.outlook(resident, day, without=activity.CHANGES if person.days else ())
    return person


def family_of(user: User, site: Site) -> QuerySet[Resident]:
    visible = Resident.objects.visible_to(user).select_related("room")
    return visible if site.is_family_home else visible.filter(relatives=user)


def people(user: User, now: datetime) -> list[Person]:
    site = Site.get()
    found = (_person(resident, user, site, now) for resident in family_of(user, site))
    return sorted(found, key=lambda person: person.current is None)
