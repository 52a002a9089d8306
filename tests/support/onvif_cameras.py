"""Stand-in ONVIF cameras, each at an address of its own. Use them only inside `network.isolated`."""

import base64
import hashlib
import re
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

from tests.support.network import CAMERAS, OWN_ADDRESS
from tests.support.rtsp import PASSWORD, USER

_GROUP, _PORT = "239.255.255.250", 8080
_ENVELOPE = (
    '<?xml version="1.0" encoding="UTF-8"?><s:Envelope xmlns:s="http://www.w3.org/2003/05/soap-envelope" '
    'xmlns:d="http://schemas.xmlsoap.org/ws/2005/04/discovery" xmlns:tt="http://www.onvif.org/ver10/schema" '
    'xmlns:tds="http://www.onvif.org/ver10/device/wsdl" xmlns:trt="http://www.onvif.org/ver10/media/wsdl" '
    'xmlns:ter="http://www.onvif.org/ver10/error"><s:Body>{}</s:Body></s:Envelope>'
)
_REFUSAL = (
    "<s:Fault><s:Code><s:Value>s:Sender</s:Value><s:Subcode><s:Value>ter:NotAuthorized</s:Value></s:Subcode></s:Code>"
    "<s:Reason><s:Text>Refused</s:Text></s:Reason></s:Fault>"
)
_PROFILES = (("main", "H264", 2560), ("jpeg", "JPEG", 640), ("sub", "H264", 640), ("tiny", "H264", 176))


def _text(name, body):
    return found[1] if (found := re.search(rf"<[\w:]*\b{name}\b[^>]*>([^<]*)<", body)) else ""


@dataclass
class Camera:
    host: str
    name: str = "IPC"
    rtsp_port: int = 554
    claims: str = ""
    """The host that it names in its replies, if not its own."""
    stream: str = ""
    misbehave: object = None
    """Called with the request's handler, in place of answering."""
    wants_digest: bool = False
    clock_error: timedelta = timedelta(days=-900)
    requests: list = field(default_factory=list)

    def match(self):
        scopes = f"onvif://www.onvif.org/name/{quote(self.name)} onvif://www.onvif.org/hardware/Sample"
        urls = f"http://{self.claims or self.host}:{_PORT}/onvif/device_service"
        found = f"<d:ProbeMatch><d:Scopes>{scopes}</d:Scopes><d:XAddrs>{urls}</d:XAddrs></d:ProbeMatch>"
        return _ENVELOPE.format(f"<d:ProbeMatches>{found}</d:ProbeMatches>").encode()

    def _is_signed_in(self, body):
        created = _text("Created", body)
        digest = hashlib.sha1(base64.b64decode(_text("Nonce", body)) + (created + PASSWORD).encode()).digest()
        if (_text("Username", body), _text("Password", body)) != (USER, base64.b64encode(digest).decode()):
            return False
        return abs(datetime.fromisoformat(created) - self.clock_error - datetime.now(UTC)) < timedelta(seconds=20)

    def answer(self, body):
        host, now = self.claims or self.host, datetime.now(UTC) + self.clock_error
        if "GetSystemDateAndTime" in body:
            time_of_day = (
                f"<tt:Hour>{now.hour}</tt:Hour><tt:Minute>{now.minute}</tt:Minute><tt:Second>{now.second}</tt:Second>"
            )
            day = f"<tt:Year>{now.year}</tt:Year><tt:Month>{now.month}</tt:Month><tt:Day>{now.day}</tt:Day>"
            return 200, (
                "<tds:GetSystemDateAndTimeResponse><tds:SystemDateAndTime><tt:DateTimeType>Manual</tt:DateTimeType>"
                f"<tt:DaylightSavings>false</tt:DaylightSavings><tt:UTCDateTime><tt:Time>{time_of_day}</tt:Time>"
                f"<tt:Date>{day}</tt:Date></tt:UTCDateTime></tds:SystemDateAndTime></tds:GetSystemDateAndTimeResponse>"
            )
        if not (self.wants_digest or self._is_signed_in(body)):
            return 400, _REFUSAL
        if "GetCapabilities" in body:
            media = f"<tt:Media><tt:XAddr>http://{host}:{_PORT}/onvif/media</tt:XAddr></tt:Media>"
            return 200, f"<tds:GetCapabilitiesResponse><tds:Capabilities>{media}</tds:Capabilities></tds:GetCapabilitiesResponse>"  # noqa: E501 # fmt: skip
        if "GetProfiles" in body:
            profiles = "".join(
                f'<trt:Profiles token="{token}"><tt:Name>{token}</tt:Name>'
                f'<tt:VideoEncoderConfiguration token="{token}">'
                f"<tt:Name>{token}</tt:Name><tt:UseCount>1</tt:UseCount><tt:Encoding>{codec}</tt:Encoding>"
                f"<tt:Resolution><tt:Width>{width}</tt:Width><tt:Height>{width * 9 // 16}</tt:Height></tt:Resolution>"
                "</tt:VideoEncoderConfiguration></trt:Profiles>"
                for token, codec, width in _PROFILES
            )
            return 200, f"<trt:GetProfilesResponse>{profiles}</trt:GetProfilesResponse>"
        uri = self.stream or f"rtsp://{host}:{self.rtsp_port}/{_text('ProfileToken', body)}"
        return 200, f"<trt:GetStreamUriResponse><trt:MediaUri><tt:Uri>{uri}</tt:Uri></trt:MediaUri></trt:GetStreamUriResponse>"  # noqa: E501 # fmt: skip


def _has_right_digest(header, path):
    said = {name: quoted or bare for name, quoted, bare in re.findall(r'(\w+)=(?:"([^"]*)"|(\w+))', header)}

    def md5(*parts):
        return hashlib.md5(":".join(parts).encode()).hexdigest()

    counted = (said.get(name, "") for name in ("nonce", "nc", "cnonce", "qop"))
    return said.get("response") == md5(md5(USER, "camera", PASSWORD), *counted, md5("POST", path))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        camera = self.server.cameras[self.connection.getsockname()[0]]
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        camera.requests.append(f"{self.headers}{body}")
        if camera.misbehave:
            with suppress(OSError):
                camera.misbehave(self)
        elif camera.wants_digest and not _has_right_digest(self.headers.get("Authorization", ""), self.path):
            self.reply(401, "", {"WWW-Authenticate": 'Digest realm="camera", nonce="abc", qop="auth"'})
        else:
            status, answer = camera.answer(body)
            self.reply(status, _ENVELOPE.format(answer))

    do_GET = do_POST  # noqa: N815

    def reply(self, status, text, headers=None):
        self.send_response(status)
        for name, value in (
            {"Content-Type": "application/soap+xml", "Content-Length": len(text)} | (headers or {})
        ).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class Cameras:
    def __init__(self):
        self.by_host, self.probes, self.babbles = {}, 0, False
        self._http = _Server(("", _PORT), _Handler)
        self._http.cameras = self.by_host
        self._udp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._udp.bind(("", 3702))
        membership = socket.inet_aton(_GROUP) + socket.inet_aton(OWN_ADDRESS)
        self._udp.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, membership)
        self._udp.settimeout(0.1)
        self._closed = threading.Event()
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        threading.Thread(target=self._answer_probes, daemon=True).start()

    def add(self, **fields):
        camera = Camera(f"{CAMERAS}.{len(self.by_host) + 1}", **fields)
        return self.by_host.setdefault(camera.host, camera)

    def _answer_probes(self):
        while not self._closed.is_set():
            with suppress(OSError):
                _, asker = self._udp.recvfrom(9000)
                self.probes += 1
                for camera in list(self.by_host.values()):
                    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as own:
                        own.bind((camera.host, 0))
                        own.sendto(camera.match(), asker)
                while self.babbles and not self._closed.is_set():
                    self._udp.sendto(b"<a>" * 2000, asker)
                    time.sleep(0.01)

    def close(self):
        self._closed.set()
        self._http.shutdown()
        self._http.server_close()
        self._udp.close()
