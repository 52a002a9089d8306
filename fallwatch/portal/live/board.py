"""The alerts on the live board."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Exists, OuterRef, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from alerts.delivery import fallback
from alerts.models import Delivery, Incident
from alerts.models.incident import Kind
from alerts.pictures import media, subjects
from cameras.live import look_in
from cameras.models import Camera
from care.bedside import wording
from fallwatch.portal.live.viewers import Viewer
from residents.models import Resident
from residents.models.room import occupants_by


def is_calling(incident: Incident) -> bool:
    """While the database takes no write, an answer is only in memory and the row still says that it is calling."""
    return incident.calling and not fallback.instance().was_answered(incident.pk)


def tone_of(incident: Incident) -> str:
    """A fall, a night rule and anything else each have a colour and a tune of their own."""
    return "urgent" if incident.is_urgent else "night" if incident.is_night_rule else "gentle"


def symbol_of(incident: Incident) -> str:
    return "wrench" if incident.is_technical else "moon" if tone_of(incident) == "night" else "bell"


@dataclass(frozen=True)
class Card:
    """An incident, as one viewer's board shows it."""

    incident: Incident
    viewer: Viewer
    now: datetime

    @property
    def tone(self) -> str:
        return tone_of(self.incident)

    @property
    def symbol(self) -> str:
        return symbol_of(self.incident)

    @property
    def is_calling(self) -> bool:
        return is_calling(self.incident)

    @property
    def is_own_call(self) -> bool:
        """This viewer has asked for help, and is waiting for someone else to answer."""
        user = self.viewer.user
        return self.is_calling and user is not None and self.incident.help_asked_by_id == user.pk

    @property
    def wants_answer(self) -> bool:
        return self.is_calling and not self.is_own_call

    @property
    def rings(self) -> bool:
        return self.wants_answer and not self.incident.only_notifies

    @property
    def sound(self) -> str:
        """The name of a tune in static/js/sound.js."""
        if not self.rings:
            return "notice" if self.wants_answer else ""
        return "urgent" if self.incident.drill_for_id else self.tone

    @property
    def has_news(self) -> bool:
        """It rang again for something new after it was attended, and nobody has been to them since."""
        incident = self.incident
        is_newer = incident.news_at and incident.attended_at and incident.news_at >= incident.attended_at
        return bool(is_newer and incident.next_due_at and not incident.help_asked_by_id)

    @property
    def cared_for(self) -> list[Resident]:
        """Whose medicines and notes a helper should know. With nobody named, it could be anyone who lives there."""
        incident = self.incident
        if not (self.viewer.disclosure.has_care and incident.needs_attending):
            return []
        return [incident.resident] if incident.resident else list(incident.occupants.all())

    @property
    def whereabouts(self) -> str:
        """Where the record says that they are, if that is not the room on the card."""
        incident, resident = self.incident, self.incident.resident
        if not (resident and incident.needs_attending and self.viewer.disclosure.has_names):
            return ""
        if incident.kind == Kind.VITALS:
            has_moved = resident.room_id not in (None, incident.room_id)
            return _("They have moved to %(room)s.") % {"room": resident.room} if has_moved else ""
        is_away = incident.was_seen_down and resident.absence_on(timezone.localdate(incident.down_at))
        return _("They are down as away, so it may be someone else.") if is_away else ""

    @property
    def red_flags(self) -> list[str]:
        """What the check at the scene found."""
        record = getattr(self.incident, "record", None)
        return wording.in_words(record.signs) if record and self.viewer.disclosure.has_text else []

    @property
    def bedside_label(self) -> str:
        """For the button that leads whoever is there to what is still to be done at the bedside."""
        if self.incident.is_reminder:
            return _("Take observations")
        record = getattr(self.incident, "record", None)
        return _("Check them") if self.incident.bedside_url and not (record and record.checked_at) else ""

    @property
    def picture_url(self) -> str:
        user = self.viewer.user
        if not (self.viewer.disclosure.has_care and media.may_see(self.incident, user).stills):
            return ""
        return reverse("snapshot" if user else "wall_picture", args=[self.incident.pk])

    @property
    def look_in(self) -> look_in.Offer | None:
        user = self.viewer.user
        return look_in.offer(self.incident, user, timezone.localdate(self.now), self.now) if user else None

    @property
    def is_from_a_file(self) -> bool:
        cameras = self.incident.room.cameras.all() if self.incident.room else []
        sighted = {sighting.camera_id for sighting in self.incident.sightings.all()}
        return any(camera.kind == Camera.Kind.FILE and camera.pk in sighted for camera in cameras)

    def _about(self, sentence: str, name: object) -> str:
        return sentence % {"name": name if self.viewer.disclosure.has_names else _("Someone")}

    @property
    def title(self) -> str:
        incident = self.incident
        if incident.help_asked_by and incident.calling:
            return self._about(_("%(name)s needs help"), incident.help_asked_by)
        return incident.get_kind_display() if incident.room else _("Alert")

    @property
    def progress(self) -> list[str]:
        """Who has answered, and who is there."""
        incident, lines = self.incident, []
        going = _("%(name)s is on the way.") if incident.needs_attending else _("%(name)s has seen this.")
        if incident.attended_by:
            there = _("This has changed since %(name)s arrived.") if self.has_news else _("%(name)s is there.")
            lines.append(self._about(there, incident.attended_by))
            if incident.next_due_at and not incident.calling:
                coming = going if self.has_news else _("%(name)s is coming to help.")
                lines.append(self._about(coming, incident.responder))
        elif incident.responder:
            is_late = incident.calling and incident.needs_attending
            late = _("%(name)s answered, but has not arrived.")
            lines.append(self._about(late if is_late else going, incident.responder))
        elif self.rings and not (self.viewer.disclosure.has_controls or incident.has_unconfirmed_answer):
            lines.append(_("Nobody has answered yet."))
        if incident.has_unconfirmed_answer:
            lines.append(
                _("Someone answered while nothing could be stored. Answer again to confirm that help is coming.")
            )
        lines += [self._about(_("%(name)s (family) is on the way."), each) for each in incident.on_their_way.all()]
        return [*lines, _("Calling others to help you…")] if self.is_own_call else lines


def unclosed_incidents() -> QuerySet[Incident]:
    """The incidents that are not closed, loaded with all that a card shows."""
    failing = Delivery.objects.filter(incident=OuterRef("pk"), sent_at=None).exclude(error="")
    return (
        subjects.prefetched(Incident.objects.unclosed())
        .order_by()
        .annotate(has_failing_delivery=Exists(failing.exclude(status=Delivery.Status.DROPPED)))
        .select_related("room__wing", "resident", "help_asked_by", "record")
        .prefetch_related("occupants", "on_their_way", "room__cameras", "sightings", *occupants_by("room__"))
        .prefetch_related("resident__absences")
    )


def _has_card(incident: Incident, viewer: Viewer) -> bool:
    if incident.kind == Kind.DRILL:
        return viewer.user is not None and incident.drill_for_id == viewer.user.pk
    return viewer.disclosure.allows(incident.kind)


def cards(viewer: Viewer, visible: Iterable[Incident], now: datetime) -> list[Card]:
    """The queue, in which falls come first."""
    queue = sorted((each for each in visible if _has_card(each, viewer)), key=lambda each: each.queue_place)
    return [Card(each, viewer, now) for each in queue]
