"""Keeps one camera's occupants and its room's memory from look to look, for the pipeline."""

import logging
import math
from collections.abc import Sequence

from vision.falls import parameters
from vision.falls.observation import Observation, Stance
from vision.falls.state import Episode
from vision.motion import picture_quality
from vision.occupants import decision, lessons, movement, places
from vision.occupants.parameters import Parameters
from vision.occupants.state import Evidence, Occupancy, Role
from vision.room import gait
from vision.room.memory import RoomMemory
from vision.room.states import Situation, State
from vision.room.zones import Zone
from vision.types import Image, Survey

logger = logging.getLogger(__name__)


class Watch:
    def __init__(self) -> None:
        self.memory = RoomMemory()
        self._room, self._gait, self._p = Occupancy(), gait.Progress(), Parameters()
        self._thumbnail: Image | None = None
        self._time_s = -math.inf

    @property
    def situation(self) -> Situation:
        return self._room.situation

    @property
    def is_changing(self) -> bool:
        return decision.is_changing(self._room, self._p)

    def remember(self, memory: RoomMemory) -> None:
        """Another memory belongs to another view, in which nobody is where they were."""
        if memory.id != self.memory.id:
            self.interrupt()
        self.memory = memory

    def interrupt(self) -> None:
        self._room, self._gait, self._thumbnail = decision.interrupted(self._room, self._time_s), gait.Progress(), None

    def note_survey(self, survey: Survey) -> None:
        people = (figure.box for figure in self._room.figures if figure.role is not Role.SHAPE)
        self.memory = self.memory.with_survey(survey.surfaces, hidden=people)

    def corrected(self, stances: Sequence[Stance], zones: Sequence[Zone]) -> list[Stance]:
        """What the fall decision is to be told, given what the memory knows of the floor."""
        return [places.on_known_floor(stance, self.memory, zones, self._p) for stance in stances]

    def step(
        self,
        observation: Observation,
        thumbnail: Image,
        episodes: Sequence[Episode],
        falls: parameters.Parameters,
        *,
        is_blind: bool,
    ) -> tuple[gait.Timing, ...]:
        """`thumbnail` is of the picture that the detector last saw. A fault here must not hold up an alert."""
        self._time_s, self._p = observation.time_s, Parameters(falls)
        try:
            moved = movement.between(self._thumbnail, thumbnail)
            seen = Evidence(
                self._time_s,
                observation.stances,
                moved,
                self.memory,
                observation.zones,
                episodes,
                is_blind,
                picture_quality.black_share(thumbnail),
            )
            before, self._room = self._room, decision.step(self._room, seen, self._p)
            self._thumbnail, self.memory = thumbnail, lessons.learnt(before, self._room, seen, self._p)
            self._gait, self.memory, timings = gait.step(self._gait, self.memory, self._sight(thumbnail))
        except Exception:
            logger.exception("The room's state could not be worked out")
            self.interrupt()
            return ()
        return timings

    def _sight(self, thumbnail: Image) -> gait.Sight:
        resident, situation, (height, width) = self._room.resident, self.situation, thumbnail.shape
        is_alone = not situation.has_company and situation.state not in (State.ON_FLOOR, State.UNKNOWN)
        person = resident.last.person if resident and resident.last.time_s == self._time_s and is_alone else None
        return gait.Sight(self._time_s, person, width / height)
