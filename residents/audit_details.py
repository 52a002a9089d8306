"""The sentences in the audit log's Detail column. None of them may hold a resident's name."""

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from core import translation
from core.phrases import Phrase, phrase
from residents.models.room import room_title


@phrase("audit.with_changes")
def with_changes(subject: Phrase, changes: str) -> str:
    return f"{subject}; {changes}"


@phrase("audit.correction")
def correction(now: Phrase, was: Phrase) -> str:
    return _("%(now)s, was %(was)s") % {"now": now, "was": was}


@phrase("audit.absence")
def absence(left_on: str, back_on: str | None) -> str:
    text = _("%(left_on)s to %(back_on)s") if back_on else _("%(left_on)s to further notice")
    return text % {"left_on": left_on, "back_on": back_on}


@phrase("audit.stay")
def stay(room: str, since: str) -> str:
    return _("%(room)s from %(time)s") % {"room": room_title(room), "time": since}


@phrase("audit.snooze")
def snooze(room: str, minutes: int) -> str:
    text = ngettext("%(room)s, %(count)d minute", "%(room)s, %(count)d minutes", minutes)
    return text % {"room": room_title(room), "count": minutes}


@phrase("audit.wing_merged")
def wing_merged(wing: str, into: str) -> str:
    return _("%(wing)s, into %(other)s") % {"wing": wing, "other": into}


@phrase("portal.report_range")
def report_range(first: str, last: str) -> str:
    return _("%(first)s to %(last)s") % {"first": first, "last": last}


@phrase("audit.inspector")
def inspector(username: str, last_day: str) -> str:
    return _("%(username)s, until %(day)s") % {"username": username, "day": last_day}


@phrase("audit.unknown_user")
def unknown_user() -> str:
    return _("unknown user name")


@phrase("audit.wrong_code")
def wrong_code(username: str) -> str:
    return _("%(username)s, wrong code") % {"username": username}


@phrase("audit.backup_contents")
def backup_contents(rows: int, files: int) -> str:
    return _("%(rows)s, %(files)s and the keys") % {
        "rows": ngettext("%(count)s row", "%(count)s rows", rows) % {"count": translation.number(rows)},
        "files": ngettext("%(count)s file", "%(count)s files", files) % {"count": translation.number(files)},
    }


@phrase("audit.backup_made")
def backup_made(at: str) -> str:
    return _("made %(time)s UTC") % {"time": at}


@phrase("audit.applied_again")
def applied_again(count: int) -> str:
    text = ngettext("%(count)d later change applied again", "%(count)d later changes applied again", count)
    return text % {"count": count}


@phrase("audit.dwelling")
def dwelling(room: str, main: str) -> str:
    return _("%(room)s, with %(main)s") % {"room": room_title(room), "main": room_title(main)}
