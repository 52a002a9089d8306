"""The sentences that the cameras store: why a camera fails, what a room replied, and the audit log's details."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext, pgettext

from cameras.models.camera import Status, Zone
from core.phrases import Phrase, phrase
from residents.models.room import room_title

AUTOMATIC = gettext_lazy("Automatic")
TURNS = (
    gettext_lazy("Not turned"),
    gettext_lazy("Turned to the left"),
    gettext_lazy("Turned over"),
    gettext_lazy("Turned to the right"),
)
"""By the number of quarter turns anticlockwise."""
SHAPES = {"": gettext_lazy("As it is sent"), "16:9": "16:9", "4:3": "4:3", "3:4": "3:4", "9:16": "9:16"}


def reason(error: Exception) -> Phrase | str:
    """The error's message, ready to store. It stays a phrase if the error was raised with one."""
    return error.args[0] if error.args and isinstance(error.args[0], Phrase) else str(error)


# Why an IP camera or a publisher gives no picture.


@phrase("camera.no_node")
def no_node() -> str:
    return _("No part of Fallwatch that reads cameras has taken it up.")


@phrase("camera.unknown_protocol")
def unknown_protocol() -> str:
    return _("Address: only RTSP, RTSPS and HTTP MJPEG cameras can be opened.")


@phrase("camera.unknown_host")
def unknown_host(host: str) -> str:
    return _("Address: no device called %(host)s is known on this network.") % {"host": host}


@phrase("camera.port_refused")
def port_refused(host: str, port: int) -> str:
    return _("Address: %(host)s refuses port %(port)d. Is streaming switched on in the camera?") % {
        "host": host,
        "port": port,
    }


@phrase("camera.no_answer")
def no_answer(host: str) -> str:
    return _("Address: nothing answers at %(host)s. Check the address, power and network.") % {"host": host}


@phrase("camera.denied_by_macos")
def denied_by_macos(host: str) -> str:
    return _(
        "Network: macOS may be keeping Fallwatch off the local network. Allow Python under System Settings > "
        "Privacy & Security > Local Network, or run “fallwatch autostart” again. If that does not help, "
        "check that %(host)s is switched on."
    ) % {"host": host}


@phrase("camera.sends_nothing")
def sends_nothing() -> str:
    return _("Address: the camera accepts the connection, but sends nothing.")


@phrase("camera.not_rtsp")
def not_rtsp() -> str:
    return _("Address: what answers there is not a working RTSP stream. Check the port and the protocol.")


@phrase("camera.login_forbidden")
def login_forbidden() -> str:
    return _("Login: the camera forbids this user to watch. Check the password, and the user’s rights in the camera.")


@phrase("camera.login_needed")
def login_needed() -> str:
    return _("Login: the camera asks for a user and a password.")


@phrase("camera.login_unsupported")
def login_unsupported() -> str:
    return _("Login: the camera asks for a kind of login that Fallwatch lacks. Set its authentication to digest.")


@phrase("camera.login_refused")
def login_refused() -> str:
    return _("Password: the camera refused the user or the password.")


@phrase("camera.wrong_path")
def wrong_path() -> str:
    return _("Path: the camera has no stream at this path. Choose its make, or look in its manual.")


@phrase("camera.not_mjpeg")
def not_mjpeg() -> str:
    return _("Path: what is at this path is not an MJPEG stream.")


@phrase("camera.no_video")
def no_video() -> str:
    return _("Video: the stream holds no video.")


@phrase("camera.wrong_codec")
def wrong_codec(codec: str) -> str:
    return _("Video: the camera sends %(codec)s. Set it to H.264 or H.265.") % {"codec": codec}


@phrase("camera.unknown_codec")
def unknown_codec() -> str:
    return _("Video: the camera sends an unknown format. Set it to H.264 or H.265.")


@phrase("camera.picture_too_large")
def picture_too_large() -> str:
    return _("Video: the picture is larger than 8K. Use the camera’s smaller stream.")


@phrase("camera.undecodable")
def undecodable() -> str:
    return _("Video: the camera’s pictures cannot be decoded. Is its encryption on?")


@phrase("camera.fell_behind")
def fell_behind() -> str:
    return _("The stream fell behind, and was restarted. Use the camera’s smaller stream.")


@phrase("camera.stream_ended")
def stream_ended() -> str:
    return _("The camera ended the stream.")


@phrase("camera.encryption_failed")
def encryption_failed() -> str:
    return _(
        "The sender was reached, but encryption could not be agreed with it. If it is FFmpeg, use one that "
        "was built with OpenSSL and not GnuTLS."
    )


@phrase("camera.which_way_up")
def which_way_up() -> str:
    return _(
        "Falls may be missed. Set the camera straight, or have an administrator choose which way is up on the "
        "camera’s page."
    )


# What the person in the room replied.


@phrase("camera.person_in_room")
def person_in_room() -> str:
    return _("The person in the room")


@phrase("camera.pressed_fine")
def pressed_fine() -> str:
    return _("Pressed “I’m fine”")


@phrase("camera.pressed_help")
def pressed_help() -> str:
    return _("Pressed “Help”")


@phrase("camera.heard")
def heard(words: str) -> str:
    return _("Heard, perhaps wrongly: “%(words)s”") % {"words": words}


@phrase("camera.heard_nothing")
def heard_nothing() -> str:
    return _("No reply was heard")


# Why a tried video has no result.


@phrase("camera.video_too_long")
def video_too_long() -> str:
    return _("The video is longer than 10 minutes. Try a part of it.")


@phrase("camera.video_deleted")
def video_deleted() -> str:
    return _("The video was deleted.")


@phrase("camera.analysis_failed")
def analysis_failed() -> str:
    return _("The video could not be analysed. Fallwatch’s log has the cause.")


# Alerts about rooms that are not covered.


@phrase("camera.working_again")
def working_again() -> str:
    return _("The cameras are working again, or are no longer in use")


@phrase("camera.still_sideways")
def still_sideways() -> str:
    return _("This has stopped ringing, but the room is not covered until the picture is the right way up")


@phrase("camera.room_mate_refused")
def room_mate_refused() -> str:
    return _(
        "Someone else in this room has not agreed to cameras, so they are off for everyone in it. "
        "A fall would not be noticed. Check on them in person, or change rooms."
    )


@phrase("camera.consent_changed")
def consent_changed() -> str:
    return _("The consent, or who lives in the room, has changed")


@phrase("camera.faults")
def faults(named: list[list[str]], more: int, any_dark: bool) -> str:
    """`named` holds a room's name and a status for each of the first few cameras, and `more` counts the rest."""
    text = _("%(room)s: %(fault)s.")
    sentences = [text % {"room": room_title(room), "fault": Status(status).in_sentence} for room, status in named]
    if more:
        sentences.append(ngettext("And %(count)d more.", "And %(count)d more.", more) % {"count": more})
    if any_dark:
        sentences.append(_("Leave a night light on, or use a camera with infrared."))
    if any(status == Status.SIDEWAYS for _room, status in named):
        sentences.append(str(which_way_up()))
    return " ".join(sentences)


# Details in the audit log.


@phrase("camera.zones_changed")
def zones_changed(camera: Phrase, kinds: list[str]) -> str:
    names = {
        Zone.Kind.BED.value: pgettext("kind of zone", "bed"),
        Zone.Kind.SOFA.value: pgettext("kind of zone", "sofa"),
        Zone.Kind.DOOR.value: pgettext("kind of zone", "door"),
        Zone.Kind.EXIT.value: pgettext("kind of zone", "way out"),
        Zone.Kind.IGNORE.value: pgettext("kind of zone", "ignore"),
        Zone.Kind.MASK.value: pgettext("kind of zone", "mask"),
    }
    if not kinds:
        return _("%(camera)s: none") % {"camera": camera}
    return _("%(camera)s: %(zones)s") % {"camera": camera, "zones": ", ".join(names[kind] for kind in kinds)}


@phrase("camera.turned")
def turned(camera: Phrase, turns: int) -> str:
    return _("%(camera)s: %(turns)s") % {"camera": camera, "turns": TURNS[turns]}


@phrase("camera.picture_set")
def picture_set(camera: Phrase, turns: int | None, shape: str) -> str:
    values = {"camera": camera, "turns": AUTOMATIC if turns is None else TURNS[turns], "shape": SHAPES[shape]}
    return _("%(camera)s: %(turns)s. Shape: %(shape)s") % values


@phrase("camera.room_test_finished")
def room_test_finished(camera: Phrase, passed: int, steps: int) -> str:
    text = ngettext("%(camera)s: %(passed)d of %(steps)d passed", "%(camera)s: %(passed)d of %(steps)d passed", passed)
    return text % {"camera": camera, "passed": passed, "steps": steps}
