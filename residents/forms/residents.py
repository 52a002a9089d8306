"""Forms for residents."""

from datetime import date, timedelta
from typing import Any

from dateutil.relativedelta import relativedelta
from django import forms
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext_lazy as _

from residents import circle, consent, unwatched
from residents.forms.base import DateInput, DateTimeInput, LanguageSelect, Sectioned, yes_or_no
from residents.forms.places import TUNING
from residents.forms.unwatched import AsksBeforeUnwatching
from residents.models import Absence, Resident, Room, Site
from residents.models.resident import CONSENT, CONSENT_REVIEWED_EVERY

_DETAILS = ["name", "room", "admitted_on", "discharged_on", "anticoagulants", "care_notes"]
_VOICE = ["voice_on", "voice_language", "voice_question", "voice_reassurance", "may_pause"]
_DETECTION = [*TUNING, "sits_on_floor", "floor_check_min"]
_USUAL_NOTICE = timedelta(days=60)
"""An admission or a discharge is seldom entered further than this from its day."""


class ResidentForm(AsksBeforeUnwatching, Sectioned, forms.ModelForm[Resident]):
    room = forms.ModelChoiceField(
        Room.objects.habitable(), label=_("Room"), required=False, empty_label=_("No room yet")
    )
    moved_at = forms.DateTimeField(
        label=_("If you have changed the room: when they moved"),
        help_text=_("Leave empty if it was just now."),
        required=False,
        widget=DateTimeInput(),
    )
    consent_monitoring = yes_or_no(_("May cameras watch for falls?"))
    consent_stills = yes_or_no(_("May a picture be kept with each alert?"))
    sections = {
        "": ["unwatched", *_DETAILS[:2], "moved_at", *_DETAILS[2:]],
        _("Consent"): CONSENT,
        _("The device in their room"): _VOICE,
        _("Detection for this resident"): _DETECTION,
    }
    folded = (_("The device in their room"), _("Detection for this resident"))

    class Meta:
        model = Resident
        fields = [*_DETAILS, *CONSENT, *_VOICE, *_DETECTION]
        widgets = {
            "admitted_on": DateInput(),
            "discharged_on": DateInput(),
            "care_notes": forms.Textarea({"rows": 3}),
            "voice_language": LanguageSelect,
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not self.instance.room_id:
            del self.fields["moved_at"]
        for name, label in consent.IN_A_FAMILY.items() if Site.get().is_family_home else ():
            self.fields[name].label = label
        self.fields["consent_family_activity"].help_text = _("This also needs the timeline, and telling relatives.")
        if not self.instance.consent_recorded_at:
            self.initial.update(consent_monitoring=None, consent_stills=None)

    def clean_floor_check_min(self) -> int:
        return int(self.cleaned_data["floor_check_min"] or self.instance.floor_check_min)

    def clean(self) -> None:
        self.instance.consent_recorded_at = self.instance.consent_recorded_at or timezone.now()
        self.instance.moved_at = self.cleaned_data.get("moved_at")
        if self.instance.moved_at and "room" not in self.changed_data:
            self.add_error("moved_at", _("The room has not changed. To correct a move, open it on their page."))

    def proposed(self) -> Resident:
        return self.instance

    def doubts(self) -> dict[str, str]:
        """A slip in the year would take someone who lives here off the lists, and end their family's updates."""
        today, found = timezone.localdate(), {}
        admitted, discharged = self.instance.admitted_on, self.instance.discharged_on
        if "admitted_on" in self.changed_data and admitted > today + _USUAL_NOTICE:
            text = _("%(day)s is a long way ahead. Until then they count as not living here.")
            found[f"admitted {admitted}"] = text % {"day": date_format(admitted)}
        if "room" in self.changed_data and (left := Room.objects.filter(part_of=self.initial.get("room") or 0)):
            text = _(
                "These rooms will no longer be theirs, so a fall there will not name them: %(rooms)s. If only their "
                "bed has moved, keep their room as it is, and add the new one to it on that room’s page."
            )
            found[f"leaves {self.initial['room']}"] = text % {"rooms": ", ".join(map(str, left))}
        is_new_discharge = "discharged_on" in self.changed_data and not self.instance._state.adding
        if is_new_discharge and discharged and discharged < today - _USUAL_NOTICE:
            text = _("%(day)s is a long time ago. From then on they count as not living here.")
            found[f"discharged {discharged}"] = text % {"day": date_format(discharged)}
        return found

    def save(self, commit: bool = True) -> Resident:
        is_new, resident = self.instance._state.adding, super().save(commit)
        if is_new:
            circle.introduce(resident)
        unwatched.record(self.losses, resident.changed_by)
        return resident


class ConsentReviewForm(forms.Form):
    next_on = forms.DateField(
        label=_("Review it again on"), widget=DateInput(), initial=lambda: timezone.localdate() + CONSENT_REVIEWED_EVERY
    )

    def clean_next_on(self) -> date:
        day: date = self.cleaned_data["next_on"]
        if not timezone.localdate() < day <= timezone.localdate() + relativedelta(years=2):
            raise forms.ValidationError(_("Choose a day after today, and within two years."))
        return day


class AbsenceForm(forms.ModelForm[Absence]):
    class Meta:
        model = Absence
        fields = ["left_on", "back_on", "reason"]
        widgets = {"left_on": DateInput(), "back_on": DateInput()}
