"""Decodes a stream. While its room is at rest, only keyframes are decoded, which takes a tenth of the time.

The packets between two keyframes are held. If anything has changed, they are decoded after all, so a fall is seen from
its start.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TypeAlias

import av
from av.video.frame import PictureType

from vision.media.frames import Frame
from vision.motion import difference
from vision.types import Image

LONGEST_REST_S = 2.6
"""A stream whose keyframes are further apart than this is always decoded whole."""
_MOST_HELD = 200
_BUSY_GROWTH, _BUSY_BYTES = 3.0, 100
"""A packet this much larger than any before the last keyframe carries movement, which need not wait for the next."""

MayRest = Callable[[], bool]
Packet: TypeAlias = "av.Packet[av.VideoStream]"


def never() -> bool:
    return False


def _stamp_s(packet: Packet) -> float | None:
    return None if packet.pts is None or not packet.time_base else float(packet.pts * packet.time_base)


class Decoder:
    """`may_rest` says whether nothing is happening in the room, and nobody is watching it."""

    def __init__(self, stream: av.VideoStream, may_rest: MayRest = never) -> None:
        self.unreadable = 0
        """How many packets in a row have given no picture."""
        self._stream, self._may_rest = stream, may_rest
        stream.thread_count = 1  # Each camera has a thread of its own already.
        self._held: list[Packet] = []
        """While at rest, the last keyframe and what has come since."""
        self._resting_on: Image | None = None
        self._keyframe_at_s: float | None = None
        self._largest_bytes = self._busy_bytes = 0

    def frames(self, packets: Iterable[Packet]) -> Iterator[Frame]:
        """Their times are for the caller to set."""
        try:
            for packet in packets:
                yield from self._released_by(packet)
        except Exception:
            # What is held may show a fall that knocked the camera out.
            if len(self._held) > 1:
                yield from self._woken(self._held.pop())
            raise

    def _released_by(self, packet: Packet) -> Iterator[Frame]:
        stamp_s = _stamp_s(packet)
        is_in_time = stamp_s is not None and 0 < stamp_s - (self._keyframe_at_s or 0) <= LONGEST_REST_S
        may_rest = is_in_time and len(self._held) < _MOST_HELD and self._may_rest()
        if packet.is_keyframe:
            # A stream of nothing but keyframes has nothing to hold.
            yield from self._from_keyframe(packet, may_rest=may_rest and self._largest_bytes > 0)
            self._keyframe_at_s = stamp_s
            self._largest_bytes, self._busy_bytes = 0, round(self._largest_bytes * _BUSY_GROWTH) + _BUSY_BYTES
            return
        self._largest_bytes = max(self._largest_bytes, packet.size)
        if self._held and may_rest and packet.size < self._busy_bytes:
            self._held.append(packet)
        else:
            yield from self._woken(packet)

    def _from_keyframe(self, packet: Packet, *, may_rest: bool) -> Iterator[Frame]:
        if self._resting_on is not None and may_rest:
            self._stream.codec_context.flush_buffers()
            frames = self._decode(packet, follows_rest=True)
            if self._stands_alone(frames) and not difference.has_moved(self._resting_on, frames[0].thumbnail):
                self._held = [packet]
                yield from frames
                return
            self._stream.codec_context.flush_buffers()
            self._decode(self._held[0])
        if self._held:
            yield from self._woken(packet)
            return
        frames = self._decode(packet)
        if may_rest and self._stands_alone(frames):
            self._held, self._resting_on = [packet], frames[0].thumbnail
        yield from frames

    def _stands_alone(self, frames: list[Frame]) -> bool:
        """A stream that reorders its frames, or renews its picture strip by strip, has no such keyframes."""
        is_whole = len(frames) == 1 and frames[0].source.pict_type == PictureType.I
        return is_whole and not self._stream.codec_context.has_b_frames

    def _woken(self, packet: Packet) -> Iterator[Frame]:
        held, self._held, self._resting_on = self._held[1:], [], None
        for earlier in held:
            now_s, then_s = _stamp_s(packet) or _stamp_s(held[-1]) or 0, _stamp_s(earlier) or 0
            yield from self._decode(earlier, late_s=min(max(now_s - then_s, 0), LONGEST_REST_S))
        yield from self._decode(packet)

    def _decode(self, packet: Packet, *, late_s: float = 0.0, follows_rest: bool = False) -> list[Frame]:
        """Skips a damaged packet, as a player does."""
        pictures = []
        with suppress(av.InvalidDataError):
            pictures = self._stream.decode(packet)
        self.unreadable = 0 if pictures else self.unreadable + 1
        aspect = float(self._stream.sample_aspect_ratio or 1)
        return [Frame(0, picture, aspect, late_s=late_s, follows_rest=follows_rest) for picture in pictures]
