"""From one day's inputs to a score of 0 to 100, and its reasons. docs/risk.md gives the formula in words."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from risk.inference import dbn, drift, fuzzy, morse
from risk.inference.bands import Band, Level
from risk.inference.shipped import Model

FALL_POINTS = {7: 25, 30: 20, 90: 10}
"""By the most days since the last fall."""
_REPEATED_FALL_POINTS = 5
_POSSIBLE_FALL_POINTS, _POSSIBLE_FALL_DAYS = 5, 14
_DRIFT_POINTS, _MOST_DRIFTS = 6, 3
_FALL_FLOOR_DAYS = 30
_EMERGENCY_FLOOR = 90
_UNKNOWN_SEVERITY = 0.5
_LITTLE_ON_FEET_MIN = 180
_SLOW_M_S = 0.8
_FINDING_WEIGHTS = (0, 3, 15, 30, 100)


@dataclass(frozen=True)
class Inputs:
    signs: Mapping[str, fuzzy.Range] = field(default_factory=dict)
    overrides: Mapping[str, float] = field(default_factory=dict)
    minutes: dbn.Minutes | None = None
    speed_m_s: float | None = None
    history: dbn.History | None = None
    morse_total: int | None = None
    fell_by_morse: bool = False
    """A fall before admission, or in hospital, is known only from the assessment."""
    fall_days_ago: Sequence[int] = ()
    possible_fall_days_ago: Sequence[int] = ()
    usual_and_now: Mapping[str, tuple[float, float]] = field(default_factory=dict)


class Reason(NamedTuple):
    topic: str
    text: str
    weight: float
    """Orders the reasons. For falls and drifts it is also the points that they add."""


@dataclass(frozen=True)
class Result:
    value: int | None
    """None without either feed: nothing known is not Low."""
    vitals: Level | None
    activity: Band | None
    reasons: list[Reason]


def _ago(days: int) -> str:
    return ("today", "yesterday")[days] if days < 2 else f"{days} days ago"


def _falls(inputs: Inputs) -> Iterator[Reason]:
    if falls := [days for days in inputs.fall_days_ago if days <= max(FALL_POINTS)]:
        points = max(points for within, points in FALL_POINTS.items() if min(falls) <= within)
        if len(falls) == 1:
            yield Reason("fall", f"Fell {_ago(falls[0])}", points)
        else:
            text = f"{len(falls)} falls in 3 months, the last {_ago(min(falls))}"
            yield Reason("fall", text, points + _REPEATED_FALL_POINTS)
    elif inputs.fell_by_morse:
        yield Reason("fall", "Fell in the 3 months before their Morse assessment", min(FALL_POINTS.values()))
    if possible := [days for days in inputs.possible_fall_days_ago if days <= _POSSIBLE_FALL_DAYS]:
        yield Reason("possible_fall", f"The camera saw a possible fall {_ago(min(possible))}", _POSSIBLE_FALL_POINTS)


def _activity_reasons(inputs: Inputs, minutes: dbn.Minutes, band: Band) -> list[Reason]:
    speed, history, on_feet = inputs.speed_m_s, inputs.history or dbn.History(), 5 * round(sum(minutes) / 5)
    time_up = f"On their feet about {on_feet} minutes a day"
    candidates = [
        (on_feet < _LITTLE_ON_FEET_MIN, "inactive", time_up),
        (speed is not None and speed < _SLOW_M_S, "slow", f"Walks slowly: {speed or 0:.2f} m/s"),
        (history.gait, "gait", "Walks with difficulty" if history.gait == 1 else "Walks weakly"),
        (history.forgets, "forgets", "Overestimates or forgets their limits"),
        (history.aid, "aid", "Needs support to walk"),
    ]
    weight = (1, 5, 16)[band]
    reasons = [Reason(topic, text, weight) for holds, topic, text in candidates if holds]
    return reasons or ([Reason("inactive", time_up, weight)] if band else [])


def _floor(inputs: Inputs, vitals: Level | None) -> int:
    if vitals is Level.EMERGENCY:
        return _EMERGENCY_FLOOR
    fell = any(days <= _FALL_FLOOR_DAYS for days in inputs.fall_days_ago)
    return Band.MODERATE.scores[0] if fell or morse.band(inputs.morse_total or 0) is Band.HIGH else 0


def _joined(model: Model, vitals: Level | None, activity: Band | None) -> Band | None:
    if vitals is None:
        return activity
    return vitals.band if activity is None else Band(model.table[vitals][activity])


def score(inputs: Inputs, model: Model) -> Result:
    vitals, activity, severities = None, None, []
    falls = list(_falls(inputs))
    drifts = [Reason(topic, text, _DRIFT_POINTS) for topic, text in drift.found(inputs.usual_and_now).items()]
    reasons = [*falls, *drifts]
    if inputs.signs:
        vitals, severity, findings = fuzzy.judge(inputs.signs, fuzzy.terms_with(inputs.overrides))
        severities.append(severity)
        reasons += [Reason(found.term.topic, str(found), _FINDING_WEIGHTS[found.level]) for found in findings]
    if inputs.minutes is not None:
        severities.append(float(model.network.output(dbn.features(inputs.minutes, inputs.speed_m_s, inputs.history))))
        activity = model.network.band(severities[-1])
        reasons += _activity_reasons(inputs, inputs.minutes, activity)
    if morse.band(inputs.morse_total or 0) is Band.HIGH:
        reasons.append(Reason("morse", f"Morse score {inputs.morse_total}: High", 4))
    reasons.sort(key=lambda reason: -reason.weight)
    if (band := _joined(model, vitals, activity)) is None:
        return Result(None, None, None, reasons)
    severities += [_UNKNOWN_SEVERITY] * (2 - len(severities))
    base = band.scores[0] + (len(band.scores) - 1) * sum(severities) / 2
    added = sum(reason.weight for reason in (*falls, *drifts[:_MOST_DRIFTS]))
    return Result(min(round(max(base + added, _floor(inputs, vitals))), 100), vitals, activity, reasons)
