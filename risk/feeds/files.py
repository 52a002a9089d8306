"""Finds out what a file is from its contents, and hands it to its reader."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import tzinfo
from itertools import chain, islice
from typing import IO

from core import translation
from core.translation import gettext as _
from core.translation import gettext_noop, ngettext
from risk.feeds import apple, archives, days, fhir, trackers, withings
from risk.feeds.records import Record, records, text_at
from risk.feeds.sensors import recordings
from risk.feeds.source import Source
from risk.feeds.tables import headings, table_reader
from risk.feeds.types import FeedError, NoReadingsError, Options, Reading, Report
from sheets import SheetError, columns, pages

_HEADER_WITHIN_ROWS = 30
_FOREIGN_ZIPS = {
    "log.bin": gettext_noop("The file is ActiGraph’s own .gt3x format. Export it from ActiLife as CSV."),
    "content.xml": gettext_noop("The file is an OpenDocument sheet. Save it as xlsx or CSV."),
    "Index/Document.iwa": gettext_noop("The file is a Numbers sheet. Export it as xlsx or CSV."),
}


def _headings_in(cells: list[str]) -> int:
    return sum(1 for cell in cells[:100] if headings.meaning(cell.strip())) + len(recordings.columns_in(cells))


def _page(source: Source, page: pages.Page, owner: str = "") -> Iterator[Reading]:
    if recording := recordings.find(page):
        # These two load NumPy.
        from risk.feeds.sensors import accelerometer, actigraph

        return accelerometer.read(source, recording) if recording.is_raw else actigraph.read(source, recording)
    if any(withings.is_header(cells) for _, cells in islice(page.rows(), _HEADER_WITHIN_ROWS)):
        return withings.read(source, page)
    return table_reader.read(source, page, owner)


def _renamed(source: Source, page: pages.Page) -> pages.Page:
    """With the headings that a user has explained replaced by known ones. A unit in brackets stays."""

    def known(cell: str) -> str:
        if (chosen := source.options.headings.get(columns.key(cell))) is None or headings.meaning(cell):
            return cell
        source.report.unknown_headings[cell[:100]] = None
        return chosen + "".join(cell.partition("(")[1:])

    def rows() -> pages.Rows:
        all_rows = page.rows()
        yield from ((number, list(map(known, cells))) for number, cells in islice(all_rows, _HEADER_WITHIN_ROWS))
        yield from all_rows

    return replace(page, rows=rows) if source.options.headings else page


def _table(source: Source) -> Iterator[Reading]:
    tabs = [_renamed(source, tab) for tab in pages.read(source.file, _headings_in) if any(tab.rows())]
    if not tabs:
        raise NoReadingsError(_("The file is empty."))
    used = [tab for tab in tabs if len(tabs) > 1 and table_reader.is_on(source, tab)] or tabs[:1]
    for tab in tabs:
        if tab not in used:
            source.report.note(_("The tab “%(title)s” has no table of readings.") % {"title": tab.title})
        elif len(used) == 1:
            yield from _page(source, tab)
        else:
            # Tabs that name nobody may each be one resident's, and must not be merged.
            yield from _page(replace(source, within=_("Tab “%(title)s”") % {"title": tab.title}), tab, owner=tab.title)


def _flat_rows(source: Source) -> pages.Rows:
    """Records such as Garmin's, as the rows of a table."""
    header: list[str] = []
    for number, record in enumerate(records(source.file), 1):
        if len(keys := sorted(filter(headings.meaning, record.fields))) < 2:
            continue
        if keys != header:
            header = keys
            yield number, header
        if any(cells := [text_at(record.fields, key) for key in keys]):
            yield number, cells


def _json(source: Source) -> Iterator[Reading]:
    rest = records(source.file)
    opening: list[Record] = list(islice(rest, 3))
    if not opening:
        raise NoReadingsError(_("The JSON has no records."))
    for is_theirs, reader in (
        (fhir.is_fhir, fhir.read),
        (trackers.is_fitbit, trackers.read_fitbit),
        (trackers.is_google_fit, trackers.read_google_fit),
    ):
        if any(map(is_theirs, opening)):
            return reader(source, chain(opening, rest))
    page = pages.Page("", lambda: _flat_rows(source))
    if sum(1 for record in opening for key in record.fields if headings.meaning(key)) <= len(opening):
        raise NoReadingsError(
            _("The JSON is not FHIR, Fitbit or Google Fit, and its records lack a date and a reading.")
        )
    return table_reader.read(source, page, noun="record")


def _plain(source: Source) -> Iterator[Reading]:
    head = source.head(4096).removeprefix(codecs.BOM_UTF8).lstrip()
    if not head:
        raise NoReadingsError(_("The file is empty."))
    try:
        if re.match(rb"<[?!\w]", head):
            yield from apple.read(source)
        elif re.match(rb'\{\s*("|\}|$)|\[\s*([\[\]{"\d]|$)', head):
            yield from _json(source)
        else:
            yield from _table(source)
    except SheetError as error:
        raise FeedError(str(error)) from error


def _zipped(source: Source) -> Iterator[Reading]:
    archive = archives.open_zip(source)
    names = set(archive.namelist())
    for name in names & _FOREIGN_ZIPS.keys():
        raise FeedError(_(_FOREIGN_ZIPS[name]))
    try:
        yield from _table(source) if "xl/workbook.xml" in names else archives.read_zip(source, archive, _plain)
    except SheetError as error:
        raise FeedError(str(error)) from error


def _any(source: Source) -> Iterator[Reading]:
    start = source.head(4)
    if start in (b"PK\x03\x04", b"PK\x05\x06"):
        return _zipped(source)
    return archives.read_gzip(source, _plain) if start.startswith(b"\x1f\x8b") else _plain(source)


def _nothing_left(report: Report) -> FeedError:
    if not report.refused:
        return NoReadingsError(
            " ".join([_("The file has no readings of vital signs or activity."), *report.remarks(), *report.warnings])
        )
    listed = report.refused[:5]
    if more := report.refused_count - len(listed):
        listed.append(
            ngettext("And %(count)s more.", "And %(count)s more.", more) % {"count": translation.number(more)}
        )
    return FeedError(" ".join(listed))


def read(file: IO[bytes], name: str, options: Options, report: Report) -> Iterator[Reading]:
    """Streams a seekable file's readings. A `FeedError` can come at any point, and voids those before it."""
    size, told = max(file.seek(0, io.SEEK_END), 1), 0.0

    def tick() -> None:
        nonlocal told
        if options.progress and told + 0.002 <= (share := file.tell() / size) < 1:
            options.progress(told := share)

    source = Source(file, name, options, report, tick)
    count = 0
    for count, reading in enumerate(days.only_worn(days.without_repeats(_any(source), source), source), 1):
        if count % 2000 == 0:
            tick()
        yield reading
    if not count:
        raise _nothing_left(report)
    if options.progress:
        options.progress(1.0)


def read_fhir(body: bytes, zone: tzinfo, report: Report | None = None) -> list[Reading]:
    """The readings of an Observation, a Bundle or NDJSON: all of them, or a `FeedError`."""
    source = Source(io.BytesIO(body), "", Options(zone), report or Report())
    readings = list(days.only_worn(fhir.read(source, records(source.file)), source))
    if source.report.refused or not readings:
        raise _nothing_left(source.report)
    return readings
