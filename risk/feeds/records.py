"""Streams the records of JSON or NDJSON, within limits of depth and size."""

import codecs
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

import ijson

from core import translation
from core.translation import gettext as _
from risk.feeds.types import FeedError
from sheets.pages import Cursor

MAX_DEPTH = 64
_MAX_RECORD_BYTES = 20_000_000
_MAX_RECORD_VALUES = 300_000
_MAX_DIGITS = 1000
_LISTS = frozenset(["entry", "Data Points", "data", "items", "readings", "records", "results", "values"])
_ONLY_DIGITS = bytes(48 if 48 <= byte <= 57 else 32 for byte in range(256))


class Record(NamedTuple):
    fields: dict[str, Any]
    list_name: str = ""
    """The key of the list that it came from."""
    outer: dict[str, Any] | None = None
    """What came before that list."""


def at(value: Any, *path: str | int) -> Any:
    """What lies along a path, or None if anything on the way has another shape."""
    for step in path:
        if isinstance(step, str):
            value = value.get(step) if isinstance(value, dict) else None
        else:
            value = value[step] if isinstance(value, list) and step < len(value) else None
    return value


def text_at(value: Any, *path: str | int) -> str:
    found = at(value, *path)
    return "" if found is None or isinstance(found, dict | list) else str(found).strip()


def list_at(value: Any, *path: str | int) -> list[Any]:
    found = at(value, *path)
    return found if isinstance(found, list) else []


class _Input:
    """Counts what one record has cost, since the parser holds a whole string before it reports it."""

    def __init__(self, file: IO[bytes]) -> None:
        self._cursor, self._first = Cursor(file), True
        self.bytes = self.values = 0

    def read(self, size: int) -> bytes:
        data = self._cursor.read(size) or b""
        if self._first and data:
            data, self._first = data.removeprefix(codecs.BOM_UTF8), False
        self.bytes += len(data)
        if self.bytes > _MAX_RECORD_BYTES:
            raise FeedError(_("One record in the JSON is larger than 20 MB."))
        if b"0" * _MAX_DIGITS in data.translate(_ONLY_DIGITS):
            raise FeedError(
                _("The JSON has a number of more than %(limit)s digits.") % {"limit": translation.number(_MAX_DIGITS)}
            )
        return data


_Events = Iterator[tuple[str, Any]]


def _value(event: str, value: Any, events: _Events, cost: _Input, depth: int) -> Any:
    cost.values += 1
    if depth > MAX_DEPTH:
        raise FeedError(_("The JSON is nested more than %(limit)s deep.") % {"limit": MAX_DEPTH})
    if cost.values > _MAX_RECORD_VALUES:
        raise FeedError(
            _("One record in the JSON has more than %(limit)s values.")
            % {"limit": translation.number(_MAX_RECORD_VALUES)}
        )
    if event == "start_map":
        return {key: _value(*next(events), events, cost, depth + 1) for _event, key in _until("end_map", events)}
    if event == "start_array":
        return [_value(*item, events, cost, depth + 1) for item in _until("end_array", events)]
    return value


def _until(end: str, events: _Events) -> _Events:
    while (item := next(events))[0] != end:
        yield item


def _items(events: _Events, cost: _Input, name: str, outer: dict[str, Any]) -> Iterator[Record]:
    held = cost.bytes, cost.values
    for item in _until("end_array", events):
        value = _value(*item, events, cost, 2)
        cost.bytes, cost.values = held
        if isinstance(value, dict):
            yield Record(value, name, outer)


def _document(events: _Events, cost: _Input) -> Iterator[Record]:
    fields: dict[str, Any] = {}
    had_list = False
    for _event, key in _until("end_map", events):
        event, value = next(events)
        if event == "start_array" and (key in _LISTS or key.startswith("activities-")):
            had_list = True
            yield from _items(events, cost, key, fields)
        else:
            fields[key] = _value(event, value, events, cost, 2)
    if not had_list:
        yield Record(fields)


def records(file: IO[bytes]) -> Iterator[Record]:
    """Each object at the top, in a list at the top, or in a list such as a Bundle's entries."""
    cost = _Input(file)
    events = ijson.basic_parse(cost, multiple_values=True, buf_size=1 << 18)
    try:
        for event, _content in events:
            if event == "start_map":
                yield from _document(events, cost)
            elif event == "start_array":
                yield from _items(events, cost, "", {})
            cost.bytes = cost.values = 0
    except (ijson.JSONError, ValueError, ArithmeticError) as error:
        reason = error.args[0].decode(errors="replace") if error.args and isinstance(error.args[0], bytes) else error
        raise FeedError(
            _("The JSON is damaged or cut short (%(reason)s).") % {"reason": str(reason).splitlines()[0][:80]}
        ) from error
