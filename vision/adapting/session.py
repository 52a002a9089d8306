"""One round of learning: measure, adapt, and measure again."""

from collections.abc import Callable, Sequence
from pathlib import Path

from vision.adapting import comparing, lessons
from vision.adapting.comparing import Comparison, Row
from vision.adapting.memory import RememberingBackbone
from vision.adapting.scenes import Scene
from vision.detector import SHIPPED_HEADS, Detector
from vision.evaluation.clips import Clip
from vision.training import adapt

_SHARES = (1.0, 0.7, 0.4)
"""How much of what was learnt to keep. Less is tried when more does worse."""


def run(
    start: Path,
    output: Path,
    taught: Sequence[Scene],
    held_out: Sequence[Scene],
    clips: Sequence[Clip] = (),
    say: Callable[[str], None] = print,
) -> list[Row]:
    """Writes the first heads that do no worse, or else the last ones tried, and returns how they did."""
    backbone = RememberingBackbone()
    # The shipped heads stay in the check, so that many small steps cannot add up to a worse model.
    present = {"Shipped": Detector(SHIPPED_HEADS, backbone)}
    if start != SHIPPED_HEADS:
        present["In use"] = Detector(start, backbone)
    say("Measuring the present model.")
    comparison = Comparison(comparing.reference(taught, held_out, clips), present)
    say(f"Learning. Pictures taught: {len(taught)}. Held out: {len(held_out)}.")
    before = adapt.read(start)
    after = adapt.fit(before, adapt.read(SHIPPED_HEADS), lessons.course(taught, backbone))
    for share in _SHARES:
        say(f"Checking the new model, with {share:.0%} of the change.")
        adapt.write(before, after, share, output)
        rows = list(comparison.rows(Detector(output, backbone)))
        if not any(row.is_worse for row in rows):
            break
    return rows
