"""Which policy applies, what it says at a given time, and how to put that in words."""

from collections.abc import Sequence
from dataclasses import dataclass

from alerts.models import Policy, Step
from alerts.models.policy import Audience, Period
from residents.models import Resident, Room

REPEAT_EVERY_MIN = 2


@dataclass(frozen=True)
class Plan:
    steps: Sequence[Step]
    attend_within_min: int

    def at(self, night: bool) -> list[Step]:
        return [step for step in self.steps if step.period != (Period.DAY if night else Period.NIGHT)]

    def in_words(self) -> str:
        day, night = _in_words(self.at(night=False)), _in_words(self.at(night=True))
        calls = f"Tell {day}." if day == night else f"By day, tell {day}. At night, tell {night}."
        return (
            f"{calls} If still nobody acknowledges, call everyone every {_minutes(REPEAT_EVERY_MIN)}. "
            f"If nobody arrives within {_minutes(self.attend_within_min)} of acknowledging, ring again."
        )


def _minutes(count: int) -> str:
    return "1 minute" if count == 1 else f"{count} minutes"


def _in_words(steps: Sequence[Step]) -> str:
    words, waited_min = [], 0
    for index, step in enumerate(steps):
        joined = index == 0 or not steps[index - 1].wait_min
        words += [" and " * bool(index) if joined else f"; after {_minutes(waited_min)}, also ", step.whom]
        waited_min += step.wait_min
    return "".join(words)


def built_in() -> Plan:
    waits = {Audience.WING_ON_DUTY: 0, Audience.SHARED_CHANNELS: 2, Audience.ALL_ON_DUTY: 2, Audience.ADMINISTRATORS: 2}
    return Plan(
        [Step(audience=audience, wait_min=wait) for audience, wait in waits.items()], Policy().attend_within_min
    )


def stored(resident: Resident | None = None, room: Room | None = None) -> Policy | None:
    return Policy.objects.filter(resident=resident, room=room).first()


def plan_for(resident: Resident | None = None, room: Room | None = None) -> Plan:
    """The resident's own policy, else the room's, else the home's."""
    policy = (resident and stored(resident=resident)) or (room and stored(room=room)) or stored()
    return Plan(list(policy.steps.select_related("person")), policy.attend_within_min) if policy else built_in()
