"""What a message says. It must be enough to act on, since the phone may not reach the server."""

from datetime import datetime

from alerts import links, media
from alerts.channels.base import Message
from alerts.models import Contact, Delivery, Incident
from alerts.models.incident import Kind
from residents.models import Site


def _clock(moment: datetime, site: Site, delivery: Delivery) -> str:
    same_day = site.day_of(moment) == site.day_of(delivery.created_at)
    return moment.astimezone(site.zone).strftime("%H:%M" if same_day else "%H:%M on %d %b")


def _progress(incident: Incident) -> str:
    if incident.closed_at:
        return f"It is closed: {incident.get_outcome_display().lower() or 'mended'}."
    if incident.help_asked_by and incident.calling:
        return f"{incident.help_asked_by.name} needs help."
    if incident.attended_by:
        return f"{incident.attended_by} is there."
    if incident.responder:
        return f"{incident.responder} " + ("has not arrived." if incident.calling else "is on the way.")
    return "Nobody has answered yet."


def compose(delivery: Delivery, contact: Contact, site: Site) -> Message:
    incident, user = delivery.incident, contact.user
    if delivery.purpose == Delivery.Purpose.RETRACT:
        body = (
            f"The alert of {_clock(incident.down_at, site, delivery)} at {site.name} was not a fall by your relative."
        )
        return Message(str(delivery.pk), incident, None, "Correction", body, "/", action="", urgent=False, picture=None)
    title = (
        f"{incident.get_outcome_display()}: {incident.room}" if incident.outcome and incident.room else str(incident)
    )
    # Push is encrypted from end to end, so only the phone sees the name.
    is_private, for_carer = contact.detailed or contact.channel == Contact.Channel.PUSH, user is None or user.is_carer
    is_health_data = incident.kind in (Kind.VITALS, Kind.RISK_RISE)
    detail = incident.detail if (is_private and for_carer) or not is_health_data else ""
    lines = [f"{site.name}, {_clock(incident.down_at, site, delivery)}.", detail, _progress(incident)]
    if incident.kind == Kind.DRILL:
        title, lines = "Drill: nobody has fallen", [lines[0], "Answer this to show that alerts reach you."]
    resident = incident.resident if is_private else None
    if resident:
        title = f"{title}, {resident.name}"
    if resident and resident.anticoagulants and contact.detailed and for_carer:
        lines.append("Takes anticoagulants.")
    can_answer = incident.closed_at is None
    return Message(
        id=str(delivery.pk),
        incident=incident,
        resident=resident if contact.detailed else None,
        title=title,
        body=" ".join(filter(None, lines)),
        path=links.path_for(delivery) if can_answer else incident.get_absolute_url(),
        action=("Acknowledge" if for_carer or incident.drill_for else "I’m on my way") if can_answer else "",
        urgent=delivery.purpose in (Delivery.Purpose.CALL, Delivery.Purpose.NEWS) and incident.kind != Kind.RISK_RISE,
        picture=media.read(incident.snapshot) if contact.detailed and media.may_see(incident, user).stills else None,
    )
