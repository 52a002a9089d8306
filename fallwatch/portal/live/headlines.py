"""What a room's tile says first, and how much it stands out. Normal is quiet, and only a seen room can be normal."""

from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from django.utils.translation import gettext as _

from alerts.models import Incident
from cameras.states import words
from cameras.states.present import Present
from cameras.status.coverage import Cover, Coverage
from fallwatch.portal.live import board
from residents.occupancy import Occupancy
from vision.room.states import State
from vision.room.zones import ZoneKind

SEEN = (Cover.WHOLE, Cover.PART)


class Tone(StrEnum):
    """Each is a class in static/css/board.css, which also gives their order on a phone."""

    ALARM = "alarm"
    """Someone is on the floor, may be, or has called for help."""
    CALLED = "called"
    """A lesser alert is open, such as a night rule's."""
    AWAKE = "awake"
    """It is night, and they are not in bed."""
    BAD = "bad"
    """A gap in cover that someone should close."""
    PAUSED = "paused"
    """A deliberate gap in cover, or a doubt."""
    GOOD = "good"


class Sight(NamedTuple):
    """The part of a room's present state that its tile shows. The rest changes every few seconds."""

    state: State
    since: datetime | None
    left_by: ZoneKind | None
    has_company: bool
    may_be_on_floor: bool

    @classmethod
    def of(cls, room: Present) -> "Sight":
        return cls(room.state, room.since, room.left_by, room.has_company, room.may_be_on_floor)


class Headline(NamedTuple):
    symbol: str
    words: str
    tone: Tone
    since: datetime | None = None
    is_ringing: bool = False
    progress: str = ""
    who: str = ""


def of_alert(incident: Incident) -> Headline:
    is_calling = board.is_calling(incident)
    return Headline(
        symbol=f"state-{State.ON_FLOOR}" if incident.is_still_down else board.symbol_of(incident),
        words=incident.get_kind_display(),
        tone=Tone.ALARM if incident.is_urgent or incident.was_seen_down else Tone.CALLED,
        since=incident.down_at,
        is_ringing=is_calling and not incident.only_notifies,
        progress="" if is_calling else _("Someone is there.") if incident.attended_at else _("Someone is on the way."),
        who=incident.resident.name if incident.resident else "",
    )


def together(alert: Headline, room: Headline) -> Headline:
    """A lesser alert keeps the room's pictogram, and must not hide someone who is now on the floor."""
    if alert.tone is Tone.ALARM:
        return alert
    return room if room.tone is Tone.ALARM else alert._replace(symbol=room.symbol)


def _of_gap(cover: Cover) -> Headline:
    tone = Tone.PAUSED if cover in (Cover.SNOOZED, Cover.TRIAL) else Tone.BAD
    return Headline("pause" if cover is Cover.SNOOZED else "blind", str(cover.label), tone)


def of_room(covered: Coverage, sight: Sight, occupancy: Occupancy, *, is_night: bool) -> Headline:
    """The main room of a dwelling speaks for its residents, wherever they are. Its other rooms speak for themselves."""
    state, has_residents = sight.state, bool(occupancy.residents) and not occupancy.room.part_of_id
    if covered.cover not in SEEN:
        return _of_gap(covered.cover)
    if state is State.ON_FLOOR:
        return Headline(f"state-{state}", _("Someone may be on the floor"), Tone.ALARM, sight.since)
    if sight.may_be_on_floor:
        return Headline("alert", _("Not sure: someone may be on the floor"), Tone.ALARM)
    calm = Tone.BAD if not covered.is_whole else Tone.PAUSED if state is State.UNKNOWN else Tone.GOOD
    if covered.is_everyone_away and state in (State.EMPTY, State.UNKNOWN):
        return Headline(f"state-{State.EMPTY}", _("Away"), calm)
    if state is State.EMPTY and not has_residents:
        return Headline(f"state-{state}", _("Empty"), calm)
    is_awake = is_night and state not in (State.IN_BED, State.UNKNOWN)
    tone = Tone.AWAKE if is_awake else calm
    return Headline(f"state-{state}", words.label(state, sight.left_by), tone, sight.since)
