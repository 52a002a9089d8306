"""The parts of pages that the socket keeps up to date. One reading of the home serves every viewer."""

from collections.abc import Callable, Hashable
from datetime import datetime, timedelta
from functools import cached_property
from itertools import groupby
from typing import Any, TypeVar

from django.db.models import Count, QuerySet
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language, gettext_lazy
from django.utils.translation import gettext as _

from alerts import duty
from alerts.delivery import channel_health, fallback
from alerts.models import Incident
from alerts.models.incident import belongs_to
from alerts.pictures import media
from cameras.models import CameraNode
from cameras.rules import obstacles
from cameras.rules.obstacles import Obstacle
from core.database import Trouble
from fallwatch.backup import nightly
from fallwatch.integrations import bridge
from fallwatch.portal import health
from fallwatch.portal.days import strips
from fallwatch.portal.family import cards as family_cards
from fallwatch.portal.family import status
from fallwatch.portal.live import board, tiles
from fallwatch.portal.live.viewers import Viewer
from fallwatch.server import power
from residents.models import Room, Site, User
from risk import latest

T = TypeVar("T")
Regions = dict[str, str | dict[str, str]]
"""A region's HTML, or that of each of its children by id, so that one can be replaced alone."""
BOARDS = ("board", "wall")
_NOT_WORKING = gettext_lazy("Fallwatch is not working properly, so you may not be told of a fall.")


def whole(region: str | dict[str, str]) -> str:
    return region if isinstance(region, str) else "".join(region.values())


def for_template(rendered: Regions) -> dict[str, SafeString]:
    return {name: mark_safe(whole(region)) for name, region in rendered.items()}  # It is from our own templates.


def _banners(viewer: Viewer, faults: list[str], **more: object) -> str:
    """A fault's own words may name the staff whom it cuts off, so only those who may read such text are sent them."""
    is_told_why = viewer.is_staff and viewer.disclosure.has_text
    context = {"faults": faults, **more} if is_told_why else {"faults": [_NOT_WORKING] if faults else []}
    notices = fallback.instance().notices if viewer.answers_alerts else []
    unstored = [notice for notice in notices if viewer.disclosure.allows(notice.kind)]
    return render_to_string("live/banners.html", context | {"unstored": unstored, "shows": viewer.disclosure})


def without_database(viewer: Viewer, trouble: Trouble) -> str:
    """The banners for when the database cannot be read."""
    return _banners(viewer, [health.database_fault(trouble)])


class RecordsToFinish:
    """The falls that have no record yet. Counting them reads every fall there has been."""

    def __init__(self, now: datetime) -> None:
        awaiting = Incident.objects.awaiting_record().order_by()
        self._by_place = list(awaiting.values_list("room", "resident__room").annotate(Count("pk")))
        lately = Incident.objects.filter(closed_at__gt=now - timedelta(days=1))
        self._lately = list(awaiting.filter(pk__in=lately).values_list("called", "room", "resident__room"))
        self._own: dict[frozenset[int], int] = {}

    def count(self, user: User, room_ids: frozenset[int]) -> int:
        """Counts those of the user's own rooms and residents, and others to which they were called in the last day."""

        def is_own(room_id: int | None, lives_in: int | None) -> bool:
            return belongs_to(room_ids, happened_in=room_id, lives_in=lives_in)

        if room_ids not in self._own:
            self._own[room_ids] = sum(count for room_id, lives_in, count in self._by_place if is_own(room_id, lives_in))
        return self._own[room_ids] + sum(
            called == user.pk and not is_own(room_id, lives_in) for called, room_id, lives_in in self._lately
        )


class SlowParts:
    """What is costly to read and seldom changes. Sockets share these for some seconds, and a page reads its own."""

    def __init__(self, rooms: QuerySet[Room], site: Site, now: datetime) -> None:
        self._rooms, self._site, self.read_at = rooms, site, now

    @cached_property
    def records(self) -> RecordsToFinish:
        return RecordsToFinish(self.read_at)

    @cached_property
    def obstacles(self) -> dict[int, Obstacle]:
        return obstacles.of_rooms(self._rooms, self._site.day_of(self.read_at))

    @cached_property
    def scores(self) -> tiles.Scores:
        return latest.scores(None, self._site.day_of(self.read_at))


class Reading:
    """The home at one moment. Each part is read when someone first needs it."""

    def __init__(self, now: datetime, *, only_for: User | None = None, slow: SlowParts | None = None) -> None:
        self._now = now
        self._rooms = Room.objects.visible_to(only_for) if only_for else Room.objects.all()
        self._site = Site.get()
        self.slow = slow or SlowParts(self._rooms, self._site, now)
        self._shared: dict[Hashable, Any] = {}
        self._room_ids: dict[frozenset[int] | None, frozenset[int]] = {}

    def _once(self, key: Hashable, make: Callable[[], T]) -> T:
        """What is made may hold words, so only viewers with the same language share it."""
        key = get_language(), key
        if key not in self._shared:
            with timezone.override(self._site.zone):
                self._shared[key] = make()
        value: T = self._shared[key]
        return value

    @property
    def _faults(self) -> list[str]:
        return self._once("faults", lambda: list(dict.fromkeys(filter(None, health.faults(self._now).values()))))

    @cached_property
    def _unclosed(self) -> list[Incident]:
        return list(board.unclosed_incidents())

    @cached_property
    def _scores_for_cards(self) -> tiles.Scores:
        """An alert does not wait for the whole home's scores to be read."""
        residents = [each.resident_id for each in self._unclosed if each.resident_id]
        return latest.scores(residents, self._site.day_of(self._now))

    @property
    def room_tiles(self) -> dict[int, tiles.Tile]:
        def read() -> dict[int, tiles.Tile]:
            return tiles.of(self._rooms, self._unclosed, self.slow.scores, self.slow.obstacles, self._site, self._now)

        return self._once("tiles", read)

    def alarms(self, viewer: Viewer, page: str) -> Regions:
        """The regions that ring. Staff hear an alert on every page. A board shows it whole; the others lead there."""
        key = "banners", viewer.is_staff, viewer.answers_alerts, viewer.is_admin, viewer.disclosure
        regions: Regions = {"banners": self._once(key, lambda: self._banners(viewer))}
        if self._site.is_family_home and viewer.user and viewer.answers_alerts:
            name = "circle_alerts" if page == "family" else "ringing"
            regions[name] = self._once((name, viewer.user), lambda: self._circle_alerts(viewer, name))
        elif viewer.is_staff:
            name = "alerts" if page in BOARDS else "ringing"
            regions[name] = self._alerts(viewer, name)
        return regions

    def regions(self, viewer: Viewer, page: str) -> Regions:
        regions = self.alarms(viewer, page)
        if viewer.is_staff and page in BOARDS:
            regions["rooms"] = self._room_region(viewer)
        if viewer.user and page == "family":
            user = viewer.user
            regions["family"] = self._once(("family", user), lambda: self._family(user))
        return regions

    def _circle_alerts(self, viewer: Viewer, name: str) -> str:
        queue = family_cards.of(viewer, self._now)
        context = {"cards": queue, "ringing": [card for card in queue if card.rings], "home": self._site}
        return render_to_string(f"live/{name}.html", context | {"user": viewer.user})

    def _family(self, user: User) -> str:
        site, people = self._site, status.people(user, self._now)
        context: dict[str, object] = {"user": user, "home": site, "legend": strips.legend(_("Out of sight"))}
        if site.is_family_home and user.answers_alerts:
            # An alert's own card, above, says all that is known.
            context |= family_cards.notices(user, site, self._now) | {"has_cards": True}
        return render_to_string("live/family.html", context | {"people": people})

    def _banners(self, viewer: Viewer) -> str:
        if not viewer.is_staff:
            return _banners(viewer, self._faults)
        warnings = [
            *channel_health.warnings(for_admin=viewer.is_admin),
            *health.node_warnings(list(CameraNode.objects.all()), self._now, for_admin=viewer.is_admin),
            *filter(None, [nightly.warning(self._now), bridge.warning()] if viewer.is_admin else []),
        ]
        faults = [*self._faults, *filter(None, [power.warning()])]
        return _banners(viewer, faults, warnings=warnings, disk_is_full=not media.disk_has_room())

    @cached_property
    def _wings_of_rooms(self) -> list[tuple[int, int | None]]:
        return list(self._rooms.order_by().values_list("pk", "wing"))

    def _rooms_of(self, viewer: Viewer) -> frozenset[int]:
        if viewer.wings not in self._room_ids:
            self._room_ids[viewer.wings] = frozenset(pk for pk, wing in self._wings_of_rooms if viewer.sees_wing(wing))
        return self._room_ids[viewer.wings]

    def _visible(self, viewer: Viewer) -> tuple[Incident, ...]:
        """Does what `Incident.objects.visible_to` does, from the rows already read, so that viewers can share it."""
        return tuple(
            each for each in self._unclosed if each.is_for(self._rooms_of(viewer)) or each.pk in viewer.called_to
        )

    def cards(self, viewer: Viewer) -> list[board.Card]:
        return board.cards(viewer, self._visible(viewer), self._now)

    def _alerts(self, viewer: Viewer, name: str) -> str:
        def render() -> str:
            queue = self.cards(viewer)
            context = {"cards": queue, "ringing": [card for card in queue if card.rings], "shows": viewer.disclosure}
            scores = self._scores_for_cards if name == "alerts" else {}
            return render_to_string(f"live/{name}.html", context | {"scores": scores})

        user, visible = viewer.user, self._visible(viewer)
        is_personal = user and any(user.pk in (each.help_asked_by_id, each.drill_for_id) for each in visible)
        return self._once((name, visible, viewer.disclosure, user if is_personal else None), render)

    def _room_region(self, viewer: Viewer) -> dict[str, str]:
        records = self.slow.records.count(viewer.user, self._rooms_of(viewer)) if viewer.user else 0
        key = "rooms", viewer.is_admin, viewer.wings, viewer.disclosure, records
        return self._once(key, lambda: self._room_children(viewer, records))

    def _room_children(self, viewer: Viewer, records: int) -> dict[str, str]:
        """One flat list, so that a phone's style sheet can move the exceptions to the top."""
        visible, shows = self._rooms_of(viewer), viewer.disclosure
        own = [tile for pk, tile in self.room_tiles.items() if pk in visible]
        context = {
            "shows": shows,
            "unwatched": sum(not tile.coverage.is_whole for tile in own),
            "on_duty": self._once("on_duty", lambda: ", ".join(each.name for each in duty.on_duty_now())),
            "records_to_finish": records,
        }
        children: dict[str, str] = {"summary": render_to_string("live/summary.html", context)}
        for wing, group in groupby(own, lambda tile: tile.occupancy.room.wing):
            members = list(group)
            heading = {
                "wing": wing,
                "is_alone": len(members) == len(own),
                "has_quiet_room": not all(tile.is_exception for tile in members),
            }
            children[f"wing-{wing.pk if wing else 0}"] = render_to_string("live/wing.html", heading)
            children |= {f"room-{tile.occupancy.room.pk}": tile.html(shows) for tile in members}
        if not own:
            children["no-rooms"] = render_to_string("live/no_rooms.html", {"user": viewer.user})
        return children
