"""IP cameras from a list. Each row passes through the form for one camera."""

from collections.abc import Sequence

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext, pgettext_lazy

from cameras.forms.cameras import IpCameraForm
from cameras.forms.discovery import add_cameras
from cameras.ingest.address import PRESETS, Address
from cameras.models import Camera
from residents.imports.plans import ListKind, Plan
from residents.models import Room, User
from residents.models.room import room_key
from sheets import vocabulary
from sheets.cells import place_name, tidy
from sheets.columns import Row, key

_LABELS = {
    "room": gettext_lazy("Room"),
    "name": gettext_lazy("Name"),
    "address": gettext_lazy("Address"),
    "user": gettext_lazy("User name"),
    "password": gettext_lazy("Password"),
    "make": pgettext_lazy("of a camera", "Make"),
    "path": gettext_lazy("Path"),
    "port": gettext_lazy("Port"),
}
_PATHS = {key(word): path for makes, path in PRESETS.items() for word in (*makes.split(","), *makes.split())}


def _camera(row: Row, rooms: dict[str, Room]) -> Camera:
    name, make, path = place_name(row["room"]), tidy(row["make"]), tidy(row["path"])
    if (room := rooms.get(room_key(name))) is None:
        raise ValidationError(_("there is no room called “%(name)s”. Add it first.") % {"name": name[:60]})
    data = {
        "room": room.pk,
        "name": place_name(row["name"]) or _("Camera"),
        "host": row["address"],
        "username": tidy(row["user"]),
        "new_password": row["password"],
        "make": "" if path else _PATHS.get(key(make), ""),
        "path": path,
        "protocol": Camera.Protocol.RTSP,
        "port": place_name(row["port"]),
    }
    form = IpCameraForm(data, instance=Camera(kind=Camera.Kind.IP))
    if not form.is_valid():
        raise ValidationError([f"{form[each].label}: {errors[0]}" for each, errors in form.errors.items()])
    if make and not form.instance.path:
        raise ValidationError(_("Fallwatch does not know the make “%(name)s”. Give the path.") % {"name": make[:60]})
    return form.instance


def _source(camera: Camera) -> tuple[object, ...]:
    return camera.host.lower(), Address.of(camera).endpoint[1], camera.path.lstrip("/")


def _plan(rows: Sequence[Row]) -> Plan[Camera]:
    plan, rooms = Plan[Camera](), {room_key(room.name): room for room in Room.objects.all()}
    known = {_source(camera): camera for camera in Camera.objects.filter(kind=Camera.Kind.IP).select_related("room")}
    for row in rows:
        try:
            camera = _camera(row, rooms)
        except ValidationError as error:
            plan.problems.append(f"{row.place}: {' '.join(error.messages)}")
            continue
        if (same := known.setdefault(_source(camera), camera)) is camera:
            plan.new.append(camera)
        elif same.room == camera.room:
            plan.known.append(str(same))
        else:
            text = _("%(place)s: this camera is already in %(room)s, and an alert must name the right room.")
            plan.problems.append(text % {"place": row.place, "room": same.room})
    return plan


def added(count: int) -> str:
    return ngettext("Added %(count)d camera.", "Added %(count)d cameras.", count) % {"count": count}


def _store(cameras: Sequence[Camera], by: User) -> str:
    add_cameras(cameras, by)
    return added(len(cameras))


CAMERAS = ListKind(
    name="cameras",
    title=gettext_lazy("Import cameras"),
    intro=gettext_lazy(
        "The list needs columns called Room and Address. It may also have Name, User name, Password, Make, Path and "
        "Port. An address may be a whole rtsp:// one. You see a preview before anything is stored."
    ),
    columns=vocabulary.CAMERAS,
    labels=_LABELS,
    required=[("room",), ("address",)],
    plan=_plan,
    shown=[_LABELS[name] for name in ("room", "name", "address", "path", "user")],
    cells=lambda camera: [camera.room, camera.name, camera.host, camera.path, camera.username],
    store=_store,
    back="choose_camera",
    next_page="readiness",
)
