"""Where an IP camera is. The parts are kept apart, so that any character can be in a password."""

import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from cameras.models import Camera

DEFAULT_PORTS = {"rtsp": 554, "rtsps": 322, "http": 80, "https": 443}
PASSWORD_MARK = "{password}"
# Makers' smaller "sub" streams, which are ample and cheap to decode.
PRESETS = {
    "Amcrest, Dahua, Imou, Lorex": "/cam/realmonitor?channel=1&subtype=1",
    "Annke, Hikvision": "/Streaming/Channels/102",
    "Axis": "/axis-media/media.amp?resolution=640x360",
    "Eufy": "/live0",
    "Foscam": "/videoSub",
    "Reolink": "/h264Preview_01_sub",
    "TP-Link Tapo, Vigi": "/stream2",
    "Uniview": "/unicast/c1/s1/live",
}
# Makes that usually serve RTSP at a port of their own, by their path.
PRESET_PORTS = {PRESETS["Foscam"]: 88}
HOST = r"\[[0-9a-fA-F:]+\]|[A-Za-z0-9_](?:[A-Za-z0-9_.-]*[A-Za-z0-9])?"
# Pasted passwords often hold an unescaped @, # or /, so the last @ before a host ends them.
_URL = re.compile(
    rf"(?:(?P<protocol>[A-Za-z0-9+]+)://)?(?:(?P<user>[^:/]*)(?::(?P<password>.*))?@)?"
    rf"(?P<host>{HOST})(?::(?P<port>\d{{1,5}}))?(?P<path>[/?].*)?"
)
_HAS_NO_LOGIN = re.compile(rf"(?:\w+://)?(?:{HOST})(?::\d+)?[/?]")
_PASSWORD_IN_PATH = re.compile(r"(?i)([?&_/](?:password|passwd|pass|pwd|loginpas)=)([^&]*?)(?=&|_channel=|$)")


@dataclass(frozen=True)
class Address:
    protocol: str
    host: str
    port: int | None
    path: str = field(repr=False)
    user: str = ""
    password: str = field(default="", repr=False)

    @classmethod
    def of(cls, camera: Camera) -> "Address":
        return cls(camera.protocol, camera.host, camera.port, camera.path, camera.username, camera.password)

    def as_fields(self) -> dict[str, str | int | None]:
        """What `of` reads."""
        login = {"username": self.user, "password": self.password}
        return {"protocol": self.protocol, "host": self.host, "port": self.port, "path": self.path, **login}

    @property
    def is_rtsp(self) -> bool:
        return self.protocol.startswith("rtsp")

    @property
    def endpoint(self) -> tuple[str, int]:
        return self.host.strip("[]"), self.port or DEFAULT_PORTS[self.protocol]

    def secret_url(self) -> str:
        """The whole URL with its password. It must never be logged or shown."""
        password = quote(self.password, safe="")
        login = f"{quote(self.user, safe='')}:{password}@" if self.user else ""
        path = quote(self.path.replace(PASSWORD_MARK, password), safe="/?&=:;,+%@!$*()~")
        return f"{self.protocol}://{login}{self.host}:{self.endpoint[1]}/{path.removeprefix('/')}"


def lift_password(path: str) -> tuple[str, str]:
    """Some makers want the password in the path. It is moved out, so that pages never show it."""
    found = _PASSWORD_IN_PATH.search(path)
    if not found or found[2] in ("", PASSWORD_MARK):
        return path, ""
    return _PASSWORD_IN_PATH.sub(rf"\1{PASSWORD_MARK}", path), unquote(found[2])


def split(text: str) -> Address | None:
    """Parses a host or a whole pasted URL, leaving empty the parts that it lacks. Gives None if it is neither."""
    # A password in the query is taken out first, since an @ in it would be read as the end of a login.
    text, password = lift_password(text.strip()) if _HAS_NO_LOGIN.match(text.strip()) else (text.strip(), "")
    if not (found := _URL.fullmatch(text)):
        return None
    path, password = lift_password(found["path"] or "") if not password else (found["path"] or "", password)
    return Address(
        (found["protocol"] or "").lower(),
        found["host"],
        int(found["port"]) if found["port"] else None,
        path,
        unquote(found["user"] or ""),
        unquote(found["password"] or "") or password,
    )
