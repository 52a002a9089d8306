"""The conversation with someone who may have fallen. Nothing that they say cancels or delays an alert."""

from dataclasses import asdict
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction

from alerts import lifecycle
from alerts.models import Incident
from alerts.models.incident import DETECTED, Kind
from cameras import phrases
from cameras.live.voice.transcription import asks_for_help, listener
from cameras.models import Camera
from core import change_notice, locks
from core.phrases import Phrase
from residents.device_words import DEVICE_WORDS
from residents.models import Site
from residents.occupancy import Occupancy

_HELP_AT_MOST_EVERY = timedelta(seconds=15)


def incident_in(camera: Camera) -> Incident | None:
    """The fall or call for help in this camera's room that nobody has attended yet."""
    return camera.room.incidents.unclosed().filter(kind__in=[*DETECTED, Kind.HELP], attended_at=None).first()


def language_of(occupancy: Occupancy) -> str:
    return occupancy.residents[0].voice_language if occupancy.residents else Site.get().voice_language


def may_pause(occupancy: Occupancy) -> bool:
    """One resident must not switch off another's protection."""
    return occupancy.sole_resident is not None and occupancy.sole_resident.may_pause


def may_speak(occupancy: Occupancy) -> bool:
    return all(resident.voice_on for resident in occupancy.residents)


def words_for(occupancy: Occupancy) -> dict[str, str]:
    words = asdict(DEVICE_WORDS[language_of(occupancy)])
    if resident := occupancy.sole_resident:
        words["question"] = resident.voice_question or words["question"]
        words["coming"] = resident.voice_reassurance or words["coming"]
    return words


def script(camera: Camera, occupancy: Occupancy) -> dict[str, Any]:
    """What the device shows and says at the moment."""
    if occupancy.permits.audio:
        listener().prepare()
    incident = incident_in(camera)
    return {
        "language": language_of(occupancy),
        "words": words_for(occupancy),
        "speak": may_speak(occupancy),
        "listen": occupancy.permits.audio and listener().is_ready,
        "mayPause": may_pause(occupancy),
        "incident": incident and {"id": str(incident.pk), "ask": incident.is_detected, "coming": not incident.calling},
    }


@transaction.atomic
def call_for_help(camera: Camera, now: datetime, pressed_at: datetime | None = None, answered: bool = False) -> None:
    """Raises or escalates an incident. Like a call bell, it works whatever the consent, snooze or trial mode."""
    locks.hold(f"room {camera.room_id}")
    incident = incident_in(camera)
    just_called = Camera.objects.filter(
        room=camera.room, help_called_at__range=(now - _HELP_AT_MOST_EVERY, now + _HELP_AT_MOST_EVERY)
    )
    if incident is None:
        lifecycle.raise_incident(Kind.HELP, camera.room, now, down_at=pressed_at or now, answered_in_outage=answered)
    elif incident.calling and just_called.filter(help_called_at__gte=incident.alerted_at).exists():
        return  # Pressing again and again must not run through the whole policy in seconds.
    else:
        lifecycle.ask_for_help(incident.pk, lifecycle.Actor(phrases.person_in_room()), now)
    # In the same transaction, so that a call which could not be stored does not hold back the next try.
    Camera.objects.filter(pk=camera.pk).update(help_called_at=now)


def _record_reply(incident: Incident, reply: Phrase, now: datetime) -> None:
    if reply != incident.reply:
        Incident.objects.filter(pk=incident.pk).update(reply=reply)
        incident.note(now, reply)
        change_notice.announce()


def pressed_fine(camera: Camera, now: datetime) -> None:
    if incident := incident_in(camera):
        _record_reply(incident, phrases.pressed_fine(), now)


def pressed_help(camera: Camera, pressed_at: datetime, now: datetime, answered: bool) -> None:
    """`answered` says that someone answered the calls that were made from memory before this could be stored."""
    if incident := incident_in(camera):
        _record_reply(incident, phrases.pressed_help(), pressed_at)
    call_for_help(camera, now, pressed_at, answered)


def heard(camera: Camera, words: str, now: datetime) -> None:
    """Records what was transcribed, and calls the next step at once if it asks for help."""
    if (incident := incident_in(camera)) is None:
        return
    if words:
        _record_reply(incident, phrases.heard(words[:150]), now)
    elif not incident.reply:
        _record_reply(incident, phrases.heard_nothing(), now)
    if asks_for_help(words):
        call_for_help(camera, now)
