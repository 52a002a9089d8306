"""One camera's path from frames to alerts: the motion gate, the detector, the fall decision and the room's state."""

import logging
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field

from vision.falls import decision, lookback
from vision.falls.events import Alert, Kind, Recovery
from vision.falls.observation import Closed, Observation, Stance
from vision.falls.parameters import Parameters
from vision.falls.settings import Settings
from vision.falls.state import Phase, RoomState
from vision.media.frames import Frame
from vision.models.interface import PersonFinder
from vision.motion import picture_quality
from vision.motion.gate import Attention, Gate, changed_pixels
from vision.occupants.watch import Watch
from vision.room import gait, zones
from vision.room.memory import RoomMemory
from vision.room.orientation import Compass, Orientation
from vision.room.states import Situation
from vision.types import Person

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Look:
    """What one look at a camera's picture found."""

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
    """Those that no earlier look has given."""
    recoveries: tuple[Recovery, ...]
    possible_falls: tuple[Alert, ...] = ()
    checks: tuple[Alert, ...] = ()
    """Requests for someone to look in on a person who seems to be on the floor on purpose."""
    active_alerts: tuple[Alert, ...] = ()
    """Every alert whose person is still down and whose incident is open, so that one that was lost is given again."""
    situation: Situation = field(default_factory=Situation)
    orientation: Orientation = field(default_factory=Orientation)
    """The boxes of this look are in the picture as this turns it."""
    timings: tuple[gait.Timing, ...] = ()
    """The walks and rises that have just ended."""


class Pipeline:
    """Feeds one camera's frames to the fall decision, and keeps its state. Only one thread may use it."""

    def __init__(self, detector: PersonFinder, settings: Settings | None = None) -> None:
        self.settings = settings or Settings()
        self.zones: Sequence[zones.Zone] = ()
        self.orientation = Orientation()
        """Set this to what was last known, or to an administrator's choice. Frames are turned by it on their way in."""
        self.is_watched = False
        """Set this while someone looks in or tests the room, so that its figures keep up with them."""
        self._detector, self._compass, self._watch = detector, Compass(detector), Watch()
        self._begin_view()

    def _begin_view(self) -> None:
        self._gate = Gate(self._detector)
        self._past = lookback.KeptFrames(self._detector, self._parameters)
        self._state = RoomState(uuid.uuid4())

    @property
    def _parameters(self) -> Parameters:
        return Parameters(self.settings)

    @property
    def memory(self) -> RoomMemory:
        """Set this to what was stored, or to a new one if the camera has moved. Looks add to it. A turn drops it."""
        return self._watch.memory

    @memory.setter
    def memory(self, memory: RoomMemory) -> None:
        self._watch.remember(memory)

    @property
    def is_deciding(self) -> bool:
        """An alert or a recovery may be moments away, so looks must not wait for motion."""
        return self._state.is_deciding

    @property
    def has_open_episode(self) -> bool:
        """Someone may be down, and staff have not closed it."""
        return any(episode.phase is not Phase.DISMISSED for episode in self._state.episodes)

    @property
    def alert_ids(self) -> set[uuid.UUID]:
        """The alerts of people who have not been seen to get up, and whose incidents are not closed."""
        return {alert.id for alert in self._state.active_alerts}

    def step(self, frame: Frame) -> Look | None:
        return self.look(frame) if self.wants_look(frame) else None

    def wants_look(self, frame: Frame) -> bool:
        """Call this for every frame: it also keeps those that may show a descent."""
        for moving in self._gate.check_motion(frame.turned(self.orientation.turns)):
            self._past.keep(moving)
        return self._gate.is_due(frame.time_s, self._attention)

    @property
    def _attention(self) -> Attention:
        if self.is_deciding or self._watch.is_changing:
            return Attention.CONSTANT
        return Attention.CLOSE if self.is_watched else Attention.CALM

    @property
    def is_at_rest(self) -> bool:
        """Nothing is happening, so frames may be held back for as long as they show no change."""
        return self._attention is Attention.CALM and not self.has_open_episode and self._gate.is_at_rest

    @property
    def is_astir(self) -> bool:
        """Something has lately been seen to move, or the next look may settle the room's state."""
        return self._attention is not Attention.CALM or self._gate.is_astir

    def look(self, frame: Frame) -> Look:
        frame = frame.turned(self.orientation.turns)
        if self.memory.turns != self.orientation.turns:
            self.memory = RoomMemory(turns=self.orientation.turns)
        blind = picture_quality.judge(frame.thumbnail) is not picture_quality.PictureQuality.CLEAR
        observation, parameters = self._observe(frame, blind=blind), self._parameters
        if self._survey(frame, blind=blind):
            # Nothing that was drawn or seen in the old picture is where it was.
            self.zones = ()
            self._begin_view()
            return self.look(frame)
        self._state, requests = lookback.decide(self._state, observation, self._past, parameters)
        self._past.finish()
        self._gate.alerted = [each.last.box for each in self._state.episodes if each.phase is Phase.ALERTED]
        _report_faults(requests)
        thumbnail = frame.thumbnail if self._gate.thumbnail is None else self._gate.thumbnail
        timings = self._watch.step(observation, thumbnail, self._state.episodes, parameters, is_blind=blind)
        people = [stance.person for stance in observation.stances]
        raised = [request for request in requests if isinstance(request, Alert)]
        return Look(
            time_s=frame.time_s,
            people=tuple(person for person in people if person.confidence >= parameters.clear_confidence),
            floor_score=max((person.floor_score for person in people), default=0.0),
            someone_down=self._state.someone_down,
            alerting=any(episode.alert for episode in self._state.episodes),
            blind=blind,
            alerts=tuple(alert for alert in raised if alert.kind not in (Kind.POSSIBLE_FALL, Kind.LONG_SIT)),
            recoveries=tuple(request for request in requests if isinstance(request, Recovery)),
            possible_falls=tuple(alert for alert in raised if alert.kind is Kind.POSSIBLE_FALL),
            checks=tuple(alert for alert in raised if alert.kind is Kind.LONG_SIT),
            active_alerts=self._state.active_alerts,
            situation=self._watch.situation,
            orientation=self.orientation,
            timings=() if self.orientation.is_in_doubt else timings,
        )

    def _observe(self, frame: Frame, *, blind: bool) -> Observation:
        before, (height, width) = self._gate.thumbnail, frame.thumbnail.shape[:2]
        people = zones.apply(self.zones, self._gate.find(frame, is_deciding=self.is_deciding))
        return Observation(
            time_s=frame.time_s,
            stances=self._watch.corrected([Stance(frame.time_s, each, width / height) for each in people], self.zones),
            still_until_s=self._gate.still_until_s,
            changed=None if blind else changed_pixels(before, frame.thumbnail),
            zones=self.zones,
        )

    def _survey(self, frame: Frame, *, blind: bool) -> bool:
        """Now and then, looks at the room itself. Returns True if the picture must be turned."""
        known, people = self.orientation, self._gate.found
        survey = self._gate.survey(frame) if not blind and self._compass.wants_survey(frame) else None
        self.orientation = self._compass.read(known, frame, survey, people, may_turn=not self.has_open_episode)
        if survey and self.orientation.turns == known.turns and not self.orientation.is_in_doubt:
            self._watch.note_survey(survey)
        return self.orientation.turns != known.turns

    def interrupt(self) -> None:
        """The room has not been watched for a while, so its state is unknown. Whoever is down is not forgotten."""
        self._watch.interrupt()

    def dismiss(self, alert_id: uuid.UUID) -> None:
        """Tells the decision that staff have closed this alert's incident."""
        self._state, _ = decision.step(self._state, Closed(alert_id), self._parameters)


def _report_faults(requests: Sequence[decision.Request]) -> None:
    """A fault is raised, so that the camera shows as failing, unless that would lose an alert or a recovery."""
    faults = [request for request in requests if isinstance(request, decision.Fault)]
    if faults and len(faults) == len(requests):
        raise faults[0].error
    for fault in faults:
        logger.error("One person in the picture could not be followed", exc_info=fault.error)
