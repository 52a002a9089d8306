"""Reads an IP camera. FFmpeg's errors quote the URL with its password, so none gets past this module."""

import errno
import math
import platform
import socket
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from typing import TypeVar

import av
import av.error

from cameras import phrases
from cameras.ingest import digest, relay
from cameras.ingest.address import DEFAULT_PORTS, Address
from core.phrases import Phrase
from vision.errors import VideoError
from vision.media.decoder import Decoder, MayRest, Packet, never
from vision.media.frames import Frame
from vision.media.video import MAX_PIXELS

T = TypeVar("T")
_OPEN_TIMEOUT_S, _READ_TIMEOUT_S = 6.0, 3.0
_CODECS = {"h264", "hevc", "mjpeg"}
_MAX_UNREADABLE_PACKETS = 500
_MAX_LAG_S = 4.0
_DRIFT = 0.02
_IDLE_FROM_S = 0.01
"""A shorter wait for a packet may only have been a wait for a turn on the processor."""
_RTSP = {
    "protocol_whitelist": "tcp,tls,rtp",
    "format_whitelist": "rtsp",
    "rtsp_transport": "tcp",
    "allowed_media_types": "video",
}
_MJPEG = {"protocol_whitelist": "http,https,tcp,tls", "format_whitelist": "mpjpeg,mjpeg,jpeg_pipe"}
# Cameras sign their own certificates, so TLS here encrypts without proving who answers.
_COMMON = {"tls_verify": "0", "analyzeduration": "1000000", "probesize": "500000", "fpsprobesize": "0"}


class LoginError(VideoError):
    """The camera refused the login. It may lock the account if it is asked again too often."""


def _may_be_denied_by_macos(error: OSError) -> bool:
    """From version 15, macOS gives this error to a program that lacks its Local Network permission."""
    return error.errno == errno.EHOSTUNREACH and int(platform.mac_ver()[0].partition(".")[0] or 0) >= 15


def _check_reachable(address: Address) -> None:
    if address.protocol not in DEFAULT_PORTS:
        raise VideoError(phrases.unknown_protocol())
    host, port = address.endpoint
    try:
        socket.create_connection((host, port), _READ_TIMEOUT_S).close()
    except (socket.gaierror, UnicodeError):
        raise VideoError(phrases.unknown_host(host)) from None
    except ConnectionRefusedError:
        raise VideoError(phrases.port_refused(host, port)) from None
    except OSError as error:
        if _may_be_denied_by_macos(error):
            raise VideoError(phrases.denied_by_macos(host)) from None
        raise VideoError(phrases.no_answer(host)) from None


def _failure(error: Exception, address: Address) -> VideoError:
    if isinstance(error, av.error.HTTPForbiddenError):
        return LoginError(phrases.login_forbidden())
    if not isinstance(error, av.error.HTTPUnauthorizedError):
        return VideoError(_explain(error, address))
    if not (address.user or address.password):
        return LoginError(phrases.login_needed())
    return LoginError(phrases.login_refused())


def _explain(error: Exception, address: Address) -> Phrase:
    if isinstance(error, av.error.HTTPClientError):
        return phrases.wrong_path()
    if isinstance(error, av.error.ExitError | TimeoutError):
        return phrases.sends_nothing()
    return phrases.not_rtsp() if address.is_rtsp else phrases.not_mjpeg()


def _video_stream(container: av.container.InputContainer) -> av.VideoStream:
    if not container.streams.video:
        raise VideoError(phrases.no_video())
    stream = container.streams.video[0]
    if not stream.codec_context:
        raise VideoError(phrases.unknown_codec())
    if stream.codec_context.name not in _CODECS:
        raise VideoError(phrases.wrong_codec(stream.codec_context.name))
    if stream.width * stream.height > MAX_PIXELS:
        raise VideoError(phrases.picture_too_large())
    return stream


class Lag:
    """How far a stream has fallen behind the clock. Slow drift between the two clocks is forgiven."""

    def __init__(self) -> None:
        self._best_offset_s = math.inf
        self._last_s = 0.0

    def behind_s(self, stamp_s: float, now_s: float, waited_s: float = 0.0) -> float:
        """Takes in one packet. If it had to be waited for (`waited_s`), there is no backlog, whatever its stamp."""
        if waited_s >= _IDLE_FROM_S:
            # The wait counts twice: it is not lag itself, and it shows that the reader has that much time to spare.
            self._best_offset_s += 2 * waited_s
        self._best_offset_s = min(now_s - stamp_s, self._best_offset_s + _DRIFT * (now_s - self._last_s))
        self._last_s = now_s
        return now_s - stamp_s - self._best_offset_s


def _with_waits(packets: Iterable[T]) -> Iterator[tuple[T, float]]:
    asked_at_s = time.monotonic()
    for packet in packets:
        yield packet, time.monotonic() - asked_at_s
        asked_at_s = time.monotonic()


def frames(address: Address, may_rest: MayRest = never) -> Generator[Frame, None, None]:
    """Their times are for the caller to set. It ends only by raising VideoError."""
    _check_reachable(address)
    try:
        yield from _decoded(address, may_rest)
    except LoginError:
        offered = relay.challenges_of(address)
        if not address.user or all(challenge.suits_ffmpeg for challenge in offered):
            raise
    if digest.best(offered) is None and not any(challenge.suits_ffmpeg for challenge in offered):
        raise LoginError(phrases.login_unsupported())
    with relay.opened(address) as relayed:
        yield from _decoded(relayed, may_rest)


def _checked(packets: Iterable[Packet], decoder: Decoder, *, has_times: bool) -> Iterator[Packet]:
    """HTTP MJPEG has no times of its own."""
    lag = Lag()
    for packet, waited_s in _with_waits(packets):
        stamp_s = float(packet.dts * packet.time_base) if has_times and packet.dts else None
        if stamp_s and lag.behind_s(stamp_s, time.monotonic(), waited_s) > _MAX_LAG_S:
            raise VideoError(phrases.fell_behind())
        if decoder.unreadable > _MAX_UNREADABLE_PACKETS:
            raise VideoError(phrases.undecodable())
        yield packet


def _decoded(address: Address, may_rest: MayRest) -> Generator[Frame, None, None]:
    is_rtsp = address.is_rtsp
    options = _COMMON | (_RTSP if is_rtsp else _MJPEG)
    try:
        with av.open(
            address.secret_url(),
            "r",
            "rtsp" if is_rtsp else None,
            options,
            metadata_errors="ignore",
            timeout=(_OPEN_TIMEOUT_S, _READ_TIMEOUT_S),
        ) as container:
            stream = _video_stream(container)
            decoder = Decoder(stream, may_rest)
            yield from decoder.frames(_checked(container.demux(stream), decoder, has_times=is_rtsp))
    except (av.FFmpegError, OSError) as error:
        failure = _failure(error, address)
    else:
        failure = VideoError(phrases.stream_ended())
    raise failure


def first_frame(address: Address) -> Frame:
    with closing(frames(address)) as stream:
        return next(stream)
