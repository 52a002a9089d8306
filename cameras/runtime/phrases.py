"""The sentences that a camera node stores: its faults, and why a camera or an event could not be read."""

from datetime import datetime

from django.utils.dateformat import format as format_date
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from core import translation
from core.phrases import phrase


@phrase("node.detector_not_started")
def detector_not_started() -> str:
    return _("The detector has not started.")


@phrase("node.detector_stalled")
def detector_stalled() -> str:
    return _("The detector has stalled.")


@phrase("node.detector_failed")
def detector_failed(error: str) -> str:
    return _("The detector failed (%(error)s).") % {"error": error}


@phrase("node.overloaded")
def overloaded(every_s: float, wanted_s: float, carried: int, cameras: int) -> str:
    slowed = _(
        "This computer is overloaded. Rooms where someone moves are checked every %(every)s s instead of every "
        "%(wanted)s s, so a fall may alert late or be missed."
    )
    if carried:
        capacity = ngettext(
            "It can carry about %(carried)d of its %(cameras)d camera while the rooms are this busy.",
            "It can carry about %(carried)d of its %(cameras)d cameras while the rooms are this busy.",
            cameras,
        )
    else:
        capacity = ngettext(
            "It can carry none of its %(cameras)d camera while the rooms are this busy.",
            "It can carry none of its %(cameras)d cameras while the rooms are this busy.",
            cameras,
        )
    advice = _("Close other programs, use the cameras’ smaller streams, or add a computer.")
    values = {
        "every": translation.number(every_s, ".1f"),
        "wanted": translation.number(wanted_s, ".1f"),
        "carried": carried,
        "cameras": cameras,
    }
    return " ".join([slowed % values, capacity % values, advice])


@phrase("node.reading_failed")
def reading_failed(error: str) -> str:
    return _("Reading failed (%(error)s).") % {"error": error}


@phrase("node.event_lost")
def event_lost(at: str) -> str:
    """`at` is in ISO format, in the home's time zone."""
    return _(
        "A camera saw something at %(time)s, but its report was damaged before it could be stored. "
        "It may have been a fall. Check on every resident."
    ) % {"time": format_date(datetime.fromisoformat(at), "H:i, j M")}


@phrase("node.rang_from_memory")
def rang_from_memory() -> str:
    return _("The alert began to ring, but could not be stored until later")
