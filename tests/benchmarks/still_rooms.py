"""Photos played as still cameras, by day and at simulated night: `python -m tests.benchmarks.still_rooms`.

The research data's `rooms/empty` has rooms with nobody in them.
People who are asleep or seated come from the labelled clips.
"""

from collections import Counter

import numpy as np
from tabulate import tabulate

from tests.support import needs
from tests.support.people import frame
from training.evaluation import bed_states
from training.evaluation.conditions import at_night
from vision.media import pictures
from vision.media.video import HOLD_S, VideoFile
from vision.models.detector import Detector
from vision.pipeline import Pipeline
from vision.room.states import State

_RATE = 2
_COLUMNS = ("Pictures", "End empty", "End unknown", "Ever occupied", "A figure drawn", "Alert", "Turned", "In doubt")


def _empty(data):
    for path in sorted(data.glob("rooms/empty/*.jpg")):
        image = pictures.from_jpeg(path.read_bytes())
        yield pictures.resize(image, *pictures.fitted_size(*image.shape[1::-1], 640))


def _resting(data):
    for name, labels in bed_states.read().items():
        if labels[-1].state in (State.IN_BED, State.SITTING_UP, State.SEATED):
            *_, last = VideoFile(data / "evaluate" / name)
            yield last.image


def _play(image, detector, is_night):
    pipeline, rng = Pipeline(detector), np.random.default_rng(0)
    frames = (frame(n / _RATE, at_night(image, rng) if is_night else image) for n in range(int(2 * HOLD_S * _RATE)))
    looks = list(filter(None, map(pipeline.step, frames)))
    states = [look.situation.state for look in looks]
    return (
        True,
        states[-1] is State.EMPTY,
        states[-1] is State.UNKNOWN,
        bool(set(states) - {State.EMPTY, State.UNKNOWN}),
        any(look.people for look in looks),
        any(look.alerts for look in looks),
        any(look.orientation.turns for look in looks),
        looks[-1].orientation.is_in_doubt,
    )


if __name__ == "__main__":
    detector, data, rows = Detector(), needs.research("rooms").parent, []
    for title, images in (("Empty", list(_empty(data))), ("Asleep or seated", list(_resting(data)))):
        for is_night in (False, True):
            counts = Counter()
            for image in images:
                counts.update(dict(zip(_COLUMNS, map(int, _play(image, detector, is_night)), strict=True)))
            rows.append({"": f"{title}, {'at night' if is_night else 'by day'}"} | counts)
    print(tabulate(rows, "keys", "github"))
