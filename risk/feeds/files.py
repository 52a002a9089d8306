"""Finds out what a file is, and hands it to its reader."""

from collections.abc import Iterator
from datetime import tzinfo
from typing import IO

from risk.feeds.types import FeedError, Options, Reading, Report


def read(file: IO[bytes], name: str, options: Options, report: Report) -> Iterator[Reading]:
    """Streams a seekable file's readings. A `FeedError` can come at any point, and voids those before it."""
    raise FeedError("No reader knows this file.")


def read_fhir(body: bytes, zone: tzinfo) -> list[Reading]:
    """The readings of an Observation, a Bundle or NDJSON: all of them, or a `FeedError`."""
    raise FeedError("No reader knows this file.")
