"""The names by which this server may be reached."""

import re
import socket
from ipaddress import ip_address
from urllib.parse import urlsplit

import ifaddr
from django.conf import settings

from fallwatch.server.certificates import NETWORKS

_VIRTUAL_ADAPTERS = ("docker", "br-", "veth", "virbr", "tailscale")


def on_lan() -> list[str]:
    """This computer's private IPv4 addresses, the likeliest first."""
    adapters = sorted(ifaddr.get_adapters(), key=lambda adapter: adapter.nice_name.startswith(_VIRTUAL_ADAPTERS))
    own = (ip_address(ip.ip) for adapter in adapters for ip in adapter.ips if isinstance(ip.ip, str))
    return [str(a) for a in own if not a.is_loopback and any(a in network for network in NETWORKS)]


def local_name() -> str:
    return f"{re.sub('[^a-z0-9-]', '', socket.gethostname().lower().partition('.')[0])[:63] or 'fallwatch'}.local"


def allow(url: str) -> None:
    """Lets requests come by the public address, through a proxy that may or may not pass the host on."""
    host = urlsplit(url).hostname
    if host and url not in settings.CSRF_TRUSTED_ORIGINS:
        settings.ALLOWED_HOSTS.append(f"[{host}]" if ":" in host else host)
        settings.CSRF_TRUSTED_ORIGINS.append(url)
