from datetime import datetime, timedelta
from typing import Any

from django import forms
from django.utils import timezone

from alerts.models import FallRecord, Incident
from alerts.models.incident import FALL_OUTCOMES, Outcome
from alerts.models.record import Answer
from residents.forms.base import DateTimeInput, Sectioned
from residents.models import Resident, Room, User

_QUESTIONS = ["pain", "wounds", "head_strike", "lost_consciousness", "new_confusion"]
_STORY = ["witnessed", "activity", "conditions"]
_AFTER = ["ambulance", "vital_signs", "lifted", "told", "follow_up"]


class PastMomentField(forms.DateTimeField):
    widget = DateTimeInput()

    def to_python(self, value: Any) -> datetime | None:
        """In the hour that the clocks repeat, the first time round is taken. Django would refuse it."""
        try:
            naive = datetime.fromisoformat(str(value))
        except ValueError:
            return super().to_python(value)
        return naive if naive.tzinfo else naive.replace(tzinfo=timezone.get_current_timezone())

    def validate(self, value: datetime | None) -> None:
        super().validate(value)
        if value and (value.year < 2000 or value > timezone.now() + timedelta(minutes=1)):
            raise forms.ValidationError("That time is in the future." if value.year >= 2000 else "Check the year.")


def _to_the_minute(moment: datetime) -> datetime:
    return moment.replace(second=0, microsecond=0)


class RecordForm(Sectioned, forms.ModelForm[FallRecord]):
    up_at = PastMomentField(label="When they were up again", required=False)
    sections = {
        "": ["injury", "up_at"],
        "Before moving them": _QUESTIONS,
        "What happened": _STORY,
        "Afterwards": _AFTER,
    }

    class Meta:
        model = FallRecord
        fields = ["injury", *_QUESTIONS, *_STORY, *_AFTER]
        widgets = {"injury": forms.RadioSelect, "follow_up": forms.Textarea({"rows": 3})}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        up_at = self.instance.incident.up_at
        self.initial["up_at"] = up_at and _to_the_minute(up_at)
        for name in (*_QUESTIONS, "witnessed", "ambulance"):
            self.fields[name].widget = forms.RadioSelect(choices=Answer.choices)

    def clean_up_at(self) -> datetime | None:
        up_at: datetime | None = self.cleaned_data["up_at"]
        down_at = self.instance.incident.down_at
        if up_at and up_at < _to_the_minute(down_at):
            up_at = up_at.replace(fold=1)  # The second time round, if the clocks went back.
        if up_at and up_at < _to_the_minute(down_at):
            raise forms.ValidationError("That is before they went down.")
        return up_at and max(up_at, down_at)

    def save(self, commit: bool = True) -> FallRecord:
        if "up_at" in self.changed_data and self.cleaned_data["up_at"]:
            Incident.objects.filter(pk=self.instance.incident_id).update(up_at=self.cleaned_data["up_at"])
        return super().save(commit)


class EnteredFallForm(forms.Form):
    resident = forms.ModelChoiceField(Resident.objects.none(), label="Who fell")
    room = forms.ModelChoiceField(Room.objects.none(), label="Where", required=False, empty_label="Their own room")
    down_at = PastMomentField(label="When they fell, or were found", initial=timezone.now)
    outcome = forms.ChoiceField(
        choices=[(o.value, o.label) for o in FALL_OUTCOMES],
        initial=Outcome.FALL,
        widget=forms.RadioSelect,
        label="Kind",
    )

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["resident"].queryset = Resident.objects.visible_to(user)  # type: ignore[attr-defined]
        self.fields["room"].queryset = Room.objects.visible_to(user)  # type: ignore[attr-defined]

    def clean(self) -> None:
        data = self.cleaned_data
        if "resident" in data and "room" in data:
            data["room"] = data["room"] or data["resident"].room
            if data["room"] is None:
                self.add_error("room", "This resident has no room. Say where it happened.")


class NameForm(forms.Form):
    resident = forms.ModelChoiceField(
        Resident.objects.none(),
        label="Who was it?",
        required=False,
        empty_label="Nobody named, or not a resident",
        help_text="Their relatives are told as soon as you name them.",
    )
    visitor = forms.CharField(label="Or the full name of a resident from another wing", max_length=80, required=False)

    def __init__(self, user: User, incident: Incident, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["resident"] = incident.resident_id
        known = Resident.objects.visible_to(user) | Resident.objects.filter(pk__in=incident.occupants.all())
        self.fields["resident"].queryset = known.current(timezone.localdate(incident.down_at))  # type: ignore[attr-defined]
        if user.is_admin or not (incident.room and incident.room.wing and incident.room.kind == Room.Kind.COMMON):
            del self.fields["visitor"]

    def clean(self) -> None:
        if name := self.cleaned_data.get("visitor"):
            found = list(Resident.objects.current(timezone.localdate()).filter(name__iexact=name))
            if len(found) != 1:
                raise forms.ValidationError({"visitor": "That is not one resident’s name. Ask an administrator."})
            self.cleaned_data["resident"] = found[0]
