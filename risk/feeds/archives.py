"""Zip and gzip files, read as they are unpacked and never written out."""

import gzip
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import IO, cast

from core import translation
from core.translation import gettext as _
from core.translation import gettext_noop
from risk.feeds.source import Source
from risk.feeds.types import FeedError, NoReadingsError, QuestionError, Reading

# Health exports shrink 10 to 50 times.
_MAX_RATIO = 200
_ALWAYS_ALLOWED_BYTES = 2_000_000
_MAX_UNPACKED_BYTES = 20_000_000_000
_MAX_MEMBERS = 100_000
_SUFFIXES = (".csv", ".tsv", ".json", ".ndjson", ".jsonl", ".xml")
# These have pulses or temperatures too, but not ones to judge a resident by.
_OTHER_THINGS = re.compile(r"(?i)(user)?(exercise|sleep)|(wrist|skin|device|computed)[ _]temperature")
_NOT_USED = gettext_noop("files in the archive with no vital signs or activity")
_DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)
_DAMAGED = gettext_noop("The archive is damaged or cut short. Download it again.")

Reader = Callable[[Source], Iterator[Reading]]


def _check_growth(packed_bytes: int, unpacked_bytes: int) -> None:
    if unpacked_bytes > max(_ALWAYS_ALLOWED_BYTES, _MAX_RATIO * packed_bytes):
        raise FeedError(
            _("The archive unpacks to more than %(limit)s times its size, as a zip bomb does.") % {"limit": _MAX_RATIO}
        )
    if unpacked_bytes > _MAX_UNPACKED_BYTES:
        raise FeedError(_("The archive unpacks to more than 20 GB."))


def read_gzip(source: Source, read: Reader) -> Iterator[Reading]:
    source.file.seek(0)
    try:
        with gzip.GzipFile(fileobj=source.file, mode="rb") as file:
            # Gzip states no size that can be trusted. Unpacking it first is quick, where reading its rows is not.
            while file.read(1 << 20):
                _check_growth(source.file.tell(), file.tell())
            yield from read(replace(source, file=cast(IO[bytes], file), name=source.name.removesuffix(".gz")))
    except _DAMAGE as error:
        raise FeedError(_(_DAMAGED)) from error


def open_zip(source: Source) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(source.file)
    except (*_DAMAGE, ValueError, OSError) as error:
        raise FeedError(_(_DAMAGED)) from error


def _members(source: Source, archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    everything = archive.infolist()
    if len(everything) > _MAX_MEMBERS:
        raise FeedError(_("The archive has more than %(limit)s files.") % {"limit": translation.number(_MAX_MEMBERS)})
    # Against the real size, since the members of a bomb can share their bytes.
    _check_growth(source.file.seek(0, 2), sum(member.file_size for member in everything))
    members = [
        member
        for member in everything
        if member.filename.lower().endswith(_SUFFIXES) and not PurePosixPath(member.filename).name.startswith(".")
    ]
    for member in members:
        _check_growth(member.compress_size, member.file_size)
        if member.flag_bits & 1:
            raise FeedError(_("The archive has a password. Unpack it, and import the files."))
        # Only deflate can be unpacked a little at a time.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or member.header_offset < 0:
            raise FeedError(_("The archive is packed in an unusual way. Unpack it, and import the files."))
    if not members:
        raise NoReadingsError(
            _("The archive lacks a CSV, JSON or XML file. Import a workbook or another zip on its own.")
        )
    return sorted(members, key=lambda member: member.header_offset)


def _member_readings(source: Source, read: Reader) -> Iterator[Reading]:
    """A whole account's export has many files that are none of Fallwatch's business."""
    started = False
    try:
        for reading in read(source):
            started = True
            yield reading
    except FeedError as error:
        asks = error.needs if isinstance(error, QuestionError) else ()
        if not started and (isinstance(error, NoReadingsError) or "kind" in asks):
            source.skip(_NOT_USED)
        elif asks:
            raise
        elif started:
            raise FeedError(f"{source.within}: {error}") from error
        else:
            source.report.refuse(source.within, str(error))


def read_zip(source: Source, archive: zipfile.ZipFile, read: Reader) -> Iterator[Reading]:
    # One answer about a bare “value” cannot be right for every file.
    options = replace(source.options, kind=None)
    try:
        for member in _members(source, archive):
            if _OTHER_THINGS.match(PurePosixPath(member.filename).name):
                source.skip(_NOT_USED)
                continue
            with archive.open(member) as file:
                within = PurePosixPath(member.filename).name[:100]
                inner = replace(source, file=file, name=member.filename, within=within, options=options)
                yield from _member_readings(inner, read)
            source.tick()
    except _DAMAGE as error:
        raise FeedError(_(_DAMAGED)) from error
