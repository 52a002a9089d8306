"""Says what the camera saw, for whoever is called. It reports, and never reassures.

The codes and values are stored with incidents, so none of them may be renamed.
"""

from core import translation
from core.phrases import Phrase, phrase
from core.translation import gettext as _
from core.translation import ngettext


@phrase("fall.descent")
def descent(manner: str, start: str, seconds: float | None) -> str:
    """The opening of a sentence. `manner` is a `Manner`, and `start` is a `Posture`'s name in lower case."""
    place = ("on_furniture", "seated", start).index(start)
    if seconds is None:
        untimed = {
            "hard": (_("Dropped from a bed or sofa"), _("Dropped from sitting"), _("Dropped")),
            "slow": (_("Went down from a bed or sofa"), _("Went down from sitting"), _("Went down")),
        }
        return untimed.get(manner, untimed["slow"])[place]
    timed = {
        "hard": (
            _("Dropped from a bed or sofa in %(seconds)s s"),
            _("Dropped from sitting in %(seconds)s s"),
            _("Dropped in %(seconds)s s"),
        ),
        "slow": (
            _("Went down from a bed or sofa over %(seconds)s s"),
            _("Went down from sitting over %(seconds)s s"),
            _("Went down over %(seconds)s s"),
        ),
        "lay_down": (
            _("Sank down from a bed or sofa and then lay back over %(seconds)s s"),
            _("Sank down from sitting and then lay back over %(seconds)s s"),
            _("Sank down and then lay back over %(seconds)s s"),
        ),
    }
    return timed[manner][place] % {"seconds": translation.number(seconds, ".1f" if round(seconds, 1) < 2 else ".0f")}


@phrase("fall.descent_unseen")
def descent_unseen() -> str:
    return _("Not seen going down")


@phrase("fall.on_the_floor")
def on_the_floor(descent: Phrase, posture: str, has_moved: bool) -> str:
    still, moving = {
        "lying": (
            _("%(descent)s. Lying on the floor, not moving since."),
            _("%(descent)s. Lying on the floor, moving."),
        ),
        "sitting": (
            _("%(descent)s. Sitting or kneeling on the floor, not moving since."),
            _("%(descent)s. Sitting or kneeling on the floor, moving."),
        ),
        "unclear": (
            _("%(descent)s. Down on the floor, not moving since."),
            _("%(descent)s. Down on the floor, moving."),
        ),
    }[posture]
    return (moving if has_moved else still) % {"descent": descent}


@phrase("fall.out_of_sight")
def out_of_sight(descent: Phrase) -> str:
    return _("%(descent)s, and now out of sight.") % {"descent": descent}


@phrase("fall.up_again")
def up_again(descent: Phrase, seconds: int) -> str:
    return _("%(descent)s, and was up again after %(seconds)d s.") % {"descent": descent, "seconds": seconds}


@phrase("fall.still_down")
def still_down(minutes: int) -> str:
    return ngettext(
        "The camera still sees someone on the floor, %(minutes)d minute after the alert was closed.",
        "The camera still sees someone on the floor, %(minutes)d minutes after the alert was closed.",
        minutes,
    ) % {"minutes": minutes}


@phrase("fall.long_sit")
def long_sit(minutes: int) -> str:
    return ngettext(
        "Sitting on the floor for %(minutes)d minute. Check that they can get up.",
        "Sitting on the floor for %(minutes)d minutes. Check that they can get up.",
        minutes,
    ) % {"minutes": minutes}
