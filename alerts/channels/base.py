from dataclasses import dataclass

import requests

from alerts.models import Incident
from residents.models import Resident, Site

TIMEOUT_S = 10


class ChannelError(Exception):
    """Worth another try. The message is shown to users, so it holds no address or key."""


class LapsedError(ChannelError):
    """The address no longer exists."""


@dataclass(frozen=True)
class Message:
    id: str
    """The same for each try, so that a receiver can tell a repeat."""
    incident: Incident
    resident: Resident | None
    """Only for a contact that is allowed details."""
    title: str
    body: str
    path: str
    action: str
    """What following the link does; empty if it only shows the incident."""
    urgent: bool
    picture: bytes | None

    def text(self, site: Site) -> str:
        return f"{self.body}\n\n{self.action or 'Details'}: {site.link(self.path)}"


def unreachable(what: str, error: requests.RequestException) -> ChannelError:
    if isinstance(error, requests.Timeout):
        return ChannelError(f"{what} did not answer in time.")
    if isinstance(error, requests.exceptions.SSLError):
        return ChannelError(f"{what} has a certificate that is not trusted.")
    return ChannelError(f"{what} cannot be reached.")
