from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from cameras.rules import obstacles
from cameras.rules.models import Rule
from cameras.rules.obstacles import Obstacle
from cameras.rules.presets import PRESETS
from cameras.rules.terms import Response, Trigger
from residents.forms.base import TimeInput
from residents.models import Resident

_LEAST_WAIT_MIN = {Trigger.NOT_BACK: 1, Trigger.NO_MOVEMENT: 10}
"""With less, these would act on every visit to the bathroom, and every rest in a chair."""
_RESPONSES = {
    Response.LOG: gettext_lazy("Log it, and tell nobody"),
    Response.NOTIFY: gettext_lazy("Notify: one quiet message, and a card on the board"),
    Response.RING: gettext_lazy("Ring until someone answers"),
}


class RuleForm(forms.ModelForm[Rule]):
    response = forms.TypedChoiceField(
        label=gettext_lazy("What to do"), choices=_RESPONSES, coerce=int, widget=forms.RadioSelect
    )
    obstacle: Obstacle | None = None
    """Why the rule, once it is valid, does not work yet."""

    class Meta:
        model = Rule
        fields = ["trigger", "response", "starts", "ends", "after_min", "counts_earlier"]
        widgets = {"trigger": forms.RadioSelect, "starts": TimeInput(), "ends": TimeInput()}

    def clean(self) -> None:
        data, resident = self.cleaned_data, self.instance.resident
        if data.get("starts", 0) == data.get("ends", 1):
            self.add_error("ends", _("The hours cannot start and end at the same time."))
        if not {"trigger", "response"} <= data.keys():
            return
        trigger = data["trigger"]
        if "after_min" in data and data["after_min"] < (least := _LEAST_WAIT_MIN.get(trigger, 0)):
            self.add_error("after_min", _("This rule needs a wait of at least %(minutes)d min.") % {"minutes": least})
        settings = obstacles.Settings([resident.room_id] if resident.room_id else [], timezone.localdate())
        self.obstacle = settings.obstacle(trigger, data["response"], resident.pk, resident.room_id)
        # The hours of a rule that has stopped working can still be changed.
        is_new = self.instance.pk is None or {"trigger", "response"} & set(self.changed_data)
        if self.obstacle and not self.obstacle.is_passing and is_new:
            self.add_error(None, _("This rule cannot work. %(why)s") % {"why": self.obstacle.label})

    def save(self, commit: bool = True) -> Rule:
        if self.has_changed():
            self.instance.preset = ""
        return super().save(commit)


class PresetForm(forms.Form):
    """The preset is the button that was pressed. A wing stands for everyone in it."""

    preset = forms.ChoiceField(choices=[(code, code) for code in PRESETS])
    residents = forms.ModelMultipleChoiceField(Resident.objects.none(), required=False)
    wings = forms.TypedMultipleChoiceField(coerce=int, required=False)
    ahead = forms.BooleanField(required=False)

    def __init__(self, residents: QuerySet[Resident], *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._residents = residents
        self.fields["residents"].queryset = residents  # type: ignore[attr-defined]
        self.fields["wings"].choices = lambda: [(pk, pk) for pk in {wing_of(each) for each in residents}]  # type: ignore[attr-defined]

    def clean(self) -> None:
        if self.errors:
            raise forms.ValidationError(_("Nothing was changed, since this page was out of date. Try again."))
        ticked, wings = set(self.cleaned_data["residents"]), self.cleaned_data["wings"]
        self.cleaned_data["residents"] = [each for each in self._residents if each in ticked or wing_of(each) in wings]
        if not self.cleaned_data["residents"]:
            raise forms.ValidationError(_("First tick a wing, or some residents."))


def wing_of(resident: Resident) -> int:
    """0 stands for those who are in no wing."""
    return (resident.room and resident.room.wing_id) or 0
