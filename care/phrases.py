"""The sentences that this app stores, on an incident's timeline and in its alerts."""

from typing import Any

from django.utils.text import capfirst
from django.utils.translation import gettext as _

from alerts.phrases import Words, change_in_words, fact_labels, followed_by
from care.bedside.signs import Signs
from care.bedside.wording import in_words
from care.models import FallRecord
from core.phrases import Phrase, phrase


@phrase("care.signs")
def signs(found: Signs) -> str:
    return " ".join(f"{words}." for words in in_words(found))


@phrase("care.found_red_flags")
def found_red_flags(name: str, found: Phrase) -> str:
    return followed_by(_("%(name)s found a red flag.") % {"name": name}, [found])


@phrase("record.begun")
def began_record(name: str, changes: list[Phrase]) -> str:
    return followed_by(_("%(name)s saved a draft of the post-fall record.") % {"name": name}, changes)


@phrase("record.written")
def wrote_record(name: str, changes: list[Phrase]) -> str:
    return followed_by(_("%(name)s wrote the post-fall record.") % {"name": name}, changes)


@phrase("record.changed")
def changed_record(name: str, author: str, when: Words, changes: list[Phrase]) -> str:
    opening = _("%(name)s changed the record that %(author)s saved on %(when)s.")
    return followed_by(opening % {"name": name, "author": author, "when": when}, changes)


@phrase("record.signed_off")
def signed_off(name: str) -> str:
    return _("%(name)s signed off the record") % {"name": name}


@phrase("observations.due")
def observations_due(when: Words) -> str:
    return _("They were due on %(when)s.") % {"when": when}


@phrase("observations.not_overdue")
def no_longer_overdue() -> str:
    return _("No observation is overdue any more")


@phrase("observations.moved")
def reminder_moved() -> str:
    return _("They have moved, so this now rings for their new room")


# Before 0.4.0 a record had no versions, and each changed answer was written on the timeline with these.


def _field(name: str) -> Any:
    return FallRecord._meta.get_field(name)


@phrase("record.answer_changed")
def _answer_changed(field: str, old: Words, new: Words) -> str:
    return change_in_words(fact_labels().get(field) or str(capfirst(_field(field).verbose_name)), old, new)


@phrase("record.choice")
def _choice(field: str, value: str) -> str:
    return str(dict(_field(field).flatchoices)[value])
