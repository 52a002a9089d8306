"""One camera's path from frames to alerts: motion gate, detector, tracks, persistence."""

import math
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from vision import company, motion, sight, zones
from vision.frames import Frame
from vision.gaze import Eyes, Gaze
from vision.kinematics import Stance
from vision.lookback import Lookback, has_left
from vision.persistence import CLEAR_CONFIDENCE, Alert, Recovery
from vision.settings import Settings
from vision.spell import Kind
from vision.tracking import Track, Tracker
from vision.types import Image, Person, Posture

LOOK_EVERY_S = 0.5
RECHECK_EVERY_S = 5.0
_ASLEEP_LOOK_EVERY_S = 1.0
_AFRESH_EVERY_S = 15.0
_GATE_EVERY_S = 0.2
_WORTH_SETTLING = 0.15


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
    possible_falls: tuple[Alert, ...] = ()


class Pipeline:
    def __init__(self, detector: Eyes, settings: Settings | None = None) -> None:
        self.settings = settings or Settings()
        self.zones: Sequence[zones.Zone] = ()
        self._detector = detector
        self._tracker = Tracker()
        self._looked_at_s = -math.inf
        self._gated: Frame | None = None
        self._gaze = Gaze()
        self._lookback = Lookback()
        self._found: list[Person] = []
        self._found_in: Image | None = None
        """The thumbnail of the picture that the detector last saw."""
        self._found_at_s = self._afresh_at_s = self._moved_at_s = -math.inf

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
        """Call this for every frame: it also keeps those that may show a descent."""
        before = self._gated
        if before is None or frame.time_s - before.time_s + 1e-6 >= _GATE_EVERY_S:
            self._gated = frame
            if self._has_moved(frame):
                self._moved_at_s = frame.time_s
                self._lookback.keep(before or frame)
                self._lookback.keep(frame)
        since_s = frame.time_s - self._looked_at_s + 1e-6
        if self.is_deciding or self._is_unsettled:
            return since_s >= LOOK_EVERY_S
        if self._moved_at_s <= self._looked_at_s:
            return since_s >= RECHECK_EVERY_S
        is_asleep = {person.posture for person in self._found} == {Posture.ON_FURNITURE}
        return since_s >= (_ASLEEP_LOOK_EVERY_S if is_asleep else LOOK_EVERY_S)

    def _has_moved(self, frame: Frame) -> bool:
        """Since the detector's last picture, so that slow movement adds up."""
        return self._found_in is None or motion.has_moved(self._found_in, frame.thumbnail)

    @property
    def _is_unsettled(self) -> bool:
        """Someone may be down, by a look that kept part of its work from earlier ones."""
        return self._afresh_at_s < self._found_at_s and any(p.floor_score > _WORTH_SETTLING for p in self._found)

    def _find(self, frame: Frame) -> list[Person]:
        """A picture that has not changed keeps its answer. Now and then, and once it comes to rest, all is redone."""
        time_s, has_moved = frame.time_s + 1e-6, self._has_moved(frame)
        afresh_every_s = RECHECK_EVERY_S if self.is_deciding else _AFRESH_EVERY_S
        if time_s - self._afresh_at_s >= afresh_every_s or (self._is_unsettled and not has_moved):
            self._gaze.memory.forget()
            self._afresh_at_s = frame.time_s
        elif not has_moved and time_s - self._found_at_s < RECHECK_EVERY_S:
            return self._found
        self._found = self._detector.look(frame.image, self._gaze)
        self._found_in, self._found_at_s = frame.thumbnail, frame.time_s
        return self._found

    def look(self, frame: Frame) -> Look:
        before = self._found_in
        people = zones.apply(self.zones, self._find(frame))
        blind = sight.judge(frame.thumbnail) is not sight.Sight.CLEAR
        self._looked_at_s = frame.time_s
        self._tracker.update(people, frame.time_s)
        alerts, recoveries, possible_falls = [], [], []
        for track in self._tracker.tracks:
            event = self._follow(track, frame, None if blind else before)
            if isinstance(event, Alert) and event.kind is Kind.POSSIBLE_FALL:
                possible_falls.append(event)
            elif isinstance(event, Alert) and not self._adopts_alert(track, event, frame.image):
                alerts.append(event)
            elif isinstance(event, Recovery) and not self._tracks_of(event.alert_id):
                recoveries.append(event)
        return Look(
            time_s=frame.time_s,
            people=tuple(person for person in people if person.confidence >= CLEAR_CONFIDENCE),
            floor_score=max((person.floor_score for person in people), default=0.0),
            someone_down=any(track.watch.is_down for track in self._tracker.tracks),
            alerting=any(track.watch.alert for track in self._tracker.tracks),
            blind=blind,
            alerts=tuple(alerts),
            recoveries=tuple(recoveries),
            possible_falls=tuple(possible_falls),
        )

    def _follow(self, track: Track, frame: Frame, before: Image | None) -> Alert | Recovery | None:
        """`before` is the last look's thumbnail, or None if people may have gone from view with the light."""
        time_s, (height, width) = frame.time_s, frame.thumbnail.shape[:2]
        stance = Stance(time_s, track.person, width / height) if track.seen_at_s == time_s else None
        look_back = partial(self._lookback.follow, self._detector, now_s=time_s)
        beside_someone = any(company.is_tended_by(other, track) for other in self._tracker.tracks if other is not track)
        event = track.watch.update(stance, time_s, self.settings, look_back, beside_someone=beside_someone)
        box = track.person.box
        is_gone = stance is None or stance.person.confidence < CLEAR_CONFIDENCE
        if (
            is_gone
            and before is not None
            and has_left(box, before, frame.thumbnail)
            and not zones.is_in_a_doorway(self.zones, track.person)
        ):
            track.watch.check_for_a_drop(time_s, look_back)
        return event

    def dismiss(self, alert_id: uuid.UUID) -> None:
        """The incident is closed: once its person is out of sight, stop keeping their place."""
        for track in self._tracks_of(alert_id):
            track.watch.dismiss()

    def _tracks_of(self, alert_id: uuid.UUID) -> list[Track]:
        return [t for t in self._tracker.tracks if t.watch.alert and t.watch.alert.id == alert_id]

    def _adopts_alert(self, track: Track, alert: Alert, image: Image) -> bool:
        for other in self._tracker.tracks:
            if other is not track and company.is_part_of(alert, other, image):
                track.watch.adopt(other.watch)
                return True
        return False
