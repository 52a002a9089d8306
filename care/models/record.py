from django.db import models
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from alerts.models import Incident
from care.models.examination import Examination
from care.models.versioned import Versioned


class Answer(models.TextChoices):
    YES = "yes", _("Yes")
    NO = "no", _("No")
    UNKNOWN = "unknown", _("Not known")


YES_OR_NO = [(answer.value, answer.label) for answer in (Answer.YES, Answer.NO)]


class Breathing(models.TextChoices):
    NORMAL = "normal", _("Normal")
    LABOURED = "laboured", _("With effort")
    ABSENT = "absent", _("No, or gasping")


class Place(models.TextChoices):
    BED = "bed", _("By the bed")
    CHAIR = "chair", _("By a chair")
    ROOM = "room", _("Elsewhere in a bedroom")
    BATHROOM = "bathroom", _("Bathroom or toilet")
    CORRIDOR = "corridor", _("Corridor or stairs")
    COMMON = "common", _("Lounge or dining room")
    OUTSIDE = "outside", _("Outside")


def _question(label: StrOrPromise) -> "models.CharField[str, str]":
    return models.CharField(label, max_length=8, choices=Answer, blank=True)


class FallRecord(Examination):
    """It begins as a draft, with the check at the scene. Only the injury is needed to finish it."""

    class Injury(models.TextChoices):
        NONE = "none", pgettext_lazy("injury", "None")
        MINOR = "minor", _("Minor: skin tear, bruise, sprain or any pain")
        MAJOR = "major", _("Major: fracture, dislocation, or head injury with altered consciousness")

    incident = models.OneToOneField(Incident, models.CASCADE, related_name="record", editable=False)
    injury = models.CharField(_("injury"), max_length=8, choices=Injury, blank=True)
    checked_at = models.DateTimeField(_("when they were checked"), null=True, blank=True)
    responsive = models.CharField(_("responsive"), max_length=8, choices=YES_OR_NO, blank=True)
    breathing = models.CharField(_("breathing"), max_length=8, choices=Breathing, blank=True)
    head_strike = _question(_("struck their head"))
    pain = _question(_("in pain"))
    limbs = _question(_("limb deformed, or will not move"))
    bleeding = _question(_("bleeding"))
    new_confusion = _question(_("newly confused"))
    lost_consciousness = _question(_("lost consciousness"))
    wounds = _question(_("wounds"))
    witnessed = _question(_("witnessed"))
    place = models.CharField(_("where they fell"), max_length=8, choices=Place, blank=True)
    activity = models.CharField(_("what they were doing"), max_length=200, blank=True)
    conditions = models.CharField(_("walking aid, footwear and lighting"), max_length=200, blank=True)
    ambulance = _question(_("ambulance called"))
    lifted = models.CharField(_("how they were helped up"), max_length=200, blank=True)
    follow_up = models.TextField(_("likely causes, and changes to the care plan"), max_length=4000, blank=True)
    # Only records from before 0.4.0 have these two, which are free text.
    vital_signs = models.CharField(_("vital signs"), max_length=200, blank=True)
    told = models.CharField(_("who was told"), max_length=200, blank=True)

    is_draft = models.BooleanField(default=False, editable=False)
    signed_by = models.CharField(max_length=80, blank=True, editable=False)
    signed_at = models.DateTimeField(null=True, editable=False)
    """Any change takes the sign-off away, since it was for other answers."""

    class Meta:
        db_table = "alerts_fallrecord"  # Released databases and backups know it by this name.

    @property
    def standing(self) -> str:
        if self.signed_at:
            return gettext("Signed off by %(name)s") % {"name": self.signed_by}
        return gettext("Draft") if self.is_draft else gettext("Finished, and not signed off")

    def answers(self) -> dict[str, str]:
        return {**super().answers(), gettext("State"): self.standing}


class Told(Versioned):
    """Someone who was told of a fall by a person. Fallwatch's own messages are the incident's deliveries."""

    class Who(models.TextChoices):
        AMBULANCE = "ambulance", _("Emergency services")
        DOCTOR = "doctor", _("Doctor")
        FAMILY = "family", _("Next of kin or family")
        MANAGER = "manager", _("Nurse or manager in charge")
        OTHER = "other", _("Someone else")

    incident = models.ForeignKey(Incident, models.CASCADE, related_name="told", editable=False)
    who = models.CharField(_("who was told"), max_length=10, choices=Who, default=None)
    name = models.CharField(_("their name"), max_length=80, blank=True)
    told_at = models.DateTimeField(_("when they were told"), blank=True)
    note = models.CharField(_("what they said or advised"), max_length=500, blank=True)

    class Meta:
        ordering = ["told_at", "pk"]
