"""The site's files, wherever Django's storage keeps them."""

from collections.abc import Iterator

from django.apps.registry import Apps
from django.core.files.storage import default_storage
from django.db import models

from fallwatch.keeping import schema


def stored(folder: str = "") -> Iterator[str]:
    try:
        folders, names = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (folder + name for name in names)
    for inner in folders:
        yield from stored(f"{folder}{inner}/")


def named_by_rows(registry: Apps) -> set[str]:
    fields = schema.fields_of_kind(registry, models.FileField)
    return {name for model, field in fields for name in schema.filled_values(model, field).iterator()}


def upload_folders(registry: Apps) -> tuple[str, ...]:
    """Where a file matters only while a row names it."""
    places = (field.upload_to for _, field in schema.fields_of_kind(registry, models.FileField))
    folders = {place.partition("/")[0] for place in places if isinstance(place, str)}
    return tuple(f"{folder}/" for folder in folders - {""})
