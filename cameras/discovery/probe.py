"""Asks the local networks which cameras are there, by WS-Discovery.

The libraries for this believe the addresses in a reply, and listen for as long as anything talks.
"""

import selectors
import socket
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

import ifaddr
from defusedxml import ElementTree

from sheets.cells import tidy

MAX_CAMERAS = 256
_GROUP = ("239.255.255.250", 3702)
_ROUNDS, _ROUND_S = 2, 1.5
_LARGEST_BYTES, _BUFFER_BYTES = 16_000, 2_000_000
_PROBE = (
    '<?xml version="1.0" encoding="UTF-8"?><s:Envelope xmlns:s="http://www.w3.org/2003/05/soap-envelope" '
    'xmlns:a="http://schemas.xmlsoap.org/ws/2004/08/addressing" '
    'xmlns:d="http://schemas.xmlsoap.org/ws/2005/04/discovery" '
    'xmlns:n="http://www.onvif.org/ver10/network/wsdl"><s:Header><a:MessageID>{}</a:MessageID>'
    "<a:To>urn:schemas-xmlsoap-org:ws:2005:04:discovery</a:To>"
    "<a:Action>http://schemas.xmlsoap.org/ws/2005/04/discovery/Probe</a:Action></s:Header>"
    "<s:Body><d:Probe><d:Types>n:NetworkVideoTransmitter</d:Types></d:Probe></s:Body></s:Envelope>"
)


class Device(NamedTuple):
    host: str
    """The address that its reply came from. Nothing is ever sent to another."""
    url: str
    name: str
    model: str


def on_host(url: str, host: str, schemes: tuple[str, ...]) -> str:
    """The port and path of a URL that a camera gave, on the camera's own host. Raises ValueError if it is unfit."""
    parts = urlsplit(url.strip())
    if parts.scheme not in schemes or len(url) > 500 or not url.strip().isprintable():
        raise ValueError(parts.scheme)
    return parts._replace(netloc=f"{host}:{parts.port}" if parts.port else host, fragment="").geturl()


def device_in(reply: bytes, host: str) -> Device | None:
    with suppress(SyntaxError, ValueError, LookupError):
        match = ElementTree.fromstring(reply, forbid_dtd=True).findall(".//{*}ProbeMatch")[0]
        urls, scopes = (match.findtext(f"{{*}}{name}", "").split() for name in ("XAddrs", "Scopes"))
        url = min(urls, key=lambda each: urlsplit(each).hostname != host)
        said = dict(scope.removeprefix("onvif://www.onvif.org/").partition("/")[::2] for scope in scopes)
        name, model = (tidy(unquote(said.get(key, "")))[:60] for key in ("name", "hardware"))
        return Device(host, on_host(url, host, ("http", "https")), name, model)
    return None


def _own_addresses() -> Iterator[str]:
    addresses = (each.ip for adapter in ifaddr.get_adapters() for each in adapter.ips if isinstance(each.ip, str))
    return (each for each in addresses if ip_address(each).is_private and not ip_address(each).is_loopback)


def search() -> list[Device]:
    """Takes three seconds. The question goes out twice, since it may be lost, and passes no router."""
    found: dict[str, Device] = {}
    with ExitStack() as stack:
        sockets, selector = [], stack.enter_context(selectors.DefaultSelector())
        for own in _own_addresses():
            with suppress(OSError):
                each = stack.enter_context(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
                each.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _BUFFER_BYTES)
                each.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_IF, socket.inet_aton(own))
                each.bind((own, 0))
                selector.register(each, selectors.EVENT_READ, each)
                sockets.append(each)
        for _round in range(_ROUNDS if sockets else 0):
            for each in sockets:
                with suppress(OSError):
                    each.sendto(_PROBE.format(uuid.uuid4().urn).encode(), _GROUP)
            _listen(selector, found)
    return sorted(found.values(), key=lambda device: ip_address(device.host))


def _listen(selector: selectors.BaseSelector, found: dict[str, Device]) -> None:
    until_s = time.monotonic() + _ROUND_S
    while (left_s := until_s - time.monotonic()) > 0 and len(found) < MAX_CAMERAS:
        for ready, _events in selector.select(left_s):
            with suppress(OSError):
                reply, (host, _port) = ready.data.recvfrom(_LARGEST_BYTES)
                if host not in found and not ip_address(host).is_loopback and (device := device_in(reply, host)):
                    found[host] = device
