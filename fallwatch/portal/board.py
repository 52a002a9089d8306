"""The alerts on the live board."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, QuerySet

from alerts import media
from alerts.models import Delivery, Incident
from alerts.models.incident import Kind
from cameras.models import Camera
from residents.models import Resident, User


@dataclass(frozen=True)
class Card:
    incident: Incident
    rings: bool
    has_picture: bool
    on_anticoagulants: list[Resident]
    camera: Camera | None

    @property
    def sound(self) -> str:
        return "" if not self.rings else "urgent" if self.incident.is_urgent or self.incident.drill_for_id else "gentle"


def _card(incident: Incident, user: User) -> Card:
    # With nobody named, it could be any of those who live there.
    possible = [incident.resident] if incident.resident else list(incident.occupants.all())
    cameras = incident.room.cameras.all() if incident.room and incident.needs_attending else []
    sighted = {sighting.camera_id for sighting in incident.sightings.all()}
    return Card(
        incident,
        rings=incident.calling and incident.help_asked_by_id != user.pk,
        has_picture=media.may_see(incident, user).stills,
        on_anticoagulants=[resident for resident in possible if resident.anticoagulants],
        camera=max(cameras, key=lambda camera: camera.pk in sighted, default=None),
    )


def unclosed_incidents() -> QuerySet[Incident]:
    """With all that a card shows."""
    failing = Delivery.objects.filter(incident=OuterRef("pk"), sent_at=None).exclude(error="")
    return (
        Incident.objects.unclosed()
        .order_by()
        .annotate(has_failing_delivery=Exists(failing.exclude(status=Delivery.Status.DROPPED)))
        .select_related("room__wing", "resident", "help_asked_by")
        .prefetch_related("occupants", "on_their_way", "room__cameras", "sightings")
    )


def cards(user: User, visible: Iterable[Incident] | None = None) -> list[Card]:
    """The queue: falls before other things, unanswered before answered, and the longest wait first."""
    if visible is None:
        visible = unclosed_incidents().filter(pk__in=Incident.objects.visible_to(user).unclosed())
    queue = [_card(each, user) for each in visible if each.kind != Kind.DRILL or each.drill_for_id == user.pk]
    return sorted(
        queue, key=lambda c: (not c.incident.is_urgent, not c.rings, c.incident.state == "attended", c.incident.down_at)
    )
