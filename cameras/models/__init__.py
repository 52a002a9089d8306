from cameras.models.camera import Camera, Sighting, Span, Zone
from cameras.models.checks import Commissioning, Routine, TriedVideo

__all__ = ["Camera", "Commissioning", "Routine", "Sighting", "Span", "TriedVideo", "Zone"]
