"""One camera's path from frames to alerts: motion gate, detector, tracks, persistence."""

import math
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from vision import motion, sight, zones
from vision.frames import Frame
from vision.persistence import Alert, Kind, Recovery
from vision.settings import Settings
from vision.tracking import Track, Tracker
from vision.types import Box, Image, Person

LOOK_EVERY_S = 0.5
RECHECK_EVERY_S = 5.0
_GATE_EVERY_S = 0.2
_AROUND = Box(-0.15, -0.15, 1.15, 1.15)
_BESIDE_WITHIN_S = 15.0
_SHOWN_CONFIDENCE = 0.4


class Eyes(Protocol):
    def look(self, image: Image) -> list[Person]: ...


@dataclass(frozen=True)
class Look:
    time_s: float
    people: tuple[Person, ...]
    floor_score: float
    """The highest of anyone in the picture."""
    someone_down: bool
    alerting: bool
    """Someone who raised an alert has not been seen to get up."""
    blind: bool
    """Too dark or too plain to judge. No people then does not mean an empty room."""
    alerts: tuple[Alert, ...]
    recoveries: tuple[Recovery, ...]


class Pipeline:
    def __init__(self, detector: Eyes, settings: Settings | None = None) -> None:
        self.settings = settings or Settings()
        self.zones: Sequence[zones.Zone] = ()
        self._detector = detector
        self._tracker = Tracker()
        self._looked_at_s = -math.inf
        self._gated_at_s = -math.inf
        self._last_thumbnail: Image | None = None

    @property
    def is_deciding(self) -> bool:
        return any(
            track.watch.counts_unseen
            or (track.watch.is_deciding and self._looked_at_s - track.seen_at_s < RECHECK_EVERY_S)
            for track in self._tracker.tracks
        )

    @property
    def alert_ids(self) -> set[uuid.UUID]:
        """Of the people who have not been seen to get up, and whose incidents are not closed."""
        return {t.watch.alert.id for t in self._tracker.tracks if t.watch.alert and not t.watch.is_dismissed}

    def step(self, frame: Frame) -> Look | None:
        return self.look(frame) if self.wants_look(frame) else None

    def wants_look(self, frame: Frame) -> bool:
        """Compares with the frame last looked at, so that slow movement adds up."""
        since_s = frame.time_s - self._looked_at_s + 1e-6
        if since_s < LOOK_EVERY_S:
            return False
        if self._last_thumbnail is None or since_s >= RECHECK_EVERY_S or self.is_deciding:
            return True
        if frame.time_s - self._gated_at_s < _GATE_EVERY_S:
            return False
        self._gated_at_s = frame.time_s
        return motion.has_moved(self._last_thumbnail, frame.thumbnail)

    def look(self, frame: Frame) -> Look:
        time_s = frame.time_s
        people = zones.apply(self.zones, self._detector.look(frame.image))
        self._looked_at_s, self._last_thumbnail = time_s, frame.thumbnail
        self._tracker.update(people, time_s)
        alerts, recoveries = [], []
        for track in self._tracker.tracks:
            person = track.person if track.seen_at_s == time_s else None
            event = track.watch.update(person, time_s, self.settings)
            if isinstance(event, Alert) and not self._adopts_alert(track, event, frame.image):
                alerts.append(event)
            elif isinstance(event, Recovery) and not self._tracks_of(event.alert_id):
                recoveries.append(event)
        return Look(
            time_s=time_s,
            people=tuple(person for person in people if person.confidence >= _SHOWN_CONFIDENCE),
            floor_score=max((person.floor_score for person in people), default=0.0),
            someone_down=any(track.watch.is_down for track in self._tracker.tracks),
            alerting=any(track.watch.alert for track in self._tracker.tracks),
            blind=sight.judge(frame.thumbnail) is not sight.Sight.CLEAR,
            alerts=tuple(alerts),
            recoveries=tuple(recoveries),
        )

    def dismiss(self, alert_id: uuid.UUID) -> None:
        """The incident is closed: once its person is out of sight, stop keeping their place."""
        for track in self._tracks_of(alert_id):
            track.watch.dismiss()

    def _tracks_of(self, alert_id: uuid.UUID) -> list[Track]:
        return [t for t in self._tracker.tracks if t.watch.alert and t.watch.alert.id == alert_id]

    def _adopts_alert(self, track: Track, alert: Alert, image: Image) -> bool:
        for other in self._tracker.tracks:
            if other is not track and _is_part_of(alert, other, image):
                track.watch.adopt(other.watch)
                return True
        return False


def _is_part_of(alert: Alert, other: Track, image: Image) -> bool:
    """The other half of a body that was seen as two, or a helper kneeling beside it."""
    earlier, box = other.watch.alert, other.person.box
    if earlier is None or alert.alert_at_s - other.seen_at_s > _BESIDE_WITHIN_S:
        return False
    if other.watch.is_dismissed:
        # That may be a heap of clothes, and this someone who has fallen on it or next to it.
        return alert.kind is Kind.FOUND_ON_FLOOR and alert.box.iou(box) > 0.6
    if not _AROUND.placed_in(alert.box).iou(box):
        return False
    left, top, right, bottom = alert.box.pixels(image)
    fell_together = abs(alert.down_at_s - earlier.down_at_s) < 1.5 and alert.box.iou(box) > 0.15
    return alert.kind is Kind.FOUND_ON_FLOOR or fell_together or bottom - top >= 0.9 * (right - left)
