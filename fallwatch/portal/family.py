"""What the family app shows to one relative."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from alerts.models import Incident
from alerts.models.incident import FAMILY_MATTERS, Outcome
from cameras.models.camera import Activity
from fallwatch.portal import coverage
from residents.models import Resident, Site, User
from residents.occupancy import Occupancy
from risk.showing import relatives

_PAST_SHOWN = 20
_RECENT = timedelta(hours=24)


@dataclass
class Person:
    resident: Resident
    tone: str
    headline: str
    detail: str = ""
    current: Incident | None = None
    today: list[Incident] = field(default_factory=list)
    past: list[Incident] = field(default_factory=list)
    last_up_at: datetime | None = None
    outlook: relatives.Outlook | None = None


def _watching(resident: Resident, site: Site, now: datetime) -> Person:
    day = site.day_of(now)
    if not resident.lives_here_on(day) or resident.is_away_on(day) or resident.room is None:
        return Person(resident, "paused", "Away", "Fallwatch cannot see how they are.")
    occupancy = Occupancy(resident.room, day)
    covered = coverage.of(occupancy, now)
    if covered.activity is None:
        why = "It is paused for care or privacy." if resident.room.is_snoozed(now) else "It is not being watched."
        return Person(resident, "bad", "We cannot see their room just now", f"{why} A fall would not be noticed.")
    part = " Part of the room cannot be seen." if covered.tone == "bad" else ""
    # What a camera sees in a shared room may be about someone else.
    if occupancy.sole_resident != resident:
        return Person(
            resident, "paused", "No fall has been reported", f"In a shared room, staff tell us who fell.{part}"
        )
    if covered.activity is Activity.ON_FLOOR:
        return Person(
            resident, "paused", "Someone may be on the floor", "The camera sees someone low down in their room."
        )
    last_up_at = max(filter(None, (camera.someone_up_at for camera, _ in covered.cameras)), default=None)
    if covered.activity is Activity.NOBODY:
        detail = f"Nobody is in view. They may be elsewhere, or under the covers.{part}"
        return Person(resident, covered.tone, "No fall seen in their room", detail, last_up_at=last_up_at)
    return Person(resident, covered.tone, "No fall seen", f"{covered.activity.label}.{part}", last_up_at=last_up_at)


def _person(resident: Resident, user: User, site: Site, now: datetime) -> Person:
    if not (resident.consent_family or user.is_admin):
        return Person(resident, "paused", "Nothing is shared with you", "They have not agreed to this. Ask the home.")
    visible = Incident.objects.visible_to(user).filter(resident=resident).select_related("room")
    theirs = visible.filter(FAMILY_MATTERS).exclude(outcome=Outcome.DRILL)
    if current := theirs.unclosed().first() or visible.unclosed().first():
        person = Person(resident, "alarm", f"{current.get_kind_display()} in {current.room}", current=current)
    else:
        person = _watching(resident, site, now)
    if person.tone == "good" and resident.incidents.unclosed().exists():
        person = Person(resident, "paused", "Staff have been asked to check on them", "No fall has been seen.")
    elif not current and (fall := theirs.falls().filter(down_at__gt=now - _RECENT).order_by("-down_at").first()):
        # An empty room after a fall may mean an ambulance. It is not good news.
        headline = f"They fell at {fall.down_at.astimezone(site.zone):%H:%M on %A}"
        now_seen = f"{person.headline}. {person.detail}" if person.tone == "bad" else person.detail
        person = Person(
            resident, person.tone.replace("good", "paused"), headline, f"Ask the home how they are. {now_seen}"
        )
    for incident in theirs.exclude(closed_at=None)[:_PAST_SHOWN]:
        (person.today if site.day_of(incident.down_at) == site.day_of(now) else person.past).append(incident)
    person.outlook = relatives.outlook(resident, site.day_of(now))
    return person


def people(user: User, now: datetime) -> list[Person]:
    site = Site.get()
    family = Resident.objects.visible_to(user).filter(relatives=user).select_related("room")
    return sorted((_person(resident, user, site, now) for resident in family), key=lambda p: p.current is None)
