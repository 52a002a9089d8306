"""Signs in to one ONVIF camera, and asks for the address of its small stream."""

import warnings
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache
from importlib.resources import files
from typing import Any

import requests
import zeep
from django.utils.translation import gettext as _
from onvif.client import UsernameDigestTokenDtDiff
from onvif.transport import ASYNC_TRANSPORT
from requests.auth import HTTPDigestAuth
from urllib3.exceptions import InsecureRequestWarning
from zeep.exceptions import Fault
from zeep.wsdl import Document

from cameras.discovery.probe import Device, on_host
from cameras.ingest import address
from cameras.ingest.address import Address
from core import deadline
from vision.errors import VideoError

_WITHIN_S = 8.0
_LARGEST_BYTES = 300_000
_LEAST_WIDTH_PX = 480
_BINDINGS = {
    "devicemgmt": "{http://www.onvif.org/ver10/device/wsdl}DeviceBinding",
    "media": "{http://www.onvif.org/ver10/media/wsdl}MediaBinding",
}
# Cameras sign their own certificates, so TLS here encrypts without proving who answers.
warnings.filterwarnings("ignore", category=InsecureRequestWarning)


class _LoginError(Exception):
    pass


class _Session(requests.Session):
    """Follows no redirect, and takes in no more than a camera has reason to say."""

    def __init__(self) -> None:
        super().__init__()
        self.trust_env, self.verify, self.stream = False, False, True

    def get_redirect_target(self, resp: requests.Response) -> None:
        return None

    def sign_in(self, user: str, password: str) -> None:
        """Only by digest, so the password itself never crosses the network."""
        digest = HTTPDigestAuth(user, password)
        self.auth = lambda request: digest(_with_limit(request))


def _with_limit(request: requests.PreparedRequest) -> requests.PreparedRequest:
    """Before any other hook, since the one for digests reads a refusal to its end."""
    request.register_hook("response", _read_within_limit)
    return request


def _read_within_limit(response: requests.Response, **_options: Any) -> None:
    if response.raw.closed or response._content_consumed:  # type: ignore[attr-defined]
        return
    content = b""
    for piece in response.iter_content(16_000):
        if len(content := content + piece) > _LARGEST_BYTES:
            response.close()
            raise requests.RequestException
    response._content = content


class _Transport(zeep.Transport):
    def post(self, address: str, message: bytes, headers: dict[str, str]) -> requests.Response:
        response: requests.Response = self.session.post(address, message, headers=headers, timeout=_WITHIN_S)
        _read_within_limit(response)
        if response.status_code in (401, 403):
            raise _LoginError
        return response


@cache
def _definition(service: str) -> Document:
    path = files("onvif") / "wsdl" / f"{service}.wsdl"
    return Document(str(path), ASYNC_TRANSPORT, settings=zeep.Settings(strict=False))


def prepare() -> None:
    """Reading the definitions takes a second, which must not come out of the first cameras' time."""
    for service in _BINDINGS:
        _definition(service)


def _service(name: str, url: str, session: _Session, token: object = None) -> Any:
    settings = zeep.Settings(strict=False, forbid_dtd=True)
    transport = _Transport(session=session)  # type: ignore[no-untyped-call]
    client = zeep.Client(_definition(name), token, transport, settings=settings)
    return client.create_service(_BINDINGS[name], url)


def _clock_error(device: Device, session: _Session) -> timedelta:
    """A camera refuses a login whose time differs from its own, and few have been set."""
    with suppress(Fault, _LoginError, AttributeError, TypeError, ValueError):
        said = _service("devicemgmt", device.url, session).GetSystemDateAndTime().UTCDateTime
        day, time = said.Date, said.Time
        return datetime(day.Year, day.Month, day.Day, time.Hour, time.Minute, time.Second, tzinfo=UTC) - datetime.now(
            UTC
        )
    return timedelta()


def _merit(profile: Any) -> tuple[bool, bool, int]:
    """The smallest picture that is large enough, and motion JPEG only where there is nothing else."""
    encoder = profile.VideoEncoderConfiguration
    width = int(encoder.Resolution.Width)
    return encoder.Encoding not in ("JPEG", "MPEG4"), width >= _LEAST_WIDTH_PX, -abs(width - _LEAST_WIDTH_PX)


def _stream_url(device: Device, user: str, password: str) -> str:
    with _Session() as session:
        clock_error = _clock_error(device, session)
        token = UsernameDigestTokenDtDiff(user, password, dt_diff=clock_error, use_digest=True) if user else None
        session.sign_in(user, password)
        offered = _service("devicemgmt", device.url, session, token).GetCapabilities("Media").Media.XAddr
        media = _service("media", on_host(offered, device.host, ("http", "https")), session, token)
        best = max((each for each in media.GetProfiles() if each.VideoEncoderConfiguration), key=_merit)
        setup = {"Stream": "RTP-Unicast", "Transport": {"Protocol": "RTSP"}}
        return on_host(media.GetStreamUri(setup, best.token).Uri, device.host, ("rtsp", "rtsps"))


def small_stream(device: Device, user: str, password: str) -> Address:
    """Raises VideoError with the reason."""
    refused = _(
        "The camera refused this user and password. Some need a separate user for ONVIF, made in their own app."
    )
    try:
        with deadline.within(_WITHIN_S):
            found = address.split(_stream_url(device, user, password))
    except _LoginError:
        raise VideoError(refused) from None
    except (TimeoutError, requests.ConnectionError, requests.Timeout):
        raise VideoError(_("The camera did not answer in time.")) from None
    except Exception as error:  # A reply can be wrong in any way at all.
        if isinstance(error, Fault) and "authoriz" in f"{error.message} {error.subcodes and error.subcodes[0]}".lower():
            raise VideoError(refused) from None
        found = None
    # An @ in the path could make another host of what follows it.
    if found is None or found.host != device.host:
        raise VideoError(_("The camera did not offer a stream that Fallwatch can use. Add it by its address instead."))
    return replace(found, user=user, password=password)
