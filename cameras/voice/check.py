"""The conversation with someone who may have fallen. Nothing that they say cancels or delays an alert."""

from dataclasses import asdict
from datetime import datetime
from typing import Any

from django.core.cache import cache
from django.db import transaction

from alerts import lifecycle
from alerts.models import Incident
from alerts.models.incident import DETECTED, Kind
from cameras.models import Camera
from cameras.voice.listening import asks_for_help, listener
from residents import live, locks
from residents.occupancy import Occupancy
from residents.phrases import PHRASES

_THE_PERSON = lifecycle.Actor("The person in the room")
_HELP_AT_MOST_EVERY_S = 15


def incident_in(camera: Camera) -> Incident | None:
    return camera.room.incidents.unclosed().filter(kind__in=[*DETECTED, Kind.HELP], attended_at=None).first()


def language_of(occupancy: Occupancy) -> str:
    return occupancy.residents[0].voice_language if occupancy.residents else "en"


def may_pause(occupancy: Occupancy) -> bool:
    """One resident must not switch off another's protection."""
    return occupancy.sole_resident is not None and occupancy.sole_resident.may_pause


def script(camera: Camera, occupancy: Occupancy) -> dict[str, Any]:
    """What the device shows and says at the moment."""
    words = asdict(PHRASES[language_of(occupancy)])
    if resident := occupancy.sole_resident:
        words["question"] = resident.voice_question or words["question"]
        words["coming"] = resident.voice_reassurance or words["coming"]
    if occupancy.permits.audio:
        listener.prepare()
    incident = incident_in(camera)
    return {
        "language": language_of(occupancy),
        "words": words,
        "speak": all(resident.voice_on for resident in occupancy.residents),
        "listen": occupancy.permits.audio and listener.is_ready,
        "mayPause": may_pause(occupancy),
        "incident": incident and {"id": str(incident.pk), "ask": incident.is_detected, "coming": not incident.calling},
    }


@transaction.atomic
def call_for_help(camera: Camera, now: datetime) -> None:
    """Works whatever the consent, snooze or trial mode: it is a call bell."""
    locks.hold(f"room {camera.room_id}")
    incident = incident_in(camera)
    if incident is None:
        incident = lifecycle.raise_incident(Kind.HELP, camera.room, now)
        cache.set(f"help-{incident.pk}", True, _HELP_AT_MOST_EVERY_S)
    elif cache.add(f"help-{incident.pk}", True, _HELP_AT_MOST_EVERY_S):
        lifecycle.ask_for_help(incident.pk, _THE_PERSON, now)


def _show(incident: Incident, text: str, now: datetime) -> None:
    if text != incident.reply:
        Incident.objects.filter(pk=incident.pk).update(reply=text[:200])
        incident.note(now, text)
        live.announce()


def pressed(camera: Camera, button: str, now: datetime) -> None:
    if incident := incident_in(camera):
        _show(incident, "Pressed “Help”" if button == "help" else "Pressed “I’m fine”", now)
    if button == "help":
        call_for_help(camera, now)


def heard(camera: Camera, words: str, now: datetime) -> None:
    if (incident := incident_in(camera)) is None:
        return
    if words:
        _show(incident, f"Heard, perhaps wrongly: “{words[:150]}”", now)
    elif not incident.reply:
        _show(incident, "No reply was heard", now)
    if asks_for_help(words):
        call_for_help(camera, now)
