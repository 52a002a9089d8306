"""What each resident has agreed to, and when that is next to be gone over with them."""

import uuid
from collections.abc import Iterable
from datetime import date, datetime
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Max
from django.utils.translation import gettext_lazy as _

from residents.models import Resident, Site, User
from residents.models.resident import PERMISSIONS, ResidentQuerySet
from residents.models.room import ViewMode

IN_BRIEF = {
    "consent_monitoring": _("cameras"),
    "consent_timeline": _("a timeline"),
    "consent_stills": _("pictures"),
    "consent_clips": _("clips"),
    "consent_live_view": _("looking in during an alert"),
    "consent_live_anytime": _("looking in at other times"),
    "consent_audio": _("listening"),
    "consent_family": _("telling relatives"),
    "consent_family_pictures": _("pictures for relatives"),
    "consent_family_activity": _("daily activity for relatives"),
    "consent_learning": _("improving the detector"),
    "consent_sharing": _("sharing with other systems"),
}


IN_A_FAMILY = {
    "consent_monitoring": _("Cameras may watch for falls, and call the circle"),
    "consent_timeline": _("A timeline of their day may be kept: when they were in bed, up or out"),
    "consent_live_view": _("Administrators may look in live during an alert"),
    "consent_live_anytime": _("Administrators may also look in live at other times"),
    "consent_family_pictures": _("The circle, neighbours too, may see those pictures and look in during an alert"),
}
"""The consents that are worded otherwise in a home with no staff."""


class Entry(NamedTuple):
    resident: Resident
    checked_at: datetime | None
    """When it was last recorded or reviewed."""
    is_due: bool
    """Someone who has never been asked is due too."""

    @property
    def agreed(self) -> list[str]:
        return [str(IN_BRIEF[name]) for name in PERMISSIONS if getattr(self.resident, name)]

    @property
    def shown_as(self) -> str:
        return ViewMode(self.resident.view_mode).sentence

    @property
    def facts(self) -> dict[str, Any]:
        """For the CSV file and the API."""
        resident = self.resident
        who = {"resident_id": resident.pk, "name": resident.name, "room": resident.room.name if resident.room else ""}
        return who | resident.consent | {"checked_at": self.checked_at, "review_on": resident.consent_due_on}


def register(residents: ResidentQuerySet, today: date) -> list[Entry]:
    """Of those who have not left, with the soonest review first."""
    rows: Iterable[Any] = residents.current(today).select_related("room").annotate(last_at=Max("consent_records__at"))
    entries = [Entry(r, r.last_at or r.consent_recorded_at, r.is_consent_due(today)) for r in rows]
    return sorted(entries, key=lambda entry: (entry.resident.consent_due_on or date.min, entry.resident.name))


def questions(site: Site) -> dict[str, object]:
    """Each permission in full, as this home words it."""
    worded = {field.name: field.verbose_name for field in Resident._meta.fields if field.name in PERMISSIONS}
    return {**worded, **(IN_A_FAMILY if site.is_family_home else {})}


def card(resident: Resident) -> dict[str, Any]:
    """What resident/consent.html shows."""
    return {
        "consents": [(words, getattr(resident, name)) for name, words in questions(Site.get()).items()],
        "view_mode": ViewMode(resident.view_mode).sentence,
        "consent_records": list(resident.consent_records.select_related("by")),
    }


@transaction.atomic
def record_review(resident_id: uuid.UUID, next_on: date, by: User, now: datetime) -> None:
    resident = Resident.objects.select_for_update().get(pk=resident_id)
    Resident.objects.filter(pk=resident_id).update(consent_review_on=next_on)
    resident.consent_records.create(at=now, by=by, before=resident.consent, after=resident.consent, is_review=True)
