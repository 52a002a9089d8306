"""Changes from a resident's own usual."""

from collections.abc import Mapping
from typing import NamedTuple


class Drift(NamedTuple):
    text: str
    topic: str
    change: float
    """The least that counts. It is negative where less is worse."""
    least_usual: float | None = None
    """Makes `change` a share of the usual, which must be at least this for a share to mean much."""

    def is_met(self, usual: float, now: float) -> bool:
        if self.least_usual is None:
            return (now - usual) / self.change >= 1
        return usual >= self.least_usual and (now - usual) / usual / self.change >= 1

    def words(self, usual: float, now: float) -> str:
        return self.text.format(usual=usual, now=now, share=abs(now - usual) / usual if usual else 0)


DRIFTS = {
    "systolic": Drift("Systolic pressure is down to {now:.0f}, from their usual {usual:.0f}", "low_pressure", -20),
    "heart_rate": Drift("Pulse is up to {now:.0f}, from their usual {usual:.0f}", "pulse", 15),
    "resting_heart_rate": Drift("Resting pulse is up to {now:.0f}, from their usual {usual:.0f}", "pulse", 10),
    "spo2": Drift("Oxygen saturation is down to {now:.0f}%, from their usual {usual:.0f}%", "oxygen", -3),
    "steps": Drift("Steps are down to {now:,.0f} a day, from their usual {usual:,.0f}", "less_active", -0.3, 300),
    "on_feet_min": Drift("On their feet {share:.0%} less than usual", "less_active", -0.3, 15),
    "room_on_feet_min": Drift("On their feet in their room {share:.0%} less than usual", "less_active", -0.3, 15),
    "walking_speed": Drift("Walking {share:.0%} slower than usual", "slow", -0.15, 0.1),
    "room_pace": Drift("Walking {share:.0%} slower than usual in their room", "slow", -0.15, 0.05),
    "room_stands": Drift("Standing up from sitting {share:.0%} less often than usual", "rising", -0.4, 0.5),
    "night_risings": Drift("Up {now:.0f} times a night, against their usual {usual:.0f}", "night", 2),
}


def found(usual_and_now: Mapping[str, tuple[float, float]]) -> dict[str, str]:
    """Each topic's drift in words. Two devices that see the same change count once."""
    met = ((DRIFTS[name], pair) for name, pair in reversed(list(usual_and_now.items())))
    return {drift.topic: drift.words(*pair) for drift, pair in met if drift.is_met(*pair)}
