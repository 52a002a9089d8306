"""Runs the live pipeline over a video file."""

import time
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

from core.phrases import Phrase
from core.translation import gettext as _
from vision.errors import VideoError
from vision.falls.events import Alert
from vision.falls.settings import Settings
from vision.media import overlay
from vision.media.frames import Frame
from vision.media.video import VideoFile, VideoWriter
from vision.models.interface import PersonFinder
from vision.motion.freeze import FreezeDetector
from vision.pipeline import Look, Pipeline
from vision.room.orientation import Orientation
from vision.room.states import Stretch, stretches
from vision.types import Image

FrameHook = Callable[[Frame, "Analysis"], None]
Words = Callable[[Phrase | str], Any]
Footage = Callable[[Iterable[Frame]], Iterable[Frame]]
"""Changes the frames on their way in."""


@dataclass
class Analysis:
    """Everything that the pipeline found in one video file."""

    looks: list[Look] = field(default_factory=list)
    alerts: list[Alert] = field(default_factory=list)
    duration_s: float = 0.0
    cpu_s: float = 0.0
    end_s: float = 0.0
    """With the held last frame."""
    frozen_s: float = 0.0
    """For how long a live camera that sent these frames would be called frozen. The held last frame does not count."""
    error: str = ""
    """Why the file could not be read to its end. What was found before that still stands."""

    @property
    def blind_s(self) -> float:
        """How much of the file was too dark or too plain to judge."""
        edges = [*(min(look.time_s, self.duration_s) for look in self.looks), self.duration_s]
        return sum(b - a for look, (a, b) in zip(self.looks, pairwise(edges), strict=True) if look.blind)

    @property
    def possible_falls(self) -> list[Alert]:
        return [alert for look in self.looks for alert in look.possible_falls]

    @property
    def states(self) -> list[Stretch]:
        return stretches((look.situation for look in self.looks), self.end_s)

    def _described(self, alert: Alert, words: Words) -> dict[str, Any]:
        return {
            "kind": alert.kind.value,
            "down_at_s": round(alert.down_at_s, 2),
            "alert_at_s": round(alert.alert_at_s, 2),
            "after_end": alert.alert_at_s > self.duration_s,
            "explanation": words(alert.explanation),
        }

    def summary(self, words: Words = str) -> dict[str, Any]:
        """As JSON values. To store the explanations as codes and word them later, pass `phrases.to_json`."""
        alerts = [self._described(alert, words) for alert in self.alerts]
        if self.error:
            return {"error": self.error} | ({"alerts": alerts} if alerts else {})
        orientation = self.looks[-1].orientation if self.looks else Orientation()
        return {
            "duration_s": round(self.duration_s, 2),
            "cpu_s": round(self.cpu_s, 3),
            "looks": len(self.looks),
            "blind_s": round(self.blind_s, 2),
            "frozen_s": round(self.frozen_s, 2),
            "turns": orientation.turns,
            "orientation_in_doubt": orientation.is_in_doubt,
            "states": [
                {"from_s": round(from_s, 2), "to_s": round(to_s, 2), "state": state.value}
                for from_s, to_s, state in self.states
            ],
            "alerts": alerts,
            "possible_falls": [
                {"down_at_s": round(alert.down_at_s, 2), "explanation": words(alert.explanation)}
                for alert in self.possible_falls
            ],
        }


def analyse(
    path: Path,
    detector: PersonFinder,
    settings: Settings | None = None,
    *,
    annotated_path: Path | None = None,
    on_frame: FrameHook | None = None,
    footage: Footage = iter,
) -> Analysis:
    """Plays the file as a camera would send it, and holds its last frame so that a late fall can still alert."""
    started_s = time.process_time()
    pipeline, analysis = Pipeline(detector, settings), Analysis()
    video = VideoFile(path, may_rest=lambda: pipeline.is_at_rest and not annotated_path)
    freeze, previous_s = FreezeDetector(), 0.0
    try:
        video.check_start()
        with VideoWriter(annotated_path) if annotated_path else nullcontext() as writer:
            for frame in footage(video.as_camera()):
                analysis.end_s = frame.time_s
                if look := pipeline.step(frame):
                    analysis.looks.append(look)
                    analysis.alerts += look.alerts
                if not frame.held:
                    # As on the board, a picture that is too dark to judge is called that, and not frozen.
                    analysis.frozen_s += (frame.time_s - previous_s) * (
                        freeze.is_frozen and not analysis.looks[-1].blind
                    )
                    previous_s = frame.time_s
                    freeze.receive(frame)
                    freeze.inspect(frame)
                if on_frame:
                    on_frame(frame, analysis)
                if writer:
                    writer.write(_picture(frame, analysis), frame.time_s)
    except VideoError as error:
        analysis.error = str(error)
    analysis.duration_s, analysis.cpu_s = video.duration_s, time.process_time() - started_s
    return analysis


def _picture(frame: Frame, analysis: Analysis) -> Image:
    look, banner = analysis.looks[-1], ""
    if look.blind:
        banner = _("CANNOT SEE")
    elif look.alerting:
        banner = _("ALERT: %(kind)s") % {"kind": analysis.alerts[-1].kind.label}
    return overlay.annotated(frame.turned(look.orientation.turns).image, look.people, banner)
