"""Whether a room is being watched, in the words that the board and the family app share."""

from dataclasses import dataclass
from datetime import datetime

from cameras.models import Camera
from cameras.models.camera import Activity, Status
from residents.occupancy import Occupancy


@dataclass(frozen=True)
class Coverage:
    tone: str
    """good, paused or bad."""
    headline: str
    activity: Activity | None
    cameras: list[tuple[Camera, Status]]


def of(occupancy: Occupancy, now: datetime) -> Coverage:
    cameras = [(camera, camera.status_at(now)) for camera in occupancy.room.cameras.all()]
    watching = [camera for camera, status in cameras if status is Status.WATCHING]
    if not cameras:
        return Coverage("bad", "Not covered: no camera", None, cameras)
    if not occupancy.permits.monitoring:
        return Coverage("bad", "Not covered: no consent", None, cameras)
    if occupancy.room.is_snoozed(now):
        return Coverage("paused", "Snoozed", None, cameras)
    if not watching:
        in_trial = all(status is Status.TRIAL for _, status in cameras)
        return Coverage(*(("paused", "Trial: calls nobody") if in_trial else ("bad", "Not covered")), None, cameras)
    activity = Activity(max((camera.activity for camera in watching), key=Activity.values.index))
    if any(status not in (Status.WATCHING, Status.TRIAL) for _, status in cameras):
        return Coverage("bad", "Partly covered", activity, cameras)
    return Coverage("paused" if activity is Activity.ON_FLOOR else "good", activity.label, activity, cameras)
