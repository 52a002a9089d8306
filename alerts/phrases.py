"""The sentences that this app stores: an incident's timeline, why a message failed, and details for the audit log."""

from collections.abc import Mapping
from datetime import datetime

from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import ngettext, pgettext

from alerts.models import Contact
from alerts.models.delivery import ACCOUNT_LABEL, Way
from alerts.models.incident import Outcome
from alerts.models.policy import Audience
from core.phrases import Phrase, phrase

Words = Phrase | str


def outcome_in_sentence(outcome: str) -> str:
    labels: dict[str, str] = {
        Outcome.FALL: pgettext("outcome, after a colon", "fall"),
        Outcome.ASSISTED_FALL: pgettext("outcome, after a colon", "assisted fall"),
        Outcome.ON_PURPOSE: pgettext("outcome, after a colon", "went down on purpose"),
        Outcome.NO_FALL: pgettext("outcome, after a colon", "checked: no fall"),
        Outcome.FALSE_ALARM: pgettext("outcome, after a colon", "false alarm"),
        Outcome.DRILL: pgettext("outcome, after a colon", "drill"),
        Outcome.WRONG_ENTRY: pgettext("outcome, after a colon", "wrong entry"),
        Outcome.TOILET: pgettext("outcome, after a colon", "helped to the toilet"),
        Outcome.BACK_TO_BED: pgettext("outcome, after a colon", "helped back to bed"),
        Outcome.HELPED: pgettext("outcome, after a colon", "helped them"),
        Outcome.NO_HELP: pgettext("outcome, after a colon", "no help needed"),
        Outcome.CLEARED: pgettext("outcome, after a colon", "cleared by itself"),
    }
    return labels[outcome]


# While an incident is open.


@phrase("incident.raised")
def raised() -> str:
    return _("Alert raised")


@phrase("incident.logged")
def logged() -> str:
    return _("Logged, and nobody called")


@phrase("incident.answered_in_outage")
def answered_in_outage() -> str:
    return _("Someone had answered while nothing could be stored, and is asked to confirm")


@phrase("incident.called")
def called(names: list[str]) -> str:
    return _("Called %(names)s") % {"names": ", ".join(names)}


@phrase("incident.someone_on")
def someone_on(channel: str) -> str:
    return _("Someone on %(channel)s") % {"channel": channel}


@phrase("incident.acknowledged")
def acknowledged(name: Words) -> str:
    return _("%(name)s acknowledged") % {"name": name}


@phrase("incident.arrived")
def arrived(name: Words) -> str:
    return _("%(name)s arrived") % {"name": name}


@phrase("incident.relative_on_the_way")
def relative_on_the_way(name: str) -> str:
    return _("%(name)s is on the way") % {"name": name}


@phrase("incident.taken_from_afar")
def taken_from_afar(name: str) -> str:
    return _("%(name)s is seeing to it from far away") % {"name": name}


@phrase("incident.cannot_go")
def cannot_go(name: str) -> str:
    return _("%(name)s cannot go") % {"name": name}


@phrase("incident.not_there")
def not_there(name: str) -> str:
    return _("%(name)s is not with them after all") % {"name": name}


@phrase("incident.left_unclosed")
def left_unclosed(minutes: int) -> str:
    return _("Nobody has closed this in %(minutes)d minutes. Is someone still with them?") % {"minutes": minutes}


@phrase("incident.asked_to_go")
def asked_to_go(name: str, other: str) -> str:
    return _("%(name)s asked %(other)s to go") % {"name": name, "other": other}


@phrase("incident.confirmed_arrival")
def confirmed_arrival(name: str, other: str) -> str:
    return _("%(name)s confirmed that %(other)s went to them") % {"name": name, "other": other}


@phrase("incident.saw_key_safe_code")
def saw_key_safe_code(name: str) -> str:
    return _("%(name)s was shown the key-safe code") % {"name": name}


@phrase("incident.checked_in")
def checked_in(name: str) -> str:
    return _("%(name)s checked in on them") % {"name": name}


@phrase("incident.asked_for_help")
def asked_for_help(name: Words) -> str:
    return _("%(name)s asked for help") % {"name": name}


@phrase("incident.more_help_arrived")
def more_help_arrived() -> str:
    return _("More help arrived")


@phrase("incident.got_up")
def got_up() -> str:
    return _("The camera saw them get up")


@phrase("incident.ringing_again")
def ringing_again(detail: Words) -> str:
    return _("Ringing again: %(detail)s") % {"detail": detail}


@phrase("incident.has_not_arrived")
def has_not_arrived(name: Words) -> str:
    return _("Ringing again: %(name)s acknowledged, but has not arrived") % {"name": name}


@phrase("incident.is_not_mended")
def is_not_mended(name: Words) -> str:
    return _("Ringing again: %(name)s acknowledged, but the problem is still there") % {"name": name}


@phrase("incident.withdrew_reading")
def withdrew_reading(name: Words, detail: Words) -> str:
    return _("%(name)s withdrew the reading: %(detail)s") % {"name": name, "detail": detail}


@phrase("incident.withdrew_one_reading")
def withdrew_one_reading(name: Words, detail: Words) -> str:
    return _("%(name)s withdrew one of these readings: %(detail)s") % {"name": name, "detail": detail}


@phrase("incident.closed")
def closed(name: Words, outcome: str) -> str:
    return _("%(name)s closed it: %(outcome)s") % {"name": name, "outcome": outcome_in_sentence(outcome)}


@phrase("incident.nobody_on_duty")
def nobody_on_duty() -> str:
    return _("Falls still ring on every open board, and go to the administrators.")


@phrase("incident.went_on_duty")
def went_on_duty() -> str:
    return _("Someone went on duty")


@phrase("incident.new_drill_began")
def new_drill_began() -> str:
    return _("A new drill began")


@phrase("incident.drill_unanswered")
def drill_unanswered() -> str:
    return _("Nobody answered the drill")


# Corrections, and what happens afterwards.


@phrase("incident.changed_outcome")
def changed_outcome(name: Words, outcome: str) -> str:
    return _("%(name)s changed the outcome to: %(outcome)s") % {"name": name, "outcome": outcome_in_sentence(outcome)}


@phrase("incident.named_the_person")
def named_the_person(name: Words) -> str:
    return _("%(name)s named the person") % {"name": name}


@phrase("incident.not_a_resident")
def not_a_resident(name: Words) -> str:
    return _("%(name)s said it was not a resident") % {"name": name}


@phrase("incident.put_on_hold")
def put_on_hold(name: Words) -> str:
    return _("%(name)s put it on hold") % {"name": name}


@phrase("incident.lifted_hold")
def lifted_hold(name: Words) -> str:
    return _("%(name)s lifted the hold") % {"name": name}


@phrase("incident.entered_fall")
def entered_fall(name: Words) -> str:
    return _("%(name)s entered this fall") % {"name": name}


@phrase("incident.corrected_fall")
def corrected_fall(name: Words, changes: list[Phrase]) -> str:
    return followed_by(_("%(name)s corrected this fall.") % {"name": name}, changes)


@phrase("incident.pictures_expired")
def pictures_expired() -> str:
    return _("Its picture and clip were deleted, as they had been kept long enough")


@phrase("incident.updated_family")
def updated_family(name: str) -> str:
    return _("%(name)s wrote an update for the family") % {"name": name}


# What was changed, and from what. An empty answer is one that was not given.


def followed_by(opening: str, changes: list[Phrase]) -> str:
    return " ".join([opening, *map(str, changes)])


def change_in_words(question: str, old: Words, new: Words) -> str:
    if old and new:
        text = _("%(question)s: “%(old)s” became “%(new)s”.")
    else:
        text = _("%(question)s: “%(new)s” was added.") if new else _("%(question)s: “%(old)s” was removed.")
    return text % {"question": question, "old": old, "new": new}


def fact_labels() -> dict[str, str]:
    """The incident's fields that can be corrected."""
    return {"down_at": _("When"), "room": _("Where"), "up_at": _("When they were up again")}


@phrase("incident.fact_changed")
def _fact_changed(field: str, old: Words, new: Words) -> str:
    return change_in_words(fact_labels()[field], old, new)


def facts_changed(before: Mapping[str, Words], after: Mapping[str, Words]) -> list[Phrase]:
    return [_fact_changed(name, old, after[name]) for name, old in before.items() if old != after[name]]


@phrase("record.moment")
def _local_moment(local: str) -> str:
    return date_format(datetime.fromisoformat(local), _("j M Y, H:i"))


def moment(at: datetime | None) -> Words:
    """The minute that the home's clocks showed, so that it reads the same wherever it is worded."""
    return _local_moment(f"{timezone.localtime(at):%Y-%m-%dT%H:%M}") if at else ""


# Whom a message was for, why it did not get through, and what it had to go without.


@phrase("channel.account_mail")
def _account_mail(name: str) -> str:
    return _("%(name)s (e-mail)") % {"name": name}


@phrase("channel.way")
def _way(name: str, way: str) -> str:
    return f"{name} ({Way(way).label})"


def recipient(contact: Contact) -> Words:
    """The labels of an account's e-mail address and of a way to be woken are ours to word. People choose the others."""
    if contact.user and contact.way and contact.label == contact.way:
        return _way(contact.user.name, str(contact.way))
    return _account_mail(contact.user.name) if contact.user and contact.label == ACCOUNT_LABEL else str(contact)


@phrase("channel.took_too_long")
def took_too_long() -> str:
    return _("The service did not finish answering in time.")


@phrase("channel.unexpected_error")
def unexpected_error(error: str) -> str:
    return _("Unexpected %(error)s.") % {"error": error}


@phrase("channel.picture_refused")
def picture_refused() -> str:
    return _("The picture was refused, so the message went without it.")


@phrase("channel.invalid_address")
def invalid_address() -> str:
    return _("The address or its phone number is not valid. Remove this channel, and add it again.")


@phrase("channel.service_refused")
def service_refused(service: str) -> str:
    return _("%(service)s did not take the message. Check the address and the connection.") % {"service": service}


@phrase("channel.push_lapsed")
def push_lapsed() -> str:
    return _("Push has lapsed on this device.")


@phrase("channel.push_refused")
def push_refused(status: int | None) -> str:
    return _("The push service answered %(status)s.") % {"status": status}


@phrase("channel.push_timed_out")
def push_timed_out() -> str:
    return _("The push service did not answer in time.")


@phrase("channel.push_untrusted")
def push_untrusted() -> str:
    return _("The push service has a certificate that is not trusted.")


@phrase("channel.push_unreachable")
def push_unreachable() -> str:
    return _("The push service cannot be reached.")


@phrase("channel.webhook_refused")
def webhook_refused(status: int) -> str:
    return _("The webhook answered %(status)s.") % {"status": status}


@phrase("channel.webhook_timed_out")
def webhook_timed_out() -> str:
    return _("The webhook did not answer in time.")


@phrase("channel.webhook_untrusted")
def webhook_untrusted() -> str:
    return _("The webhook has a certificate that is not trusted.")


@phrase("channel.webhook_unreachable")
def webhook_unreachable() -> str:
    return _("The webhook cannot be reached.")


@phrase("pictures.missing")
def pictures_missing(computer: str) -> str:
    return _(
        "The computer “%(computer)s” cannot find the pictures of recent alerts, so it can neither show "
        "nor delete them. Give every node the same FALLWATCH_MEDIA folder or FALLWATCH_S3_BUCKET."
    ) % {"computer": computer}


# Policies, which the audit log keeps as they were when they were saved.


@phrase("policy.whole_home")
def whole_home() -> str:
    return _("the whole home")


@phrase("policy.audience")
def audience(code: str) -> str:
    return str(Audience(code).label)


def _minutes(count: int) -> str:
    return ngettext("%(count)d minute", "%(count)d minutes", count) % {"count": count}


@phrase("policy.both")
def both(some: Words, others: Words) -> str:
    return _("%(some)s and %(others)s") % {"some": some, "others": others}


@phrase("policy.then_also")
def then_also(earlier: Words, wait_min: int, whom: Words) -> str:
    words = {"earlier": earlier, "wait": _minutes(wait_min), "whom": whom}
    return _("%(earlier)s; after %(wait)s, also %(whom)s") % words


@phrase("policy.last_resort")
def last_resort() -> str:
    return _("all staff and the shared channels")


@phrase("policy.plan")
def plan(
    *, day: Words, night: Words, day_min: int, night_min: int, repeat_min: int, mail_min: int, attend_min: int
) -> str:
    values = {
        "day": day,
        "night": night,
        "day_wait": _minutes(day_min),
        "night_wait": _minutes(night_min),
        "repeat": _minutes(repeat_min),
        "mail_repeat": _minutes(mail_min),
        "attend": _minutes(attend_min),
    }
    sentences = [
        _("Tell %(day)s.") if day == night else _("By day, tell %(day)s. At night, tell %(night)s."),
        _(
            "If nobody has acknowledged after %(day_wait)s, call them, all staff and the shared channels "
            "every %(repeat)s."
        )
        if day_min == night_min
        else _(
            "If nobody has acknowledged after %(day_wait)s by day or %(night_wait)s at night, call them, "
            "all staff and the shared channels every %(repeat)s."
        ),
        _("While nobody answers, an e-mail is repeated at most every %(mail_repeat)s."),
        _("If nobody arrives within %(attend)s of acknowledging, call again, by e-mail too."),
    ]
    return " ".join(sentence % values for sentence in sentences)


@phrase("policy.plan_of")
def plan_of(place: Words, plan: Phrase) -> str:
    return _("%(place)s: %(plan)s") % {"place": place, "plan": plan}


@phrase("incident.pressed")
def pressed(source: str) -> str:
    return {
        "pendant": _("Their pendant was pressed."),
        "call_button": _("The call button was pressed."),
        "bed_mat": _("The bed mat says that they have left the bed."),
    }[source]
