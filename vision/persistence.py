"""The counter and threshold that turn one person's postures into one alert.

The counter runs in seconds while the person is on the floor. A stray look pauses it, and being seen
elsewhere for a while resets it. Once there is an alert, losing sight of the person never ends it.
"""

import uuid
from collections import deque
from dataclasses import dataclass, field
from enum import StrEnum

from vision.settings import Settings
from vision.types import Box, Person, Posture

_KEEP_SHARE = 0.7
"""Once someone is down, this share of the threshold keeps them down."""
_UNSEEN_DESCENT_MARGIN = 0.1
"""With no descent to go by, the picture must be clearer: a chair or a coat never goes away."""
_SAME_PLACE_IOU = 0.6
_STILL_THE_SAME_IOU = 0.4
_CLEAR_CONFIDENCE = 0.4
_EDGE = 0.02
_LANDED_S = 0.9
_DESCENT_WINDOW_S = 8.0
_RESET_AFTER_S = 1.0
_RECOVERED_AFTER_S = 3.0
_LAPSES_AFTER_S = 8.0
_DISMISSAL_LAPSES_AFTER_S = 30.0


class Kind(StrEnum):
    FALL = "fall"
    FOUND_ON_FLOOR = "found_on_floor"


@dataclass(frozen=True)
class Alert:
    kind: Kind
    down_at_s: float
    alert_at_s: float
    box: Box
    id: uuid.UUID = field(default_factory=uuid.uuid4)


@dataclass(frozen=True)
class Recovery:
    """The person behind an alert was seen to get up."""

    alert_id: uuid.UUID
    up_at_s: float


@dataclass
class _Spell:
    """One stay on the floor."""

    kind: Kind
    down_at_s: float
    box: Box
    counted_at_s: float
    counter_s: float = 0.0
    up_since_s: float | None = None
    seems_up: bool = False
    """More than one stray look has shown them off the floor."""

    @property
    def outlasts_sight(self) -> bool:
        """Whoever was clearly seen to land is still there when hidden, unless they were leaving the picture."""
        at_edge = min(self.box.left, self.box.top, 1 - self.box.right, 1 - self.box.bottom) < _EDGE
        return self.kind is Kind.FALL and self.counter_s >= _LANDED_S and not (self.seems_up or at_edge)


def _is_plain(person: Person, settings: Settings) -> bool:
    return person.floor_score >= settings.floor_threshold + _UNSEEN_DESCENT_MARGIN


class FloorWatch:
    def __init__(self) -> None:
        self.alert: Alert | None = None
        self._dismissed_box: Box | None = None
        self._spell: _Spell | None = None
        self._off_floor: deque[tuple[float, Box]] = deque()
        self._last_look_s = 0.0

    @property
    def is_down(self) -> bool:
        return self._spell is not None

    @property
    def is_dismissed(self) -> bool:
        return self._dismissed_box is not None

    @property
    def is_deciding(self) -> bool:
        """An alert or a recovery may be moments away, so looks must not wait for motion."""
        return self._spell is not None and (self.alert is None or self._spell.up_since_s is not None)

    @property
    def counts_unseen(self) -> bool:
        return self.alert is None and self._spell is not None and self._spell.outlasts_sight

    def inherit(self, lost: "FloorWatch") -> None:
        """A quick fall can break the track. Where they stood before still counts as the descent."""
        self._off_floor = lost._off_floor.copy()

    def adopt(self, other: "FloorWatch") -> None:
        self.alert, self._dismissed_box = other.alert, other._dismissed_box

    def dismiss(self) -> None:
        """Staff have closed the incident. That silences what lies there now, and nothing that comes later."""
        if self._spell and not self.is_dismissed:
            self._dismissed_box = self._spell.box

    def update(self, person: Person | None, time_s: float, settings: Settings) -> Alert | Recovery | None:
        elapsed_s, self._last_look_s = time_s - self._last_look_s, time_s
        threshold = settings.floor_threshold * (_KEEP_SHARE if self._spell else 1)
        if person and person.floor_score >= threshold:
            if self._dismissed_box and person.box.iou(self._dismissed_box) < _STILL_THE_SAME_IOU:
                self._end()
            if self._spell is None:
                self._begin(person, time_s, settings)
            elif self.alert or self._spell.kind is Kind.FALL or _is_plain(person, settings):
                return self._count(self._spell, person.box, time_s, elapsed_s, settings)
            else:
                # The counter runs back, so that something doubtful does not alert merely by lasting all night.
                self._spell.counter_s -= elapsed_s
                if self._spell.counter_s < -_RESET_AFTER_S:
                    self._end()
            return None
        self._lapse(time_s)
        if person and person.confidence >= _CLEAR_CONFIDENCE and person.postures[Posture.ON_FLOOR] < threshold:
            return self._off_the_floor(person.box, time_s)
        if self._spell and self.counts_unseen:
            return self._count(self._spell, self._spell.box, time_s, elapsed_s, settings)
        return None

    def _begin(self, person: Person, time_s: float, settings: Settings) -> None:
        if self._descended(person.box, time_s):
            self._spell = _Spell(Kind.FALL, time_s, person.box, time_s)
        elif _is_plain(person, settings):
            self._spell = _Spell(Kind.FOUND_ON_FLOOR, time_s, person.box, time_s)

    def _end(self) -> None:
        self._spell = self.alert = self._dismissed_box = None

    def _lapse(self, time_s: float) -> None:
        """So that stray looks, minutes apart, do not add up to an alert."""
        if self._spell is None or self.counts_unseen or (self.alert and not self.is_dismissed):
            return
        if time_s - self._spell.counted_at_s > (_DISMISSAL_LAPSES_AFTER_S if self.alert else _LAPSES_AFTER_S):
            self._end()

    def _count(self, spell: _Spell, box: Box, time_s: float, elapsed_s: float, settings: Settings) -> Alert | None:
        spell.counter_s += elapsed_s
        spell.box, spell.counted_at_s, spell.up_since_s, spell.seems_up = box, time_s, None, False
        hold_s = settings.fall_hold_s if spell.kind is Kind.FALL else settings.found_hold_s
        if self.alert or spell.counter_s < hold_s - 1e-6:
            return None
        self.alert = Alert(spell.kind, spell.down_at_s, time_s, box)
        return self.alert

    def _descended(self, box: Box, time_s: float) -> bool:
        """A posture that changes while the body stays put is a change of mind, not a descent."""
        return any(
            time_s - then_s <= _DESCENT_WINDOW_S and box.iou(before) < _SAME_PLACE_IOU
            for then_s, before in self._off_floor
        )

    def _off_the_floor(self, box: Box, time_s: float) -> Recovery | None:
        self._off_floor.append((time_s, box))
        while time_s - self._off_floor[0][0] > _DESCENT_WINDOW_S:
            self._off_floor.popleft()
        spell, alert = self._spell, self.alert
        # Nor is it getting up.
        if spell is None or (alert and box.iou(spell.box) >= _SAME_PLACE_IOU):
            return None
        spell.seems_up = spell.up_since_s is not None or not box.iou(spell.box)
        if spell.up_since_s is None:
            spell.up_since_s = time_s
        if time_s - spell.up_since_s < (_RECOVERED_AFTER_S if alert else _RESET_AFTER_S) - 1e-6:
            return None
        self._end()
        return Recovery(alert.id, spell.up_since_s) if alert else None
