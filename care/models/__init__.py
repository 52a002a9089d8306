from care.models.notes import ReadMark, StaffNote
from care.models.observations import DueObservation, Observation, ObservationPeriod
from care.models.protocol import Protocol, WordingApproval
from care.models.record import FallRecord, Told
from care.models.review import Action, Review

__all__ = [
    "Action",
    "DueObservation",
    "FallRecord",
    "Observation",
    "ObservationPeriod",
    "Protocol",
    "ReadMark",
    "Review",
    "StaffNote",
    "Told",
    "WordingApproval",
]
