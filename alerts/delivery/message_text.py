"""What a message says. It must be enough to act on, since the phone may not reach the server."""

import logging
from dataclasses import replace
from datetime import datetime

from django.conf import settings
from django.utils import translation
from django.utils.formats import date_format
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from alerts import phrases
from alerts.channels.base import Message
from alerts.delivery import links
from alerts.models import Contact, Delivery, FamilyUpdate, Incident, Response
from alerts.models.incident import Kind
from alerts.pictures import media
from residents import languages
from residents.models import Site, User

logger = logging.getLogger(__name__)

_LONGEST_DETAIL = 400
"""A push message has room for only a few thousand bytes, and each part of a text message is paid for."""


def _clock(moment: datetime, site: Site, delivery: Delivery) -> str:
    local = moment.astimezone(site.zone)
    if site.day_of(moment) == site.day_of(delivery.created_at):
        return f"{local:%H:%M}"
    return _("%(time)s on %(day)s") % {"time": f"{local:%H:%M}", "day": date_format(local, _("j M"))}


def search_in_words(incident: Incident) -> str:
    """How things stand while nobody has said that they are going."""
    said = [] if incident._state.adding else list(incident.responses.all())
    words = {
        Response.Kind.AFAR.value: _("%(name)s is seeing to it from far away."),
        Response.Kind.CANNOT.value: _("%(name)s cannot go."),
    }
    lines = [words[each.kind] % {"name": each.user.name} for each in said if each.kind in words]
    return " ".join([*lines, _("Nobody is on the way yet.")]) if lines else _("Nobody has answered yet.")


def _progress(incident: Incident) -> str:
    if incident.closed_at and incident.outcome:
        return _("It is closed: %(outcome)s.") % {"outcome": phrases.outcome_in_sentence(incident.outcome)}
    if incident.closed_at:
        return _("It is closed.") if incident.is_reminder else _("It is closed: mended.")
    if incident.help_asked_by and incident.calling:
        return _("%(name)s needs help.") % {"name": incident.help_asked_by.name}
    if incident.attended_by:
        text = _("%(name)s went there, but this needs a new answer.") if incident.calling else _("%(name)s is there.")
        return text % {"name": incident.attended_by}
    if incident.has_unconfirmed_answer:
        return _("Someone answered while nothing could be stored. Answer again to confirm that help is coming.")
    if not incident.responder:
        return "" if incident.only_notifies else search_in_words(incident)
    if incident.is_technical:
        return _("%(name)s has acknowledged it, and it is not mended yet.") % {"name": incident.responder}
    text = _("%(name)s has not arrived.") if incident.calling else _("%(name)s is on the way.")
    return text % {"name": incident.responder}


def _picture(delivery: Delivery, contact: Contact) -> bytes | None:
    incident = delivery.incident
    # A server that stalls on a picture uses up the whole of a try, so every second try goes without.
    is_text_only_try = delivery.attempts > 0 and delivery.attempts % 2 == 0
    if not contact.detailed or contact.channel == Contact.Channel.PUSH or is_text_only_try:
        return None
    try:
        if incident.kind == Kind.DRILL:
            # Fallwatch's logo, so that a drill shows whether the channel takes pictures.
            return (settings.BASE_DIR / "static/drill.jpg").read_bytes()
        if incident.snapshot and media.may_see(incident, contact.user).stills:
            return media.read(incident.snapshot)
    except Exception as error:  # Whatever is wrong with the picture's storage, the text must go.
        logger.error("A message goes without its picture, which could not be read (%s).", type(error).__name__)
    return None


def _notice(delivery: Delivery, title: str, body: str) -> Message:
    """A quiet message that names nobody, and has nothing to answer."""
    return Message(str(delivery.pk), delivery.incident, None, title, body, "/", action="", urgent=False, picture=None)


def _is_private(contact: Contact) -> bool:
    """Push is encrypted from end to end, so only the phone sees the name."""
    return contact.detailed or contact.channel == Contact.Channel.PUSH


def may_name(contact: Contact) -> bool:
    return _is_private(contact) or contact.named


def what_to_do(incident: Incident, contact: Contact, site: Site) -> str:
    """For someone in a family's home, who may be unable to open the link."""
    if not (site.is_family_home and incident.is_urgent and incident.calling):
        return ""
    is_far, is_named = incident.is_out_of_reach_of(contact.user), may_name(contact)
    phone = next((each.phone for each in incident.people if each.phone), "") if is_named else ""
    is_away = any(each.absence_on(site.day_of(incident.down_at)) for each in incident.people) and is_named
    lines = [
        _("They are down as away, so it may be someone else.") if is_away else "",
        _("Ring them, or ask someone near to go.") if is_far else _("Go to them, or ring them."),
        _("If nobody can reach them, call an ambulance."),
        _("Their number: %(phone)s.") % {"phone": phone} if phone else "",
        _("Address: %(address)s.") % {"address": site.address} if is_named and site.address else "",
    ]
    return " ".join(filter(None, lines))


def _action(incident: Incident, user: User | None) -> str:
    if incident.closed_at or (user and user.in_circle and not incident.calling):
        return ""
    if incident.is_out_of_reach_of(user):
        return _("I’ll see to it from here")
    return incident.answer_label if user is None or user.answers_alerts or incident.drill_for else _("I’m on my way")


def _update(delivery: Delivery, contact: Contact, update: FamilyUpdate, site: Site) -> Message:
    """On a channel that may not carry details, the name and the words stay behind the link."""
    values = {"name": update.resident.name, "author": update.written_by, "home": site.name, "phone": update.phone}
    if _is_private(contact):
        title, words = _("An update about %(name)s") % values, Truncator(update.text).chars(_LONGEST_DETAIL)
    else:
        title, words = _("An update from %(home)s") % values, _("The staff have written to you about your relative.")
    body = "\n".join([words, _("From %(author)s at %(home)s. To talk to the staff, ring %(phone)s.") % values])
    resident = update.resident if contact.detailed else None
    return replace(_notice(delivery, title, body), resident=resident, path=update.incident.get_absolute_url())


def in_language_of(contact: Contact, site: Site) -> translation.override:
    return translation.override(languages.of_messages(contact.user, site))


def compose(delivery: Delivery, contact: Contact, site: Site) -> Message:
    """Words a message in its recipient's language, from what is true of its incident now."""
    with in_language_of(contact, site):
        return _worded(delivery, contact, site)


def _worded(delivery: Delivery, contact: Contact, site: Site) -> Message:
    incident, user = delivery.incident, contact.user
    when = {"time": _clock(incident.down_at, site, delivery), "home": site.name}
    if delivery.purpose == Delivery.Purpose.RETRACT:
        body = _("The alert of %(time)s at %(home)s was not a fall by your relative.")
        if user and user.is_neighbour:
            body = _("The alert of %(time)s at %(home)s was not a fall.")
        return _notice(delivery, _("Correction"), body % when)
    if delivery.purpose == Delivery.Purpose.CHECK:
        body = _("This is not an alert. An earlier message from %(home)s did not get through, and this one has.")
        return _notice(delivery, _("Alerts reach you again"), body % when)
    if delivery.purpose == Delivery.Purpose.UPDATE and (update := incident.family_updates.standing().first()):
        return _update(delivery, contact, update, site)
    title = incident.with_room(incident.get_outcome_display()) if incident.outcome and incident.room else str(incident)
    is_private, for_carer = _is_private(contact), user is None or user.is_carer
    is_health_data = incident.kind in (Kind.VITALS, Kind.RISK_RISE, Kind.UNWELL)
    detail = str(incident.detail)[:_LONGEST_DETAIL] if (is_private and for_carer) or not is_health_data else ""
    withdrawn = _("The reading has been withdrawn.") if incident.withdrawn_at else ""
    lines = [
        _("%(home)s, %(time)s.") % when,
        detail,
        withdrawn,
        _progress(incident),
        what_to_do(incident, contact, site),
    ]
    if incident.kind == Kind.DRILL:
        title, lines = _("Drill: nobody has fallen"), [lines[0], _("Answer this to show that alerts reach you.")]
    resident = incident.resident if is_private else None
    if may_name(contact) and incident.who:
        title = f"{title}, {incident.who}"
    if resident and resident.anticoagulants and contact.detailed and for_carer:
        lines.append(_("Takes anticoagulants."))
    can_answer = incident.closed_at is None
    return Message(
        id=str(delivery.pk),
        incident=incident,
        resident=resident if contact.detailed else None,
        title=title,
        body=" ".join(filter(None, lines)),
        path=links.path_for(delivery) if can_answer else incident.get_absolute_url(),
        action=_action(incident, user),
        urgent=delivery.purpose in (Delivery.Purpose.CALL, Delivery.Purpose.NEWS) and not incident.is_quiet,
        picture=_picture(delivery, contact),
    )
