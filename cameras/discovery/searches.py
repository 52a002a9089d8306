"""One administrator's search for cameras, from page to page. The work is done on a node that can reach cameras."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

from django.core.cache import cache
from django.utils import translation
from django.utils.translation import gettext_noop

from cameras.cluster.rpc import ANY_NODE, procedure
from cameras.discovery import probe
from cameras.discovery.probe import Device
from cameras.ingest import ip
from cameras.ingest.address import Address
from cameras.setup import room_picture
from core import secrets
from residents import audit
from residents.models import User
from vision.errors import VideoError

MAX_AT_ONCE = 64
_LASTS_S = 3600
_SEAL = "camera-searches"


@dataclass
class Search:
    user_id: int
    key: str
    devices: list[Device]
    streams: dict[str, Address] = field(default_factory=dict)
    """By host, for the cameras that took the password."""
    problems: dict[str, str] = field(default_factory=dict)

    def save(self) -> None:
        """Encrypted, since it holds passwords."""
        sealed = secrets.seal(_SEAL).encrypt(json.dumps(asdict(self)).encode())
        cache.set(_cache_key(self.user_id, self.key), sealed, _LASTS_S)


def _cache_key(user_id: int, key: str) -> str:
    return f"camera-search-{user_id}-{secrets.digest(key)}"


def load(user: User, key: str) -> Search | None:
    if (sealed := cache.get(_cache_key(user.pk, key))) is None:
        return None
    stored = json.loads(secrets.seal(_SEAL).decrypt(sealed))
    streams = {host: Address(**parts) for host, parts in stored["streams"].items()}
    return Search(user.pk, key, [Device(*each) for each in stored["devices"]], streams, stored["problems"])


@procedure
def _probe(_node: str) -> bytes:
    return json.dumps(probe.search()).encode()


def begin(user: User) -> Search:
    search = Search(user.pk, secrets.new_token(), [Device(*each) for each in json.loads(_probe(ANY_NODE))])
    audit.record(user, gettext_noop("Searched the network for cameras"))
    search.save()
    return search


@procedure
def _ask_for_streams(_node: str, devices: list[Any], user: str, password: str) -> bytes:
    from cameras.discovery import streams  # Its libraries take 30 MB, and few servers ever need them.

    def ask(language: str | None, device: Device) -> dict[str, Any] | str:
        with translation.override(language):
            try:
                return asdict(streams.small_stream(device, user, password))
            except VideoError as error:
                return str(error)

    streams.prepare()
    with ThreadPoolExecutor(MAX_AT_ONCE) as threads:
        answers = threads.map(partial(ask, translation.get_language()), (Device(*each) for each in devices))
        return json.dumps(list(answers)).encode()


def sign_in(search: Search, hosts: list[str], username: str, password: str) -> None:
    """The password goes to these cameras, and to no other."""
    devices = [device for device in search.devices if device.host in hosts]
    for device, answer in zip(
        devices, json.loads(_ask_for_streams(ANY_NODE, devices, username, password)), strict=True
    ):
        if isinstance(answer, str):
            search.problems[device.host] = answer
        else:
            search.streams[device.host] = Address(**answer)
            search.problems.pop(device.host, None)
    search.save()


@procedure
def _picture(_node: str, parts: dict[str, Any]) -> bytes:
    return room_picture.of_unknown_room(ip.first_frame(Address(**parts)))


def picture(stream: Address, by: User) -> bytes:
    jpeg = _picture(ANY_NODE, asdict(stream))
    audit.record_once(by, gettext_noop("Viewed a room’s picture for set-up"), detail=stream.host)
    return jpeg
