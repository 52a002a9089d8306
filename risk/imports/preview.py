"""Takes an uploaded file as far as its preview. What it writes counts for nothing until the batch is stored."""

import logging
import tempfile
import time
import uuid
from collections.abc import Iterable
from contextlib import closing
from datetime import datetime, timedelta
from typing import Any

from celery import signature
from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.http import QueryDict
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from core import locks
from residents.imports.mapping import ColumnMap
from residents.models import Site
from risk.feeds import Kind
from risk.imports import file_reader, name_matches, uploads
from risk.inference.labels import capitalised
from risk.models import Batch, Packet, Part
from sheets import SheetError, isolation

logger = logging.getLogger(__name__)

State = Batch.State
_READERS = 2
_ATTEMPTS = 3
_PRESUMED_DEAD = timedelta(minutes=5)
_KEPT_UNFINISHED = timedelta(days=1)
_ROWS_A_WRITE, _BYTES_A_WRITE = 200, 1_000_000
_READING_SHARE = 0.9
_CRASHED = {"error": ""}
"""The report of a reader that broke down. The page has the words for it."""


class _WithdrawnError(Exception):
    """The user cancelled, or another worker has taken over."""


def _let_others_write() -> None:
    """SQLite has one writer at a time and no queue, and an alert may be waiting."""
    time.sleep(0.03)


def queue(batch: Batch) -> None:
    transaction.on_commit(signature("risk.tasks.read_import", (str(batch.pk),)).delay, robust=True)


def _claim(pk: uuid.UUID, now: datetime) -> Batch | None:
    with transaction.atomic():
        locks.hold("imports")
        if Batch.objects.filter(state=State.READING).count() >= _READERS:
            return None
        waiting = Batch.objects.filter(pk=pk, state=State.WAITING)
        if not waiting.update(state=State.READING, attempts=F("attempts") + 1, worked_at=now, progress=0):
            return None
        return Batch.objects.get(pk=pk)


def _own_row(batch: Batch) -> QuerySet[Batch]:
    return Batch.objects.filter(pk=batch.pk, state=State.READING, attempts=batch.attempts)


def _touch(batch: Batch, **fields: Any) -> None:
    if not _own_row(batch).update(worked_at=timezone.now(), **fields):
        raise _WithdrawnError


def _write(batch: Batch, packets: list[Packet]) -> None:
    with transaction.atomic():
        _touch(batch, progress=_READING_SHARE)
        Packet.objects.bulk_create(packets)
    packets.clear()


@transaction.atomic
def _add_parts(batch: Batch, people: dict[str, Any], residents: dict[str, uuid.UUID | None]) -> dict[str, Part]:
    _touch(batch)
    parts = [Part(batch=batch, person=name, resident_id=residents[name], **people[name]) for name in people]
    return {part.person: part for part in Part.objects.bulk_create(parts)}


def _take(batch: Batch, messages: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    parts: dict[str, Part] = {}
    packets: list[Packet] = []
    for what, content in messages:
        if what == "progress":
            _touch(batch, progress=content * _READING_SHARE)
        elif what == "people":
            parts = _add_parts(batch, content, name_matches.suggest(batch, content))
        elif what == "packet":
            person, day, series, digest = content
            packets.append(Packet(part=parts[person], day=day, series=series, digest=digest))
            if len(packets) >= _ROWS_A_WRITE or sum(len(packet.series) for packet in packets) >= _BYTES_A_WRITE:
                _write(batch, packets)
                _let_others_write()
        else:
            _write(batch, packets)
            return dict(content)
    return _CRASHED


def _run_reader(batch: Batch) -> dict[str, Any]:
    job = batch.options | {"name": batch.name, "size_bytes": batch.size_bytes, "site_zone": Site.get().time_zone}
    job["headings"] = column_map().chosen
    # Not in the system's temporary folder, which may be held in memory.
    with tempfile.TemporaryFile(dir=settings.HOME) as whole:
        uploads.join(batch, whole)
        cpu_s = isolation.cpu_allowance_s(batch.size_bytes)
        try:
            with closing(isolation.run(file_reader.__name__, whole, job, cpu_s)) as messages:
                return _take(batch, messages)
        except SheetError as error:
            return {"error": str(error)}


def read(pk: uuid.UUID, now: datetime) -> None:
    """Reads a waiting file. What is said about it is stored in the language of whoever uploaded it."""
    if (batch := _claim(pk, now)) is None:
        return
    try:
        delete_parts(batch.parts.all())
        with translation.override(batch.options.get("language", settings.LANGUAGE_CODE)):
            report = _run_reader(batch)
    except _WithdrawnError:
        return
    except Exception:
        logger.exception("Import %s could not be read", pk)
        report = _CRASHED
    state = State.QUESTION if report.get("needs") else State.FAILED if "error" in report else State.PREVIEW
    may_be_read_again = state == State.QUESTION or (state == State.PREVIEW and report.get("unknown_headings"))
    if _own_row(batch).update(state=state, report=report, progress=1) and not may_be_read_again:
        uploads.remove(batch)


def column_map(data: QueryDict | None = None) -> ColumnMap:
    kinds = {
        "pulse": Kind.HEART_RATE,
        "systolic": Kind.SYSTOLIC,
        "diastolic": Kind.DIASTOLIC,
        "spo2": Kind.SPO2,
        "breathing rate": Kind.BREATHING_RATE,
        "temperature": Kind.TEMPERATURE,
        "steps": Kind.STEPS,
    }
    labels = {"resident": _("Name"), "time": _("Time"), "bp": _("Blood pressure")}
    return ColumnMap(
        "readings", labels | {name: capitalised(kind.label) for name, kind in kinds.items()}, data or QueryDict()
    )


def answer(batch: Batch, options: dict[str, Any]) -> None:
    """Reads the file again, now that more is known of it."""
    asking = Batch.objects.filter(pk=batch.pk, state=batch.state)
    if asking.update(state=State.WAITING, options=batch.options | options, attempts=0, progress=0):
        queue(batch)


def delete_parts(parts: QuerySet[Part]) -> None:
    packets = Packet.objects.filter(part__in=parts)
    while some := list(packets.values_list("pk", flat=True)[: _ROWS_A_WRITE // 4]):
        Packet.objects.filter(pk__in=some).delete()
        _let_others_write()
    if parts.exists():
        parts.delete()


def tidy_up(now: datetime) -> None:
    """Takes up what a restart interrupted, and deletes what was undone, left out or abandoned."""
    for batch in Batch.objects.filter(state=State.READING, worked_at__lt=now - _PRESUMED_DEAD):
        if batch.attempts < _ATTEMPTS:
            _own_row(batch).update(state=State.WAITING)
        elif _own_row(batch).update(state=State.FAILED, report=_CRASHED):
            uploads.remove(batch)
    unfinished = [state for state in State if state not in (State.STORED, State.DISCARDED)]
    if (old := Batch.objects.filter(state__in=unfinished, created_at__lt=now - _KEPT_UNFINISHED)).exists():
        old.update(state=State.DISCARDED)
    for batch in Batch.objects.filter(state=State.WAITING).order_by("created_at")[:_READERS]:
        queue(batch)
    delete_parts(Part.objects.filter(resident=None, batch__state=State.STORED))
    for batch in Batch.objects.filter(state=State.DISCARDED):
        uploads.remove(batch)
        delete_parts(batch.parts.all())
        Batch.objects.filter(pk=batch.pk).delete()
