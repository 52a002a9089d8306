"""Who lives in a room today, who else may be in it, and so what its cameras may do."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import TypeVar

from residents.models import Resident, Room
from residents.models.resident import CONSENT, ResidentQuerySet
from residents.models.room import ViewMode

T = TypeVar("T")

DATES_SLIP_BY = timedelta(days=7)
"""People arrive early and leave late, and the dates are not always changed."""


@dataclass(frozen=True)
class Permits:
    """What a room's cameras may do, given the room's rule and the consent of everyone who may be in view."""

    monitoring: bool
    stills: bool
    clips: bool
    live_view: bool
    live_anytime: bool
    audio: bool
    view_mode: ViewMode
    in_doubt: bool = False
    """Only figures are shown, since someone who has not agreed to pictures may be in view."""


def _all_allow(people: Iterable[Resident], consent: str) -> bool:
    return all(person.consent_monitoring and getattr(person, f"consent_{consent}") for person in people)


def permits(
    room: Room, residents: Sequence[Resident], others: Sequence[Resident] = (), *, all_away: bool = False
) -> Permits:
    """What the room's own rule and every one of its residents allow.

    `others` do not live in the room but may be in view. They never stop the watching, but they do limit the pictures.
    """
    is_anyones_guess = room.kind == Room.Kind.OWN and (all_away or not residents)
    in_doubt = is_anyones_guess or not _all_allow(others, "stills")
    # A figure shows nothing of the others, so then only those who live here are asked.
    pictured = residents if in_doubt else [*residents, *others]
    live_view = room.allow_live_view and _all_allow(pictured, "live_view")
    modes = [ViewMode.FIGURE] if in_doubt else [room.view_mode, *(person.view_mode for person in pictured)]
    return Permits(
        monitoring=_all_allow(residents, "monitoring"),
        stills=room.allow_stills and _all_allow(pictured, "stills"),
        clips=room.allow_clips and _all_allow(pictured, "clips"),
        live_view=live_view,
        live_anytime=live_view and bool(residents) and _all_allow(pictured, "live_anytime"),
        # Nobody in a common area was asked, so nothing listens there.
        audio=room.allow_audio and bool(residents) and _all_allow([*residents, *others], "audio"),
        view_mode=ViewMode(max(modes, key=ViewMode.values.index)),
        in_doubt=in_doubt,
    )


def may_be_here_on(resident: Resident, day: date) -> bool:
    has_left = resident.discharged_on is not None and resident.discharged_on < day - DATES_SLIP_BY
    return resident.admitted_on <= day + DATES_SLIP_BY and not has_left


def around_on(day: date) -> ResidentQuerySet:
    """Those who live in the home, are about to come, or have only just gone."""
    return Resident.objects.current(day - DATES_SLIP_BY).filter(admitted_on__lte=day + DATES_SLIP_BY)


def _choices_in_the_home(day: date) -> list[Resident]:
    """One stand-in for each set of choices that somebody has made, which keeps this cheap in a large home."""
    fields = [name for name in CONSENT if name != "consent_proxy"]
    return [Resident(**choices) for choices in around_on(day).order_by().values(*fields).distinct()]


def permits_on(day: date, room: Room, people: Sequence[Resident], visitors: Sequence[Resident] = ()) -> Permits:
    """`people` have this room, whatever their dates say. `visitors` do not, but may be in view."""
    residents = [person for person in people if person.lives_here_on(day)]
    others = [person for person in (*people, *visitors) if person not in residents]
    if room.kind == Room.Kind.COMMON:
        others += _choices_in_the_home(day)
    return permits(room, residents, others, all_away=all(resident.is_away_on(day) for resident in residents))


class Occupancy:
    """A room on one day: its residents, and what its cameras may do."""

    def __init__(self, room: Room, day: date) -> None:
        self.room = room
        self.day = day
        self.may_be_in = [resident for resident in room.dwelling.residents.all() if may_be_here_on(resident, day)]
        """Whose consent its pictures need: its residents, and those about to come or only just gone."""
        self.residents = [resident for resident in self.may_be_in if resident.lives_here_on(day)]
        self.permits = permits_on(day, room, self.may_be_in)

    @property
    def away(self) -> list[Resident]:
        return [resident for resident in self.residents if resident.absence_on(self.day)]

    @property
    def sole_resident(self) -> Resident | None:
        """Whom an incident here is taken to be about, even during an absence: it may have been left open."""
        return self.residents[0] if len(self.residents) == 1 else None

    def tuning(self, name: str, default: T) -> T:
        """The resident's own setting, else the room's, else the home's."""
        return getattr(self.sole_resident, name, None) or getattr(self.room, name) or default
