"""Forms for the cameras that a search has found."""

from collections.abc import Iterator, Sequence
from itertools import chain, count
from typing import Any

from django import forms
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop

from cameras.discovery.probe import Device
from cameras.discovery.searches import MAX_AT_ONCE, Search
from cameras.forms.cameras import check_login
from cameras.models import Camera
from core import change_notice, locks
from residents import audit
from residents.forms.base import SecretField
from residents.models import Room, User
from residents.models.room import room_key


def _label(device: Device) -> str:
    return " · ".join(dict.fromkeys(filter(None, [device.host, device.name, device.model])))


class LoginForm(forms.Form):
    hosts = forms.MultipleChoiceField(
        label=gettext_lazy("Tick your own cameras. The password goes only to these."),
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": gettext_lazy("Tick at least one camera.")},
    )
    username = forms.CharField(
        label=gettext_lazy("The cameras’ user"),
        max_length=100,
        required=False,
        widget=forms.TextInput({"autocapitalize": "none", "autocomplete": "off"}),
    )
    password = SecretField(gettext_lazy("The cameras’ password"), "")

    def __init__(self, data: Any, search: Search, devices: Sequence[Device]) -> None:
        """Those that were ticked before, and refused, stay ticked."""
        super().__init__(data, initial={"hosts": list(search.problems)})
        self.fields["hosts"].choices = [(each.host, _label(each)) for each in devices]  # type: ignore[attr-defined]

    def clean(self) -> None:
        if len(self.cleaned_data.get("hosts", ())) > MAX_AT_ONCE:
            self.add_error("hosts", _("Tick at most %(count)d at a time.") % {"count": MAX_AT_ONCE})
        check_login(self.cleaned_data.get("username", ""), self.cleaned_data.get("password", ""))


class RoomsForm(forms.Form):
    """One choice of room for each camera. A camera that is named after a room has it chosen already."""

    def __init__(self, data: Any, search: Search, devices: Sequence[Device]) -> None:
        super().__init__(data)
        self._search, self._devices, self._rooms = search, devices, Room.objects.in_bulk()
        choices = [("", _("Leave it out")), *((pk, room.title) for pk, room in self._rooms.items())]
        by_name = {room_key(room.name): pk for pk, room in self._rooms.items()}
        for device in devices:
            likely = by_name.get(room_key(device.name))
            self.fields[device.host] = forms.TypedChoiceField(
                label=_label(device), choices=choices, coerce=int, required=False, initial=likely
            )

    def cards(self) -> Iterator[tuple[Device, forms.BoundField]]:
        return ((device, self[device.host]) for device in self._devices)

    @transaction.atomic
    def save(self, by: User) -> int:
        """Counts the cameras that it added."""
        locks.hold("cameras imports")
        known, cameras = set(Camera.objects.values_list("host", flat=True)), []
        for host, room_id in self.cleaned_data.items():
            if room_id and host not in known:
                stream = self._search.streams[host]
                camera = Camera(room=self._rooms[room_id], kind=Camera.Kind.IP, name=_("Camera"), **stream.as_fields())
                cameras.append(camera)
        add_cameras(cameras, by)
        return len(cameras)


def add_cameras(cameras: Sequence[Camera], by: User) -> None:
    """A second camera in a room gets a number, so that a fault names one of them only."""
    taken = set(Camera.objects.values_list("room", "name"))
    for camera in cameras:
        names = chain([camera.name], (f"{camera.name[:55]} {number}" for number in count(2)))
        camera.name = next(name for name in names if (camera.room_id, name) not in taken)
        taken.add((camera.room_id, camera.name))
        camera.save()
        audit.record(by, gettext_noop("Added a camera"), detail=camera.as_phrase())
    change_notice.announce()
