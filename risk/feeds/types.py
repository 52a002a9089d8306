"""What every reader produces, and how it says what went wrong."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from enum import StrEnum
from typing import Literal, Self

from core import translation
from core.translation import gettext as _
from core.translation import gettext_noop
from sheets.dates import Order

MAX_LISTED = 100
GOOGLE_FIT = "Google Fit"
"""The device whose “inactive” time includes standing, and so is never taken for time sitting."""


def printable(text: str) -> str:
    """Without the control characters that would upset a terminal or a database."""
    return text if text.isprintable() else re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", text)


class Kind(StrEnum):
    """What was measured. Outside `lowest` to `highest` a value is a slip or a fault, however ill the person."""

    _label: str
    unit: str
    lowest: float
    highest: float

    def __new__(cls, value: str, label: str = "", unit: str = "", lowest: float = 0, highest: float = 0) -> Self:
        kind = str.__new__(cls, value)
        kind._value_ = value
        kind._label, kind.unit, kind.lowest, kind.highest = label, unit, lowest, highest
        return kind

    SYSTOLIC = "systolic", gettext_noop("systolic pressure"), "mmHg", 40, 300
    DIASTOLIC = "diastolic", gettext_noop("diastolic pressure"), "mmHg", 15, 200
    STANDING_SYSTOLIC = "standing_systolic", gettext_noop("standing systolic pressure"), "mmHg", 40, 300
    STANDING_DIASTOLIC = "standing_diastolic", gettext_noop("standing diastolic pressure"), "mmHg", 15, 200
    HEART_RATE = "heart_rate", gettext_noop("pulse"), "/min", 20, 250
    STANDING_HEART_RATE = "standing_heart_rate", gettext_noop("standing pulse"), "/min", 20, 250
    RESTING_HEART_RATE = "resting_heart_rate", gettext_noop("resting pulse"), "/min", 20, 250
    SPO2 = "spo2", gettext_noop("oxygen saturation"), "%", 50, 100
    BREATHING_RATE = "breathing_rate", gettext_noop("breathing rate"), "/min", 3, 80
    TEMPERATURE = "temperature", gettext_noop("temperature"), "°C", 25, 45
    WALKING_SPEED = "walking_speed", gettext_noop("walking speed"), "m/s", 0.01, 4
    STEPS = "steps", gettext_noop("steps"), "steps", 0, 100_000
    # The day on which the clocks go back has 1,500 minutes.
    SITTING_MIN = "sitting_min", gettext_noop("time sitting or lying"), "min", 0, 1500
    STANDING_MIN = "standing_min", gettext_noop("time standing"), "min", 0, 1500
    WALKING_MIN = "walking_min", gettext_noop("time walking"), "min", 0, 1500
    RUNNING_MIN = "running_min", gettext_noop("time running"), "min", 0, 1500
    JUMPING_MIN = "jumping_min", gettext_noop("time jumping"), "min", 0, 1500

    @property
    def label(self) -> str:
        return _(self._label)

    @property
    def adds_up(self) -> bool:
        """Whether a day's figure is the sum of one device's readings."""
        return self.unit in ("steps", "min")

    def objection(self, value: float) -> str | None:
        """Why the value cannot be true, if it cannot."""
        if self.lowest <= value <= self.highest:
            return None
        limit = (
            translation.number(self.highest, ",g")
            if self is Kind.STEPS
            else f"{translation.number(self.highest, 'g')} {self.unit}"
        )
        return _("%(value)s is not possible for %(kind)s (%(lowest)s to %(highest)s).") % {
            "value": translation.number(value, "g"),
            "kind": self.label,
            "lowest": translation.number(self.lowest, "g"),
            "highest": limit,
        }


PRESSURES = ((Kind.SYSTOLIC, Kind.DIASTOLIC), (Kind.STANDING_SYSTOLIC, Kind.STANDING_DIASTOLIC))


class Span(StrEnum):
    MOMENT = "moment"
    INTERVAL = "interval"
    """Part of a day. One device's intervals add up."""
    DAY = "day"
    """A whole day's total or average. It is never added to that device's intervals."""


@dataclass(frozen=True, slots=True)
class Reading:
    person: str
    """As the file names them. Empty where the file is about one unnamed person."""
    time: datetime
    """Aware. The start of an interval, or midnight in the site's zone where the file gives only a date."""
    kind: Kind
    value: float
    """In `kind.unit`."""
    device: str
    """The same in every export from one device. Totals of different devices must never be added."""
    span: Span = Span.MOMENT


@dataclass(frozen=True)
class Options:
    zone: tzinfo
    """For times that name no zone."""
    date_order: Order | None = None
    kind: Kind | None = None
    """What a bare “value” column holds, where the file's name does not say."""
    start: datetime | None = None
    """When a recording with no clock began."""
    rate_hz: float | None = None
    """Samples a second, for a recording with no clock."""
    progress: Callable[[float], None] | None = None
    """Called now and then with the share that has been read, from 0 to 1."""
    fitbit_times: Literal["utc", "local"] | None = None
    """The clock of Fitbit's per-minute JSON, where the files do not show it."""
    headings: Mapping[str, str] = field(default_factory=dict)
    """For a heading that is not known, by its `sheets.columns.key`, a known one that a user has said it means."""


@dataclass
class Report:
    """What a reader left out. It is complete once the last reading has been taken."""

    formats: list[str] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    """The first hundred values that cannot be true, each with its row."""
    refused_count: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    """What was rightly passed over, such as “days on which the device was not worn”, and how often.

    The keys are messages that are not yet translated, since one may be counted millions of times.
    """
    unknown_headings: dict[str, None] = field(default_factory=dict)
    """Those that mean nothing unless a user has said what."""
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    """What the file itself lacks, and the user must not overlook."""

    def refuse(self, where: str, why: str) -> None:
        self.refused_count += 1
        if len(self.refused) < MAX_LISTED:
            self.refused.append(printable(f"{where}: {why}"))

    def note(self, text: str) -> None:
        if len(self.notes) < MAX_LISTED and printable(text) not in self.notes:
            self.notes.append(printable(text))

    def warn(self, text: str) -> None:
        if text not in self.warnings:
            self.warnings.append(text)

    def remarks(self) -> list[str]:
        """The notes and what was skipped, as sentences."""
        skipped = [
            _("Left out: %(things)s (%(count)s).") % {"things": _(what), "count": translation.number(count)}
            for what, count in self.skipped.items()
        ]
        return self.notes + skipped


class FeedError(Exception):
    """The file cannot be imported. The message is fit to show to a user."""

    def __str__(self) -> str:
        return printable(super().__str__())


class NoReadingsError(FeedError):
    """The file is whole, but holds nothing that Fallwatch uses."""


class QuestionError(FeedError):
    """The file can be read once the user has given the `Options` named in `needs`."""

    def __init__(self, message: str, *needs: str) -> None:
        super().__init__(message)
        self.needs = needs


class AmbiguousDateOrderError(QuestionError):
    def __init__(self, example: str, *, may_be_year_first: bool = False) -> None:
        if may_be_year_first:
            question = _("The date order is ambiguous: “%(text)s” could have the day or year first.")
        else:
            question = _("The date order is ambiguous: “%(text)s” could have the day or month first.")
        super().__init__(question % {"text": example}, "date_order")
        self.example = example
