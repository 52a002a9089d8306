import uuid
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Self

from django.db import models
from django.db.models import OuterRef, Q
from django.urls import reverse
from django.utils import timezone
from django.utils.text import get_text_list
from django.utils.translation import gettext_lazy as _

from core.fields import PhraseField
from core.phrases import Phrase
from residents.models import Resident, Room, Stay, User
from residents.models.room import ViewMode


class Kind(models.TextChoices):
    FALL = "fall", _("Fall")
    FOUND_ON_FLOOR = "found_on_floor", _("Found on the floor")
    ENTERED = "entered", _("Fall entered by hand")
    TRIAL = "trial", _("Fall during a trial")
    POSSIBLE_FALL = "possible_fall", _("Possible fall")
    VITALS = "vitals", _("Emergency vital signs")
    RISK_RISE = "risk_rise", _("Fall risk now High")
    HELP = "help", _("Call for help")
    SITTING_UP = "sitting_up", _("Sitting up")
    LEFT_BED = "left_bed", _("Out of bed")
    LEFT_ROOM = "left_room", _("Out of the room")
    NOT_BACK = "not_back", _("Not back from the bathroom")
    NOT_SEEN = "not_seen", _("Not seen up")
    NO_MOVEMENT = "no_movement", _("No movement in the chair")
    STILL_DOWN = "still_down", _("Still on the floor")
    LONG_SIT = "long_sit", _("Sitting on the floor for a long time")
    UNWELL = "unwell", _("Unwell after a fall")
    OVERDUE = "overdue", _("Observations overdue")
    DRILL = "drill", _("Drill")
    CAMERA = "camera", _("Camera problem")
    NOBODY_ON_DUTY = "nobody_on_duty", _("Nobody is on duty")
    UNWATCHED = "unwatched", _("Watching has stopped")
    BATTERY = "battery", _("The computer is on battery")
    LOST_EVENT = "lost_event", _("A camera’s report was lost")


DETECTED = (Kind.FALL, Kind.FOUND_ON_FLOOR)
TECHNICAL = (Kind.CAMERA, Kind.NOBODY_ON_DUTY, Kind.UNWATCHED, Kind.BATTERY, Kind.LOST_EVENT)
"""Nobody attends these. They close themselves when the cause is mended, or once acknowledged if it has passed."""
LOGGED_ONLY = (Kind.TRIAL, Kind.POSSIBLE_FALL)
"""These call nobody, and are closed from the start."""
FLOOR_CHECKS = (Kind.STILL_DOWN, Kind.LONG_SIT)
"""A camera asks for someone to look at a person who has been on the floor for a while."""
NIGHT_RULES = (Kind.SITTING_UP, Kind.LEFT_BED, Kind.LEFT_ROOM, Kind.NOT_BACK, Kind.NOT_SEEN, Kind.NO_MOVEMENT)
"""A resident's own rules raise these. They come after every fall, and close themselves once the resident is back."""
CHECKS = (*NIGHT_RULES, *FLOOR_CHECKS)
AFTER_FALL = (Kind.UNWELL, Kind.OVERDUE)
"""These follow a fall, and are never falls themselves."""
TYPED = (Kind.ENTERED, Kind.VITALS, Kind.UNWELL)
"""These rest on what somebody entered, so they may be a wrong entry."""
TOLD_TO_FAMILY = (*DETECTED, Kind.ENTERED, Kind.HELP)
URGENT = (*DETECTED, Kind.STILL_DOWN, Kind.HELP, Kind.VITALS, Kind.UNWELL)


class State(models.TextChoices):
    OPEN = "open", _("Open")
    ACKNOWLEDGED = "acknowledged", _("Acknowledged")
    ATTENDED = "attended", _("Attended")
    CLOSED = "closed", _("Closed")


class Outcome(models.TextChoices):
    FALL = "fall", _("Fall")
    ASSISTED_FALL = "assisted_fall", _("Assisted fall")
    ON_PURPOSE = "on_purpose", _("Went down on purpose")
    NO_FALL = "no_fall", _("Checked: no fall")
    FALSE_ALARM = "false_alarm", _("False alarm")
    DRILL = "drill", _("Drill")
    WRONG_ENTRY = "wrong_entry", _("Wrong entry")
    TOILET = "toilet", _("Helped to the toilet")
    BACK_TO_BED = "back_to_bed", _("Helped back to bed")
    HELPED = "helped", _("Helped them")
    NO_HELP = "no_help", _("No help needed")
    CLEARED = "cleared", _("Cleared by itself")


FALL_OUTCOMES = (Outcome.FALL, Outcome.ASSISTED_FALL)
HELP_OUTCOMES = (Outcome.TOILET, Outcome.BACK_TO_BED, Outcome.HELPED)
NIGHT_OUTCOMES = (*HELP_OUTCOMES, Outcome.NO_HELP, Outcome.CLEARED)
"""A night rule's alert can end in these."""
VOID_OUTCOMES = (Outcome.DRILL, Outcome.WRONG_ENTRY)
"""Nothing happened to the resident, so these are in no report and on no relative's page."""
_WORTH_REVIEWING_FOR = timedelta(days=90)
_CIRCLE_SEES_FOR, _PAGES_STAY_OPEN_FOR = timedelta(days=2), timedelta(hours=1)
FAMILY_MATTERS = Q(kind__in=TOLD_TO_FAMILY) | Q(outcome__in=FALL_OUTCOMES)
"""Relatives hear of any incident that was closed as a fall, whatever kind of alert it began as."""


def belongs_to(room_ids: Collection[int], *, happened_in: int | None, lives_in: int | None) -> bool:
    """An incident is for the staff of the room where it happened, and of the room where its resident now lives.

    With neither, it is for all staff.
    """
    return happened_in in room_ids or lives_in in room_ids or (happened_in is None and lives_in is None)


def happened_in(rooms: models.QuerySet[Room]) -> Q:
    """An incident with no room is placed where its resident lived at the time."""
    lived_in = Stay.objects.room_at(OuterRef("resident"), OuterRef("down_at"))
    roomless = Incident.objects.filter(room=None, resident__isnull=False).alias(lived_in=lived_in)
    return Q(room__in=rooms) | Q(pk__in=roomless.filter(lived_in__in=rooms).values("pk"))


class IncidentQuerySet(models.QuerySet["Incident"]):
    def visible_to(self, user: User) -> Self:
        """The incidents that this user may see. Every page, message and export starts from this."""
        if user.is_relative or user.is_neighbour:
            family = Resident.objects.visible_to(user).filter(consent_family=True)
            theirs = (FAMILY_MATTERS | Q(pk__in=user.called_to.all())) & Q(resident__in=family)
            visible = (theirs & ~Q(outcome__in=VOID_OUTCOMES)) | Q(drill_for=user)
            if user.in_circle:
                # Anyone in it may take an alert before their turn, and whoever was called learns how it ended.
                just_now = Q(closed_at=None) | Q(closed_at__gt=timezone.now() - _PAGES_STAY_OPEN_FOR)
                lately = Q(closed_at=None) | Q(closed_at__gt=timezone.now() - _CIRCLE_SEES_FOR)
                visible |= Q(just_now, kind__in=URGENT) | Q(pk__in=user.called_to.filter(lately))
            return self.filter(visible)
        if not user.is_active:
            return self.none()
        if user.sees_whole_home:
            return self
        # Staff called in from another wing see that incident, and for a day more, to write its record.
        recent = Q(closed_at=None) | Q(closed_at__gt=timezone.now() - timedelta(days=1))
        called = Q(pk__in=user.called_to.filter(recent))
        # This is `belongs_to`, for the database. It also knows where residents used to live.
        rooms = Room.objects.visible_to(user)
        return self.filter(
            happened_in(rooms) | Q(resident__room__in=rooms) | Q(room=None, resident__room=None) | called
        )

    def unclosed(self) -> Self:
        return self.filter(closed_at=None)

    def falls(self) -> Self:
        return self.filter(outcome__in=FALL_OUTCOMES)

    def notable(self) -> Self:
        """Leaves out night rules' alerts and reminders that are over and were no fall. A night can have several."""
        routine = Q(kind__in=[*NIGHT_RULES, Kind.OVERDUE])
        return self.filter(~routine | Q(closed_at=None) | Q(outcome__in=FALL_OUTCOMES))

    def awaiting_record(self) -> Self:
        return self.falls().filter(Q(record=None) | Q(record__is_draft=True))

    def _recent_falls(self, now: datetime) -> Self:
        return self.falls().filter(alerted_at__gt=now - _WORTH_REVIEWING_FOR)

    def awaiting_sign_off(self, now: datetime) -> Self:
        return self._recent_falls(now).filter(record__is_draft=False, record__signed_at=None)

    def awaiting_review(self, now: datetime) -> Self:
        return self._recent_falls(now).filter(review=None)


class Incident(models.Model):
    """One alert, from the moment that it is raised until its outcome is known. `alerts.lifecycle` changes it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    kind = models.CharField(max_length=16, choices=Kind)
    room = models.ForeignKey(Room, models.PROTECT, null=True, related_name="incidents")
    resident = models.ForeignKey(Resident, models.CASCADE, null=True, blank=True, related_name="incidents")
    occupants = models.ManyToManyField(Resident, related_name="pictured_in")
    """Who lived in the room at the time, and so whose consent its pictures need."""
    detail = PhraseField(blank=True)
    reply = PhraseField(blank=True)
    """The last thing that the person in the room said or pressed. For staff only."""
    news_at = models.DateTimeField(null=True)
    """When it last rang again with a changed detail, which everyone who is called should hear."""
    withdrawn_at = models.DateTimeField(null=True)
    """When the reading that raised it was taken back."""
    answered_in_outage = models.BooleanField(default=False)
    """Someone answered the calls that were made from memory before it could be stored. Who it was is not known."""
    drill_for = models.ForeignKey(User, models.PROTECT, null=True, related_name="drills")
    drill_shared = models.BooleanField(default=False)
    """The drill also goes to the shared channels."""

    state = models.CharField(max_length=12, choices=State, default=State.OPEN)
    calling = models.BooleanField(default=True)
    """Ringing until someone acknowledges. An attended incident rings again for "I need help"."""
    only_notifies = models.BooleanField(default=False)
    """The first people to be called are told once, quietly. It does not repeat, and calls nobody else."""
    steps_called = models.PositiveSmallIntegerField(default=0)
    next_due_at = models.DateTimeField(null=True, db_index=True)
    called = models.ManyToManyField(User, related_name="called_to")
    on_their_way = models.ManyToManyField(User, related_name="+")
    help_asked_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    down_at = models.DateTimeField()
    alerted_at = models.DateTimeField(default=timezone.now, db_index=True)
    acknowledged_at = models.DateTimeField(null=True)
    acknowledged_by = PhraseField(blank=True)
    responder = PhraseField(blank=True)
    """Who acknowledged last. The two fields above keep the first. Someone on a shared channel has no name."""
    attended_at = models.DateTimeField(null=True)
    attended_by = PhraseField(blank=True)
    up_at = models.DateTimeField(null=True, blank=True)
    """Equal to `down_at` if a record says that they were up within the same minute."""
    closed_at = models.DateTimeField(null=True, db_index=True)
    outcome = models.CharField(max_length=16, choices=Outcome, blank=True)
    on_hold = models.BooleanField(default=False)

    snapshot = models.FileField(upload_to="snapshots", blank=True)
    clip = models.FileField(upload_to="clips", blank=True)
    view_mode = models.CharField(max_length=8, choices=ViewMode, default=ViewMode.FULL)
    """How much the snapshot and the clip reveal."""

    objects = IncidentQuerySet.as_manager()

    class Meta:
        ordering = ["-alerted_at"]
        indexes = [
            # With these, counting the falls that lack a record never opens the table.
            models.Index(fields=["outcome", "alerted_at", "room", "id"], name="incident_by_outcome"),
            models.Index(fields=["room", "down_at"], name="incident_by_room"),
        ]

    def __str__(self) -> str:
        return self.with_room(self.get_kind_display())

    def get_absolute_url(self) -> str:
        return reverse("incident", args=[self.pk])

    @property
    def is_technical(self) -> bool:
        return self.kind in TECHNICAL

    @property
    def is_urgent(self) -> bool:
        return self.kind in URGENT or self.help_asked_by_id is not None

    @property
    def is_night_rule(self) -> bool:
        return self.kind in NIGHT_RULES

    @property
    def gives_way(self) -> bool:
        """A night rule's alert goes behind all others, unless whoever went to it has asked for help."""
        return self.is_night_rule and not self.is_urgent

    @property
    def queue_place(self) -> tuple[int, bool, bool, bool, datetime]:
        """For sorting: the floor first and notices last, unanswered before answered, and then the longest wait."""
        rank = 0 if self.is_urgent else 1 if self.was_seen_down else 3 if self.only_notifies else 2
        is_behind_falls = self.is_urgent and (self.is_night_rule or self.kind == Kind.VITALS)
        return rank, not self.calling, is_behind_falls, self.state == State.ATTENDED, self.down_at

    @property
    def is_detected(self) -> bool:
        return self.kind in DETECTED

    @property
    def needs_attending(self) -> bool:
        return self.kind not in (*TECHNICAL, Kind.DRILL)

    @property
    def is_quiet(self) -> bool:
        """A notice, or a rise in risk, is told once. Neither is a reason to wake anyone."""
        return self.only_notifies or self.kind == Kind.RISK_RISE

    @property
    def needs_someone_to_go(self) -> bool:
        return self.needs_attending and not self.is_quiet

    @property
    def people(self) -> list[Resident]:
        """Whom it is about. Until someone is named, that could be any of those who share the dwelling."""
        if self.resident:
            return [self.resident]
        if self._state.adding or not (self.room and self.room.kind == Room.Kind.OWN):
            return []
        sharing = [each for each in self.occupants.all() if each.lives_here_on(timezone.localdate(self.down_at))]
        return sharing if len(sharing) > 1 else []

    @property
    def who(self) -> str:
        return str(get_text_list([each.name for each in self.people], _("or")))

    def is_out_of_reach_of(self, user: User | None) -> bool:
        """Their taking it must not stop the search for someone who can go."""
        return user is not None and user.is_far and self.needs_someone_to_go

    @property
    def answer_label(self) -> str:
        """The words on the button that stops the ringing. A drill has a fall's, since it is practice for one."""
        is_news = self.is_technical or self.kind == Kind.RISK_RISE
        return str(_("I’ve seen this") if is_news else _("I’m going"))

    @property
    def was_seen_down(self) -> bool:
        return self.kind in (*DETECTED, *FLOOR_CHECKS)

    @property
    def awaiting_help(self) -> User | None:
        """Whoever has asked for help, for as long as nobody has answered them."""
        return self.help_asked_by if self.calling else None

    @property
    def is_still_down(self) -> bool:
        return self.kind in (*DETECTED, Kind.STILL_DOWN) and self.up_at is None

    @property
    def was_up_within_a_minute(self) -> bool:
        return self.up_at == self.down_at

    @property
    def has_unconfirmed_answer(self) -> bool:
        return self.answered_in_outage and self.acknowledged_at is None

    @property
    def is_entered(self) -> bool:
        return self.kind == Kind.ENTERED

    @property
    def is_fall(self) -> bool:
        return self.outcome in FALL_OUTCOMES

    @property
    def quick_outcomes(self) -> list[Outcome]:
        """The usual ends of a night rule's alert, which its card offers as buttons."""
        if not self.is_night_rule:
            return []
        is_by_day = self.kind in (Kind.NOT_SEEN, Kind.NO_MOVEMENT)
        return [*([Outcome.HELPED] if is_by_day else [Outcome.TOILET, Outcome.BACK_TO_BED]), Outcome.NO_HELP]

    @property
    def takes_record(self) -> bool:
        return self.needs_attending and self.kind not in AFTER_FALL and (self.is_fall or not self.is_night_rule)

    @property
    def is_reminder(self) -> bool:
        """Only taking, pausing or stopping the observations closes it."""
        return self.kind == Kind.OVERDUE

    @property
    def bedside_url(self) -> str:
        """The page that someone needs when they reach the person, if there is one."""
        if self.is_reminder:
            return reverse("observe", args=[self.resident_id])
        return reverse("scene_check", args=[self.pk]) if self.kind in (*DETECTED, Kind.STILL_DOWN) else ""

    @property
    def is_family_matter(self) -> bool:
        return (self.kind in TOLD_TO_FAMILY or self.is_fall) and self.outcome not in VOID_OUTCOMES

    def with_room(self, what: str) -> str:
        return _("%(what)s: %(room)s") % {"what": what, "room": self.room} if self.room else what

    def is_for(self, room_ids: Collection[int]) -> bool:
        return belongs_to(room_ids, happened_in=self.room_id, lives_in=self.resident.room_id if self.resident else None)

    def finish(self, outcome: str, now: datetime) -> None:
        """Closes it and stops its calls. The caller saves."""
        self.state, self.outcome, self.closed_at = State.CLOSED, outcome, now
        self.calling, self.next_due_at = False, None

    def note(self, at: datetime, text: Phrase | str, *, for_family: bool = False, names_relative: bool = False) -> None:
        """Adds a line to the timeline."""
        self.notes.create(at=at, text=text, for_family=for_family, names_relative=names_relative)


class Note(models.Model):
    """One line of an incident's timeline."""

    incident = models.ForeignKey(Incident, models.CASCADE, related_name="notes")
    at = models.DateTimeField()
    text = PhraseField()
    for_family = models.BooleanField(default=False)
    names_relative = models.BooleanField(default=False)
    """If the incident turns out to be someone else's, their family must not read this."""

    class Meta:
        ordering = ["at", "pk"]
