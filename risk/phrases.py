"""The wording of what this app writes on alerts and in the audit log. `inference.phrases` words a score's reasons."""

from datetime import datetime

from django.utils.formats import date_format
from django.utils.translation import gettext as _

from core.phrases import Phrase, phrase
from risk.inference.phrases import reading


@phrase("risk.emergency")
def emergency(term: str, value: float, taken_at: str | None = None) -> str:
    """`taken_at` is the home's local time in ISO form, and is given only for a reading that came in late."""
    finding = reading(term, value)
    if taken_at is None:
        return _("%(finding)s.") % {"finding": finding}
    when = date_format(datetime.fromisoformat(taken_at), _("j M, H:i"))
    return _("%(finding)s. Taken %(when)s.") % {"finding": finding, "when": when}


@phrase("risk.sentences")
def sentences(each: list[Phrase | str]) -> str:
    return " ".join(map(str, filter(None, each)))


@phrase("risk.risen")
def risen(score: int | None, headline: Phrase | str) -> str:
    return _("Their score has risen to %(score)s. %(headline)s.") % {"score": score, "headline": headline}


@phrase("risk.retrained")
def retrained(adopted: bool) -> str:
    return _("in use") if adopted else _("not better")
