from typing import Self

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from alerts.models import Incident
from care.models.versioned import Versioned
from residents.models import Resident, User


class Cause(models.TextChoices):
    TOILET = "toilet", _("Needed the toilet")
    TRANSFER = "transfer", _("Getting in or out of a bed or chair")
    REACHING = "reaching", _("Reaching for something")
    DIZZINESS = "dizziness", _("Dizziness or low blood pressure")
    WEAKNESS = "weakness", _("Weakness or poor balance")
    ILLNESS = "illness", _("Illness, infection or pain")
    CONFUSION = "confusion", _("Confusion or distress")
    MEDICINES = "medicines", _("Medicines")
    EYESIGHT = "eyesight", _("Eyesight")
    AID = "aid", _("Walking aid not used, or not right")
    FOOTWEAR = "footwear", _("Footwear or clothing")
    LIGHTING = "lighting", _("Poor light")
    FLOOR = "floor", _("Wet floor, clutter or a trip hazard")
    NO_HELP = "no_help", _("Help was not called, or came late")
    OTHER = "other", _("Something else")
    UNKNOWN = "unknown", _("Could not tell")


class Review(Versioned):
    """Why a fall happened."""

    incident = models.OneToOneField(Incident, models.CASCADE, related_name="review", editable=False)
    causes = models.JSONField(_("causes"), default=list)
    findings = models.TextField(_("what you found"), max_length=4000, blank=True)

    code_lists = {"causes": Cause}


class ActionQuerySet(models.QuerySet["Action"]):
    def visible_to(self, user: User) -> Self:
        return self.filter(resident__in=Resident.objects.visible_to(user)) if user.reads_records else self.none()

    def open(self) -> Self:
        return self.filter(state=Action.State.OPEN)


class Action(Versioned):
    """Something that is done so that a resident falls less. It began at `written_at`."""

    class State(models.TextChoices):
        OPEN = "open", _("In hand")
        DONE = "done", pgettext_lazy("action", "Done")
        DROPPED = "dropped", pgettext_lazy("action", "Dropped")

    resident = models.ForeignKey(Resident, models.CASCADE, related_name="actions", editable=False)
    fall = models.ForeignKey(Incident, models.SET_NULL, null=True, related_name="actions", editable=False)
    cause = models.CharField(max_length=16, choices=Cause, blank=True, editable=False)
    topic = models.CharField(max_length=16, blank=True, editable=False)
    """The topic in `risk.charts.advice` that it came from, if it came from the risk list."""
    text = models.TextField(_("what is to be done"), max_length=500)
    owner = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("who sees to it"))
    review_on = models.DateField(_("review on"), db_index=True)
    state = models.CharField(_("state"), max_length=8, choices=State, default=State.OPEN)
    result = models.TextField(_("how it has gone"), max_length=1000, blank=True)

    objects = ActionQuerySet.as_manager()

    class Meta:
        ordering = ["review_on", "pk"]

    def get_absolute_url(self) -> str:
        return reverse("action", args=[self.pk])
