"""Reads and writes video files."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Self

import av
from av.container import InputContainer
from av.stream import Disposition

from core.translation import gettext as _
from vision.errors import VideoError, unreadable_video
from vision.media.decoder import Decoder, MayRest, never
from vision.media.frames import Frame
from vision.types import Image

HOLD_S = 10.0
MAX_PIXELS = 8192 * 4320
_REPEAT_EVERY_S = 0.1
_LONGEST_GAP_S = 60.0
# Containers of video only. FFmpeg would also open playlists, which name other files and hosts.
_FORMATS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,yuv4mpegpipe,h264,hevc,gif"


@contextmanager
def _open(path: Path) -> Iterator[InputContainer]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise VideoError(unreadable_video("unopened", {"cause": error.strerror})) from error
    with file:
        start = file.peek(8)
        if not start:
            raise VideoError(unreadable_video("empty"))
        try:
            container = av.open(file, "r", options={"format_whitelist": _FORMATS}, metadata_errors="ignore")
        except (av.FFmpegError, OSError) as error:
            if start[4:8] == b"ftyp":
                raise VideoError(unreadable_video("no_index")) from error
            raise VideoError(unreadable_video("not_video")) from error
        with container:
            yield container


def _video_stream(container: InputContainer) -> av.VideoStream:
    stream = container.streams.best("video")
    if not isinstance(stream, av.VideoStream) or stream.disposition & Disposition.attached_pic:
        raise VideoError(unreadable_video("no_stream"))
    if stream.codec_context is None:
        raise VideoError(unreadable_video("codec"))
    if stream.width * stream.height > MAX_PIXELS:
        raise VideoError(unreadable_video("too_large", {"width": stream.width, "height": stream.height}))
    return stream


def _promised_s(container: InputContainer, stream: av.VideoStream) -> float:
    """How long the header says that the pictures last. Sound may run on for longer."""
    if container.format.name == "avi" and stream.time_base:
        return float(stream.frames * stream.time_base)
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    if tagged := stream.metadata.get("DURATION"):
        with suppress(ValueError):
            hours, minutes, seconds = map(float, tagged.split(":"))
            return hours * 3600 + minutes * 60 + seconds - _start_s(stream)
    return 0.0 if container.streams.audio else (container.duration or 0) / av.time_base - _start_s(stream)


def _start_s(stream: av.VideoStream) -> float:
    return float((stream.start_time or 0) * (stream.time_base or 0))


def _must_be_whole(read_s: float, promised_s: float) -> None:
    if not read_s:
        raise VideoError(unreadable_video("no_picture"))
    if promised_s - read_s > max(0.5, 0.02 * promised_s):
        raise VideoError(unreadable_video("cut_short", {"read_s": read_s, "promised_s": promised_s}))


class VideoFile:
    """Iterating decodes the file. Times start at 0 and never go back."""

    def __init__(self, path: Path, may_rest: MayRest = never) -> None:
        self.path, self._may_rest = path, may_rest
        self.duration_s = 0.0
        """How much has been decoded so far."""

    def __iter__(self) -> Iterator[Frame]:
        with _open(self.path) as container:
            stream = _video_stream(container)
            yield from self._frames(container, stream)
            _must_be_whole(self.duration_s, _promised_s(container, stream))

    def _frames(self, container: InputContainer, stream: av.VideoStream) -> Iterator[Frame]:
        step_s = 1 / float(stream.guessed_rate or 25)
        time_s, previous_stamp_s = -step_s, None
        self.duration_s = 0.0
        for frame in _decoded(container, stream, self._may_rest):
            picture = frame.source
            stamp_s = None if picture.pts is None else picture.time
            if stamp_s is None or previous_stamp_s is None or stamp_s <= previous_stamp_s:
                time_s += step_s
            else:
                time_s += stamp_s - previous_stamp_s
            previous_stamp_s = stamp_s
            shown_s = float(picture.duration * (picture.time_base or 0))
            self.duration_s = time_s + (shown_s or step_s)
            yield replace(frame, time_s=time_s)

    def as_camera(self) -> Iterator[Frame]:
        """The frames as a camera would send them: with no gaps, and the last one held."""
        last = None
        for frame in self:
            if last is not None and not frame.follows_rest:
                yield from _repeats(last, min(frame.time_s, last.time_s + _LONGEST_GAP_S))
            yield (last := frame)
        if last is not None:
            until_s = min(self.duration_s, last.time_s + _LONGEST_GAP_S) + HOLD_S
            yield from (replace(f, held=f.time_s > self.duration_s) for f in _repeats(last, until_s))

    def check_start(self) -> None:
        """Raises VideoError if the file does not begin as a video should."""
        next(iter(self))

    def check(self) -> None:
        """Raises VideoError if the start or the end is missing. It decodes only the first picture."""
        self.check_start()
        with _open(self.path) as container:
            stream, last_s = _video_stream(container), 0.0
            with suppress(av.FFmpegError):
                for packet in container.demux(stream):
                    ticks = (packet.pts or packet.dts or 0) + (packet.duration or 1)
                    last_s = max(last_s, float(ticks * (stream.time_base or 1)))
            _must_be_whole(last_s - _start_s(stream), _promised_s(container, stream))


def _decoded(container: InputContainer, stream: av.VideoStream, may_rest: MayRest) -> Iterator[Frame]:
    """The caller notices if the end is missing."""
    with suppress(av.FFmpegError):
        yield from Decoder(stream, may_rest).frames(container.demux(stream))


def _repeats(frame: Frame, until_s: float) -> Iterable[Frame]:
    count = int((until_s - frame.time_s) / _REPEAT_EVERY_S - 0.5)
    return (replace(frame, time_s=frame.time_s + (i + 1) * _REPEAT_EVERY_S, late_s=0.0) for i in range(count))


class VideoWriter:
    """An H.264 MP4 that browsers can play. The first picture sets its size."""

    def __init__(self, path: Path, rate: int = 25) -> None:
        try:
            path.touch()
        except OSError as error:
            raise VideoError(
                _("%(path)s cannot be written: %(cause)s.") % {"path": path, "cause": error.strerror}
            ) from error
        self._container = av.open(f"file:{path}", "w", "mp4", options={"movflags": "faststart"})
        self._stream = self._container.add_stream("h264", rate, {"preset": "veryfast", "g": str(rate), "threads": "1"})
        self._rate = rate
        self._last_tick = -1

    def write(self, image: Image, time_s: float) -> None:
        tick = round(time_s * self._rate)
        if tick <= self._last_tick:
            return
        if self._last_tick < 0:
            self._stream.height, self._stream.width = image.shape[:2]
        picture = av.VideoFrame.from_ndarray(image, "rgb24")
        picture.pts, picture.time_base = tick, Fraction(1, self._rate)
        self._container.mux(self._stream.encode(picture))
        self._last_tick = tick

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._last_tick >= 0:
            self._container.mux(self._stream.encode())
        self._container.close()
