from cameras.models.camera import Camera, Sighting, Span, Zone
from cameras.models.checks import Commissioning, Routine, TriedVideo
from cameras.models.nodes import CameraNode, Lease

__all__ = ["Camera", "CameraNode", "Commissioning", "Lease", "Routine", "Sighting", "Span", "TriedVideo", "Zone"]
