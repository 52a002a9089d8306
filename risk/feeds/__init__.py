"""Turns health exports, care-home sheets and accelerometer files into readings. Nothing here uses Django."""

from risk.feeds.files import read, read_fhir
from risk.feeds.types import (
    AmbiguousDateOrderError,
    FeedError,
    Kind,
    NoReadingsError,
    Options,
    QuestionError,
    Reading,
    Report,
    Span,
)

__all__ = [
    "AmbiguousDateOrderError",
    "FeedError",
    "Kind",
    "NoReadingsError",
    "Options",
    "QuestionError",
    "Reading",
    "Report",
    "Span",
    "read",
    "read_fhir",
]
