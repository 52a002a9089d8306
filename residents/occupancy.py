"""Who lives in a room today, and so what its cameras may do."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import TypeVar

from residents.models import Resident, Room
from residents.models.room import ViewMode

T = TypeVar("T")


@dataclass(frozen=True)
class Permits:
    monitoring: bool
    stills: bool
    clips: bool
    live_view: bool
    live_anytime: bool
    audio: bool
    view_mode: ViewMode


def permits(room: Room, residents: Sequence[Resident]) -> Permits:
    """What the room's own rule and every one of these residents allow."""

    def everyone(consent: str) -> bool:
        return all(r.consent_monitoring and getattr(r, f"consent_{consent}") for r in residents)

    live_view = room.allow_live_view and everyone("live_view")
    modes = [room.view_mode, *(resident.view_mode for resident in residents)]
    return Permits(
        monitoring=everyone("monitoring"),
        stills=room.allow_stills and everyone("stills"),
        clips=room.allow_clips and everyone("clips"),
        live_view=live_view,
        live_anytime=live_view and bool(residents) and everyone("live_anytime"),
        # Nobody in a common area was asked, so nothing listens there.
        audio=room.allow_audio and bool(residents) and everyone("audio"),
        view_mode=ViewMode(max(modes, key=ViewMode.values.index)),
    )


class Occupancy:
    def __init__(self, room: Room, day: date) -> None:
        self.room = room
        self.day = day
        self.residents = [resident for resident in room.residents.all() if resident.lives_here_on(day)]
        self.permits = permits(room, self.residents)

    @property
    def sole_resident(self) -> Resident | None:
        """Whom an incident here is taken to be about."""
        if len(self.residents) == 1 and not self.residents[0].is_away_on(self.day):
            return self.residents[0]
        return None

    def tuning(self, name: str, default: T) -> T:
        """The resident's own setting, else the room's, else the home's."""
        return getattr(self.sole_resident, name, None) or getattr(self.room, name) or default
