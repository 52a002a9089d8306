"""Forms for the home and its rooms."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import available_timezones

from django import forms
from django.core.validators import URLValidator
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from residents import dwellings
from residents.forms.base import LanguageSelect, SecretField, Sectioned, TimeInput
from residents.models import Room, Site, User, Wing
from residents.models.room import room_key

_BASICS = ["name", "address", "is_family_home", "language", "time_zone", "day_starts", "night_starts"]
_RETENTION = ["keep_media_days", "keep_timeline_days", "keep_notes_days"]
TUNING = ["sensitivity", "fall_hold_s", "found_hold_s"]
_PRIVACY = ["allow_stills", "allow_clips", "allow_live_view", "allow_audio", "view_mode"]


def time_zone_field() -> forms.ChoiceField:
    return forms.ChoiceField(
        label=gettext_lazy("Time zone"),
        widget=forms.Select({"translate": "no"}),
        choices=lambda: [(z, z.replace("_", " ")) for z in sorted(available_timezones())],
    )


def web_address(url: str) -> None:
    """URLValidator refuses one-word hosts, which are common inside a building."""
    try:
        parts = urlsplit(url)
        host, _port = parts.hostname or "", parts.port
    except ValueError:
        host = ""
    dotted = url.replace(host, f"{host}.lan", 1) if host.replace("-", "").isalnum() else url
    URLValidator(["http", "https"], message=_("Enter an address that starts with https:// or http://."))(dotted)


class SiteForm(Sectioned, forms.ModelForm[Site]):
    time_zone = time_zone_field()
    sections = {
        "": _BASICS,
        gettext_lazy("How long things are kept"): _RETENTION,
        gettext_lazy("Detection"): [*TUNING, "camera_grace_s"],
    }

    class Meta:
        model = Site
        fields = [*_BASICS, *_RETENTION, *TUNING, "camera_grace_s"]
        widgets = {"day_starts": TimeInput(), "night_starts": TimeInput(), "language": LanguageSelect}

    def clean(self) -> None:
        if self.cleaned_data.get("day_starts", 0) == self.cleaned_data.get("night_starts", 1):
            self.add_error("night_starts", _("Day and night cannot start at the same time."))

    def save(self, commit: bool = True) -> Site:
        if not self.instance.is_family_home:
            User.objects.exclude(circle_place=None).update(circle_place=None)
        return super().save(commit)


class MailForm(forms.ModelForm[Site]):
    password = SecretField(gettext_lazy("Password"))
    field_order = ["smtp_host", "smtp_port", "smtp_security", "smtp_user", "password"]

    class Meta:
        model = Site
        fields = ["smtp_host", "smtp_port", "smtp_security", "smtp_user", "smtp_sender"]

    def clean(self) -> None:
        if self.cleaned_data.get("smtp_host") and self.cleaned_data.get("smtp_sender") == "":
            self.add_error("smtp_sender", _("Say which address the messages come from."))
        if self.cleaned_data.get("password") or not self.cleaned_data.get("smtp_user"):
            self.instance.smtp_password = self.cleaned_data.get("password", "")


class HeartbeatForm(forms.ModelForm[Site]):
    heartbeat_url = forms.CharField(
        label=gettext_lazy("Address to call every minute"), required=False, max_length=500, validators=[web_address]
    )

    class Meta:
        model = Site
        fields = ["heartbeat_url"]

    def clean(self) -> None:
        if self.has_changed():
            self.instance.heartbeat_ok_at = None


class WingForm(forms.ModelForm[Wing]):
    class Meta:
        model = Wing
        fields = ["name"]


class RemoveWingForm(forms.Form):
    def __init__(self, data: Any, wing: Wing) -> None:
        super().__init__(data)
        if wing.rooms.exists():
            self.fields["into"] = forms.ModelChoiceField(
                Wing.objects.exclude(pk=wing.pk),
                label=_("Move its rooms and staff to"),
                required=False,
                empty_label=_("No wing: all staff will see these rooms"),
            )


def room_called(name: str, rooms: Iterable[Room]) -> Room | None:
    """An alert must name one room only, and "10" reads as "Room 10"."""
    return next((room for room in rooms if room_key(room.name) == room_key(name)), None)


def _must_be_new(name: str, rooms: Iterable[Room]) -> None:
    if twin := room_called(name, rooms):
        raise forms.ValidationError(_("There is already a room called %(room)s.") % {"room": twin})


class RoomForm(Sectioned, forms.ModelForm[Room]):
    sections = {
        "": ["name", "wing", "kind"],
        gettext_lazy("Privacy rule"): _PRIVACY,
        gettext_lazy("Detection in this room"): TUNING,
    }
    folded = (gettext_lazy("Privacy rule"), gettext_lazy("Detection in this room"))

    class Meta:
        model = Room
        fields = ["name", "wing", "kind", *_PRIVACY, *TUNING]
        widgets = {"kind": forms.RadioSelect}
        help_texts = {
            "wing": gettext_lazy("Only this wing’s staff see the room. With no wing, all staff do."),
            "view_mode": gettext_lazy("Whoever lives here must consent too. The strictest choice applies."),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.part_of_id or not Wing.objects.exists():
            del self.fields["wing"]
        if self.instance.pk and (self.instance.part_of_id or self.instance.parts.exists()):
            del self.fields["kind"]

    def save(self, commit: bool = True) -> Room:
        room = super().save(commit)
        room.parts.update(wing=room.wing)
        return room

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if name != self.instance.name:
            _must_be_new(name, Room.objects.exclude(pk=self.instance.pk))
        return name

    def clean_kind(self) -> str:
        kind: str = self.cleaned_data["kind"]
        if kind == Room.Kind.COMMON and self.instance.pk and self.instance.residents.current(timezone.localdate()):
            raise forms.ValidationError(_("Someone lives here. Move them first."))
        return kind


class JoinForm(forms.Form):
    """Adds a room to a dwelling."""

    room = forms.ModelChoiceField(
        Room.objects.none(), label=gettext_lazy("A room that is already here"), required=False
    )
    name = forms.CharField(label=gettext_lazy("The name of a new room"), max_length=60, required=False)
    is_agreed = forms.BooleanField(
        label=gettext_lazy("Everyone who lives here agrees that their consent holds for this room too")
    )

    def __init__(self, data: Any, main: Room) -> None:
        super().__init__(data)
        free = dwellings.free_rooms(main, timezone.localdate())
        self.fields["room"].queryset = free  # type: ignore[attr-defined]
        if not (free or self["room"].data):
            del self.fields["room"]

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        _must_be_new(name, Room.objects.all())
        return name

    def clean(self) -> None:
        if not self.errors and bool(self.cleaned_data.get("room")) == bool(self.cleaned_data["name"]):
            self.add_error("name", _("Name a new room, or choose one that is already here, but not both."))
