"""Red flags, and what to do about them, keep their English beside them until someone has approved the translation."""

import hashlib
from collections.abc import Mapping

from django.utils import translation
from django.utils.translation import gettext_lazy as _

from care.bedside import signs
from care.bedside.signs import Signs
from care.models import WordingApproval
from core.translation import ENGLISH

ADVICE = {
    "call_at_once": _("Call an ambulance at once"),
    "stay_on_speaker": _("Stay with them, and put the phone on speaker. Do what the call handler says, CPR included."),
    "do_not_move": _("Do not move them. Call an ambulance."),
    "keep_warm": _("Stay with them and keep them warm. If they are already up, keep them still where they are."),
    "go_now": _(
        "Unless a clinician has already seen them about it, go to them now, keep them still, and call an ambulance."
    ),
    "is_worse": _("%(name)s is worse. Call an ambulance."),
    "stay_observing": _("Stay with them, and do not move them. Their observations start again from now."),
    "prompt": _("Red flag. Do not move them. Call an ambulance."),
    "prompt_if_worse": _("If this is new or worse, call an ambulance."),
    "prompt_grave": _("Call at once. Do what the call handler says, CPR included."),
    "no_cpr": _("%(name)s has a decision not to attempt CPR."),
    "be_sure": _("Be sure that it is them, and tell the call handler."),
    "cpr": _("The decision for %(name)s is to attempt CPR."),
}


def _in(language: str, words: object) -> str:
    with translation.override(language):
        return str(words)


def pairs(language: str) -> list[tuple[str, str]]:
    """All that an approval covers: each English sentence, and its translation."""
    return [(_in(ENGLISH, words), _in(language, words)) for words in (*signs.LABELS.values(), *ADVICE.values())]


def digest(language: str) -> str:
    """An approval lapses when an upgrade or a correction changes any of these words."""
    return hashlib.sha256(repr(pairs(language)).encode()).hexdigest()


def approval(language: str) -> WordingApproval | None:
    return WordingApproval.objects.filter(language=language, digest=digest(language)).first()


def _needs_english() -> bool:
    language = translation.get_language()
    return language not in (None, ENGLISH) and approval(language) is None


def advice(name: str, values: Mapping[str, object]) -> tuple[str, str]:
    """In the reader's language, and in English if that is still needed."""
    return str(ADVICE[name]) % values, _in(ENGLISH, ADVICE[name]) % values if _needs_english() else ""


def in_words(found: Signs) -> list[str]:
    """The gravest first."""
    labels = [label for code, label in signs.LABELS.items() if code in found]
    with_english = bool(labels) and _needs_english()
    return [f"{label} ({_in(ENGLISH, label)})" if with_english else str(label) for label in labels]
