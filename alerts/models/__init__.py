from alerts.models.circle import CheckIn, Response
from alerts.models.delivery import Contact, Delivery, SenderPulse
from alerts.models.event import Event, Press
from alerts.models.hidden import HiddenPicture
from alerts.models.incident import Incident, Note
from alerts.models.policy import Policy, Step
from alerts.models.services import Services
from alerts.models.update import FamilyUpdate

__all__ = [
    "CheckIn",
    "Contact",
    "Delivery",
    "Event",
    "FamilyUpdate",
    "HiddenPicture",
    "Incident",
    "Note",
    "Policy",
    "Press",
    "Response",
    "SenderPulse",
    "Services",
    "Step",
]
