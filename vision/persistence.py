"""The counter and threshold that turn one person's postures into one alert.

The counter runs in seconds while the person is on the floor. A stray look pauses it, and only
being seen elsewhere for a while resets it. Losing sight of the person never does.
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
_LANDED_S = 0.9
_EDGE = 0.02
_DESCENT_WINDOW_S = 8.0
_DESCENT_MAX_IOU = 0.6
_RESET_AFTER_S = 1.0
_RECOVERED_AFTER_S = 3.0
_CLEAR_CONFIDENCE = 0.4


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
    counter_s: float = 0.0
    up_since_s: float | None = None

    @property
    def outlasts_sight(self) -> bool:
        """Whoever was clearly seen to land is still there when hidden, unless they were leaving the picture."""
        at_edge = min(self.box.left, self.box.top, 1 - self.box.right, 1 - self.box.bottom) < _EDGE
        return self.kind is Kind.FALL and self.counter_s >= _LANDED_S and self.up_since_s is None and not at_edge


class FloorWatch:
    def __init__(self) -> None:
        self.alert: Alert | None = None
        self.dismissed = False
        """Staff have closed the alert's incident."""
        self._spell: _Spell | None = None
        self._off_floor: deque[tuple[float, Box]] = deque()
        self._last_look_s = 0.0

    def inherit(self, lost: "FloorWatch") -> None:
        """A quick fall can break the track. Where they stood before still counts as the descent."""
        self._off_floor = lost._off_floor.copy()

    @property
    def is_down(self) -> bool:
        return self._spell is not None

    @property
    def is_deciding(self) -> bool:
        """An alert or a recovery may be moments away, so looks must not wait for motion."""
        return self._spell is not None and (self.alert is None or self._spell.up_since_s is not None)

    def update(self, person: Person | None, time_s: float, settings: Settings) -> Alert | Recovery | None:
        elapsed_s, self._last_look_s = time_s - self._last_look_s, time_s
        threshold = settings.floor_threshold * (_KEEP_SHARE if self._spell else 1)
        if person and person.floor_score >= threshold:
            if self._spell:
                return self._count(self._spell, person.box, time_s, elapsed_s, settings)
            self._begin(person, time_s, settings)
        elif person and person.confidence >= _CLEAR_CONFIDENCE and person.postures[Posture.ON_FLOOR] < threshold:
            return self._off_the_floor(person.box, time_s)
        elif self._spell and self._spell.outlasts_sight:
            return self._count(self._spell, self._spell.box, time_s, elapsed_s, settings)
        return None

    def _begin(self, person: Person, time_s: float, settings: Settings) -> None:
        if self._descended(person.box, time_s):
            self._spell = _Spell(Kind.FALL, time_s, person.box)
        elif person.floor_score >= settings.floor_threshold + _UNSEEN_DESCENT_MARGIN:
            self._spell = _Spell(Kind.FOUND_ON_FLOOR, time_s, person.box)

    def _count(self, spell: _Spell, box: Box, time_s: float, elapsed_s: float, settings: Settings) -> Alert | None:
        spell.counter_s += elapsed_s
        spell.box, spell.up_since_s = box, None
        hold_s = settings.fall_hold_s if spell.kind is Kind.FALL else settings.found_hold_s
        if self.alert or spell.counter_s < hold_s - 1e-6:
            return None
        self.alert = Alert(spell.kind, spell.down_at_s, time_s, box)
        return self.alert

    def _descended(self, box: Box, time_s: float) -> bool:
        """A posture that changes while the body stays put is a change of mind, not a descent."""
        return any(
            time_s - then_s <= _DESCENT_WINDOW_S and box.iou(before) < _DESCENT_MAX_IOU
            for then_s, before in self._off_floor
        )

    def _off_the_floor(self, box: Box, time_s: float) -> Recovery | None:
        self._off_floor.append((time_s, box))
        while time_s - self._off_floor[0][0] > _DESCENT_WINDOW_S:
            self._off_floor.popleft()
        if self._spell is None:
            return None
        if self._spell.up_since_s is None:
            self._spell.up_since_s = time_s
        up_at_s, alert = self._spell.up_since_s, self.alert
        if time_s - up_at_s < (_RECOVERED_AFTER_S if alert else _RESET_AFTER_S) - 1e-6:
            return None
        self._spell, self.alert, self.dismissed = None, None, False
        return Recovery(alert.id, up_at_s) if alert else None
