import re
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import quote

from django import forms
from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from alerts.pictures import media
from cameras.ingest import address
from cameras.models import Camera
from residents.forms.base import SecretField, Sectioned
from vision.errors import VideoError
from vision.media.video import VideoFile


class VideoField(forms.FileField):
    widget = forms.FileInput({"accept": "video/*,.mkv,.avi,.ts", "data-max-bytes": settings.MAX_VIDEO_BYTES})

    def __init__(self, **kwargs: Any) -> None:
        limit = format_lazy(_("Up to {megabytes} MB."), megabytes=settings.MAX_VIDEO_BYTES // 1_000_000)
        super().__init__(label=_("Video"), help_text=limit, error_messages={"empty": _("The file is empty.")}, **kwargs)

    def to_python(self, data: Any) -> Any:
        upload = super().to_python(data)
        if not isinstance(upload, UploadedFile):
            return upload
        if not media.disk_has_room():
            raise forms.ValidationError(_("The server’s disk is nearly full."))
        with tempfile.TemporaryDirectory() as folder, Path(folder, "upload").open("wb") as copy:
            copy.writelines(upload.chunks())
            copy.flush()
            try:
                VideoFile(Path(copy.name)).check()
            except VideoError as error:
                raise forms.ValidationError(str(error)) from error
        return upload


class CameraForm(forms.ModelForm[Camera]):
    also_saves: tuple[str, ...] = ("has_moved",)

    class Meta:
        model = Camera
        fields = ["room", "name", "trial"]

    def save(self, commit: bool = True) -> Camera:
        if "room" in self.changed_data:
            self.instance.has_moved = self.instance.zones.exists()
        if self.instance._state.adding:
            return super().save(commit)
        # The other columns belong to the running camera, which rewrites them every few seconds.
        self.instance.save(update_fields=[*self._meta.fields, *self.also_saves])  # type: ignore[misc]
        return self.instance


class FileCameraForm(CameraForm):
    video = VideoField()

    class Meta(CameraForm.Meta):
        fields = [*CameraForm.Meta.fields, "video"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not self.instance._state.adding:
            del self.fields["video"]

    def clean_video(self) -> Any:
        self.cleaned_data["video"].name = str(self.instance.pk)
        return self.cleaned_data["video"]


def check_login(user: str, password: str) -> None:
    """FFmpeg would silently cut a longer one short."""
    if len(quote(user, safe="") + quote(password, safe="")) > 126:
        raise forms.ValidationError(_("The user and password are too long together. Set a shorter password."))


class IpCameraForm(Sectioned, CameraForm):
    host = forms.CharField(
        label=_("Address"),
        max_length=1000,
        help_text=_("Such as 192.168.1.40. You can also paste a whole rtsp:// address."),
        widget=forms.TextInput({"autocapitalize": "none", "spellcheck": "false", "autocomplete": "off"}),
    )
    new_password = SecretField(_("Password"), _("Type it as it is. Once one is stored, leave this empty to keep it."))
    make = forms.ChoiceField(
        label=pgettext_lazy("of a camera", "Make"),
        choices=[("", _("Other: I will give the path")), *((path, make) for make, path in address.PRESETS.items())],
        required=False,
    )
    path = forms.CharField(
        label=_("Path"), required=False, max_length=500, help_text=_("Used when no make is chosen. Such as /stream1.")
    )
    sections = {
        "": ["room", "name", "trial"],
        _("Connection"): ["host", "username", "new_password", "make", "path", "protocol", "port"],
    }
    also_saves: tuple[str, ...] = ("has_moved", "password")

    class Meta(CameraForm.Meta):
        fields = [*CameraForm.Meta.fields, "host", "username", "path", "protocol", "port"]
        help_texts = {"port": _("Leave empty for the usual one.")}

    def __init__(self, data: Any = None, files: Any = None, *, carried_password: str = "", **kwargs: Any) -> None:
        """`carried_password` is the one typed before "Test", which the page never gets back."""
        self._is_bad_address = False
        super().__init__(data and self._split_address(data), files, **kwargs)
        self._carried_password = carried_password

    def _split_address(self, data: Any) -> Any:
        """Moves the parts of a pasted URL into their own fields, so that the page never echoes its password."""
        data = data.copy()
        if "://" in data.get("path", ""):
            data["host"], data["path"] = data["path"], ""
        typed = data.get("host", "")[:1000]
        parts = address.split(typed)
        data["path"], in_path = address.lift_password(data.get("make") or data.get("path", "")[:1000])
        data["new_password"] = data.get("new_password") or in_path
        if parts and parts.protocol in ("", *Camera.Protocol.values):
            found = {"protocol": parts.protocol, "port": parts.port, "path": parts.path, "username": parts.user}
            for name, value in (found | {"host": parts.host, "new_password": parts.password}).items():
                data[name] = value or data.get(name, "")
            data["make"] = "" if parts.path else data.get("make", "")
            if data["protocol"] == Camera.Protocol.RTSP:
                data["port"] = data["port"] or address.PRESET_PORTS.get(data["make"], "")
        elif typed:
            self._is_bad_address = True
            data["host"] = re.sub(r"(?i).*@|[?&_]pass.*|[?&_]pwd.*", "", typed) or "?"
        return data

    def clean_host(self) -> str:
        if self._is_bad_address:
            raise forms.ValidationError(
                _("Give a host name, an IP address, or an rtsp://, rtsps:// or http:// address.")
            )
        return str(self.cleaned_data["host"])

    def clean(self) -> None:
        data, camera = self.cleaned_data, self.instance
        password = data.get("new_password") or self._carried_password
        is_elsewhere = data.get("host", camera.host) != camera.host
        if camera.password and is_elsewhere and not password:
            self.add_error("new_password", _("Type the password again, since it will go to another address."))
        needs_password = data.get("username") or address.PASSWORD_MARK in data.get("path", "")
        camera.password = (password or camera.password) if needs_password else ""
        if is_elsewhere:
            # It may be another camera, hung another way.
            camera.chosen_turns, self.also_saves = None, (*self.also_saves, "chosen_turns")
        try:
            check_login(data.get("username", ""), camera.password)
        except forms.ValidationError as error:
            self.add_error("new_password", error)


FORMS: dict[str, type[CameraForm]] = {
    Camera.Kind.BROWSER: CameraForm,
    Camera.Kind.FILE: FileCameraForm,
    Camera.Kind.IP: IpCameraForm,
}


class TryForm(forms.Form):
    video = VideoField()
