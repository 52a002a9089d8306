"""The JSON that Fitbit and Google Fit export."""

from collections.abc import Iterable, Iterator
from datetime import timedelta

from risk.feeds import headings, units
from risk.feeds.records import Record, at, text_at
from risk.feeds.source import Source
from risk.feeds.types import Kind, NoReadingsError, QuestionError, Reading, Span
from sheets import numbers, times

_FITBIT_DAILY = (Kind.RESTING_HEART_RATE, Kind.SITTING_MIN)
_FITBIT_EFFORTS = ("lightly", "moderately", "very")
_GOOGLE_KINDS = {
    "com.google.step_count.delta": (Kind.STEPS,),
    "com.google.heart_rate.bpm": (Kind.HEART_RATE,),
    "com.google.blood_pressure": headings.PRESSURE,
    "com.google.oxygen_saturation": (Kind.SPO2,),
    "com.google.body.temperature": (Kind.TEMPERATURE,),
}
_GOOGLE_STANDING = "1"


def is_fitbit(record: Record) -> bool:
    return {"dateTime", "value"} <= record.fields.keys()


def _fitbit_value(source: Source, record: Record, named: Kind | None) -> tuple[Kind, str]:
    value = record.fields.get("value")
    if at(value, "bpm") is not None:
        return Kind.HEART_RATE, text_at(value, "bpm")
    if record.list_name == "activities-heart":
        return Kind.RESTING_HEART_RATE, text_at(value, "restingHeartRate")
    if isinstance(value, dict):
        if named is Kind.RESTING_HEART_RATE or value.keys() == {"date", "value", "error"}:
            return Kind.RESTING_HEART_RATE, text_at(value, "value")
        if named is Kind.HEART_RATE:
            raise ValueError("It lacks its “bpm”.")
        raise NoReadingsError("This Fitbit file lacks steps, heart rate and active minutes.")
    if kind := source.options.kind or named or headings.kind_in_name(record.list_name):
        return kind, text_at(value)
    raise QuestionError("Neither the records nor the file’s name say what each “value” is.", "kind")


def read_fitbit(source: Source, records: Iterable[Record]) -> Iterator[Reading]:
    # Fitbit writes the month first in every country.
    clock = times.Clock(source.options.zone, lambda _: "mdy")
    named = headings.kind_in_name(source.stem)
    # A day's walking comes in three files. Set a second apart, they add up and do not replace each other.
    effort = next((n for n, name in enumerate(_FITBIT_EFFORTS) if name in source.stem.casefold()), 0)
    for number, record in enumerate(records, 1):
        try:
            kind, figure = _fitbit_value(source, record, named)
            source.found("Fitbit")
            value = numbers.parse(figure) if figure else None
            if value is None or (value == 0 and not kind.adds_up):
                source.skip("entries with no value")
                continue
            moment = clock.read(text_at(record.fields, "dateTime"))
            is_whole = kind in _FITBIT_DAILY or not (moment.has_time or kind is Kind.WALKING_MIN)
            span = Span.DAY if is_whole else Span.MOMENT
            time = moment.time + timedelta(seconds=effort)
            yield from source.checked(f"Entry {number}", time, {kind: units.converted(kind, value)}, "Fitbit", span)
        except ValueError as error:
            source.refuse(f"Entry {number}", error)


def is_google_fit(record: Record) -> bool:
    return "fitValue" in record.fields


def _google_figure(record: Record, index: int) -> str:
    value = at(record.fields, "fitValue", index, "value")
    return text_at(value, "fpVal") or text_at(value, "intVal")


def read_google_fit(source: Source, records: Iterable[Record]) -> Iterator[Reading]:
    clock = times.Clock(source.options.zone)
    for number, record in enumerate(records, 1):
        name = text_at(record.fields, "dataTypeName")
        if not (kinds := _GOOGLE_KINDS.get(name)):
            raise NoReadingsError(f"This Google Fit file holds “{name[:60]}”, and lacks steps and vital signs.")
        source.found("Google Fit")
        if kinds == headings.PRESSURE and _google_figure(record, 2) == _GOOGLE_STANDING:
            kinds = tuple(headings.STANDING[kind] for kind in kinds)
        # An export repeats the same steps in raw, cleaned and merged streams, so each counts as a device.
        stream = (text_at(record.outer, "Data Source") or source.stem).replace(f"{name}:", "")
        device = f"Google Fit {stream[-85:]}" if Kind.STEPS in kinds else "Google Fit"
        try:
            values = {k: units.converted(k, numbers.parse(_google_figure(record, n))) for n, k in enumerate(kinds)}
            time = clock.read(text_at(record.fields, "startTimeNanos")).time
            yield from source.checked(f"Point {number}", time, values, device)
        except ValueError as error:
            source.refuse(f"Point {number}", error)
