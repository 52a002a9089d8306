"""A resident's last night, their week and what has changed, for relatives with whom they share that."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from alerts.models import Incident
from alerts.models.incident import Outcome
from cameras.models import Camera, Span
from cameras.models.camera import REPORT_LASTS
from cameras.states import figures, timelines
from cameras.states.intervals import Interval, clip
from care import gaps
from care.nights import last_night
from fallwatch.portal.days import strips
from fallwatch.portal.family import nights
from fallwatch.portal.family.nights import Night
from fallwatch.portal.tags import minutes
from residents.models import Resident, Room, Site
from residents.occupancy import Occupancy
from risk.charts import relatives

CHANGES = ("night", "sleepless", "bathroom", "slower", "slow_rising", "less_active", "rising")
"""The score's topics that compare someone's days with their own usual."""
_NIGHTS_FOR_USUAL, _DAYS_SHOWN = 14, 7
_LEAST_TO_SEE_A_CHANGE, _LEAST_IN_THE_WEEK = 10, 6


class Line(NamedTuple):
    day: date
    strip: strips.Strip
    summary: str


class Days(NamedTuple):
    night: Night
    story: list[str]
    week: list[Line]
    changes: list[str]


def is_shared(resident: Resident) -> bool:
    return resident.consent_family and resident.consent_family_activity


def _blind_rooms(main: Room, night: Night, now: datetime) -> Iterator[str]:
    """Their own timeline goes on while they are seen in one room, whatever has become of the other cameras."""
    # A camera that has been removed since was still counted on that night.
    lately = Span.objects.filter(room=OuterRef("pk"), ended_at__gt=night.start - timedelta(days=1))
    watched = Room.objects.of_dwelling(main.pk).filter(
        Exists(lately) | Exists(Camera.objects.filter(room=OuterRef("pk")))
    )
    end = min(night.end, now - REPORT_LASTS)
    stretches = gaps.stretches_in(watched, night.start, end)
    for room in watched if night.start < end else ():
        if missed := end - night.start - gaps.covered_time(stretches[room.pk], night.start, end):
            yield _("%(room)s was not fully watched for %(length)s.") % {"room": room, "length": minutes(missed)}


def _alert_in_words(alert: Incident, site: Site) -> str:
    values = {"time": f"{alert.down_at.astimezone(site.zone):%H:%M}", "room": alert.room, "name": alert.attended_by}
    if not alert.is_fall:
        lines = [_("There was an alert at %(time)s.")]
    else:
        lines = [_("They fell at %(time)s, in %(room)s.") if alert.room else _("They fell at %(time)s.")]
    if alert.attended_at:
        lines.append(_("%(name)s was with them %(length)s after the alert."))
        values["length"] = minutes(alert.attended_at - alert.alerted_at)
    return " ".join(lines) % values


def _changes(resident: Resident, recent: Sequence[Night], today: date) -> list[str]:
    """A change that has been seen is told whatever the cover. That there is none needs enough whole nights."""
    if found := relatives.reasons_about(CHANGES, resident, today):
        return found
    whole = [night.is_whole for night in recent]
    is_known = sum(whole) >= _LEAST_TO_SEE_A_CHANGE and sum(whole[:_DAYS_SHOWN]) >= _LEAST_IN_THE_WEEK
    if found is not None and is_known:
        return [_("No lasting change has been seen this week.")]
    return [_("Too little has been seen to say whether anything has changed.")]


def _week(
    intervals: Sequence[Interval], falls: Sequence[Incident], recent: Sequence[Night], site: Site, now: datetime
) -> Iterator[Line]:
    summaries = {night.day: nights.facts(night, site) for night in recent}
    for day in (figures.day_at(now, site) - timedelta(days=back) for back in range(_DAYS_SHOWN)):
        hours = figures.hours_of(day, site)
        # The days before their timeline begins would all look like gaps in cover.
        if intervals and intervals[0].started_at < hours.next_morning:
            fell_at = [fall.down_at for fall in falls if hours.morning <= fall.down_at < hours.next_morning]
            strip = strips.draw(clip(intervals, hours.morning, hours.next_morning), fell_at, hours, site, now)
            yield Line(day, strip, summaries.get(day, ""))


def days(resident: Resident, alerts: QuerySet[Incident], site: Site, now: datetime) -> Days | None:
    """None unless they share this, and have their dwelling to themselves. `alerts` are those the reader may see."""
    today = site.day_of(now)
    is_allowed = is_shared(resident) and timelines.is_allowed(resident)
    if not (is_allowed and resident.room and Occupancy(resident.room, today).sole_resident == resident):
        return None
    # To the minute, so that an open page is not sent a new strip every two seconds.
    until, last = now.replace(second=0, microsecond=0), last_night(site, now)
    evenings = [last - timedelta(days=back) for back in range(_NIGHTS_FOR_USUAL + 1)]
    start = figures.hours_of(evenings[-1], site).morning
    intervals = timelines.between(resident, start, until, site, now)
    real = list(alerts.filter(down_at__gte=start).exclude(outcome=Outcome.FALSE_ALARM))
    fell = [each for each in real if each.is_fall]
    night, *earlier = recent = [nights.night_of(day, intervals, site, until) for day in evenings]
    ended_at = max(night.end, night.morning) if night.was_in_bed else night.morning
    doubts = [_alert_in_words(each, site) for each in real[::-1] if night.start <= each.down_at <= ended_at]
    doubts += [] if night.unseen_s else _blind_rooms(resident.room, night, now)
    if intervals and intervals[0].started_at < night.end:
        story = nights.story(night, nights.usual_of(earlier), doubts, site)
    else:
        story = [_("Nothing of that night was seen."), *doubts]
    return Days(night, story, list(_week(intervals, fell, recent, site, until)), _changes(resident, recent, today))
