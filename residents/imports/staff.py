"""Care staff from a list. Each gets an account, and chooses a password from their invitation."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import count
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.utils.text import slugify
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop, ngettext

from residents import audit, languages
from residents.imports.importer import shown, wing_key
from residents.imports.mapping import PERSON_LABELS
from residents.imports.plans import ListKind, Plan
from residents.models import User, Wing
from sheets import names, vocabulary
from sheets.cells import person_name, place_name, tidy
from sheets.columns import Row, key

_LABELS = PERSON_LABELS | {
    "user": gettext_lazy("User name"),
    "e-mail": gettext_lazy("E-mail"),
    "wing": gettext_lazy("Wings"),
    "senior": gettext_lazy("Senior"),
    "language": gettext_lazy("Language"),
}


class Member(NamedTuple):
    user: User
    wings: list[Wing]


def _wings(cell: str, known: dict[str, Wing]) -> list[Wing]:
    """Without a word, a slip would leave someone who is never called to their rooms."""
    named = [cell] if wing_key(cell) in known else filter(None, map(place_name, re.split(vocabulary.AND, cell)))
    try:
        return [known[wing_key(name)] for name in named]
    except KeyError:
        raise ValidationError(_("there is no wing called “%(name)s”.") % {"name": cell[:60]}) from None


@cache
def _keys_of(code: str) -> frozenset[str]:
    return frozenset(map(key, languages.names_of(code)))


def _language(cell: str) -> str:
    for code, _name in languages.choices():
        if key(cell) in _keys_of(code):
            return code
    if cell:
        raise ValidationError(_("Fallwatch does not speak “%(name)s”. Leave the cell empty.") % {"name": cell[:60]})
    return ""


def _is_senior(cell: str) -> bool:
    if cell and cell.casefold() not in vocabulary.YES | vocabulary.NO:
        raise ValidationError(_("write yes or no in place of “%(text)s”.") % {"text": cell[:60]})
    return cell.casefold() in vocabulary.YES


def _free_username(name: str, taken: set[str]) -> str:
    stem = (slugify(name.casefold()) or slugify(name, allow_unicode=True)).replace("-", ".")[:100]
    return next(each for number in count(1) if (each := stem + str(number) * (number > 1)) not in taken)


def _member(row: Row, wings: dict[str, Wing], taken: set[str]) -> Member:
    name, username = person_name(row), User.normalize_username(tidy(row["user"])).lower()
    if not any(map(str.isalpha, name)):
        raise ValidationError(_("the name is missing."))
    if username in taken:
        raise ValidationError(_("someone else has the user name “%(name)s”.") % {"name": username})
    user = User(name=name, username=username or _free_username(name, taken), email=tidy(row["e-mail"]))
    user.is_senior, user.language = _is_senior(tidy(row["senior"])), _language(tidy(row["language"]))
    user.set_unusable_password()
    user.clean_fields(exclude=["access_ends_on"])
    return Member(user, _wings(place_name(row["wing"]), wings))


def _plan(rows: Sequence[Row]) -> Plan[Member]:
    """A row is someone who is already here if the name agrees, and no user name or e-mail address tells them apart."""
    plan, wings = Plan[Member](), {wing_key(wing.name): wing for wing in Wing.objects.all()}
    people = list(User.objects.all())
    taken, carers = {each.username for each in people}, [(names.words(u.name), u) for u in people if u.is_carer]
    listed: dict[tuple[tuple[str, ...], str], str] = {}
    for row in rows:
        words, username, email = names.words(person_name(row)), tidy(row["user"]).lower(), tidy(row["e-mail"]).lower()
        if (words, username) in listed:
            text = _(
                "this name is also in %(place)s. If they are two people, add a middle name or an initial, so that an "
                "alert tells them apart."
            )
            plan.problems.append(f"{row.place}: {text % {'place': listed[words, username]}}")
            continue
        listed[words, username] = row.place
        if any(
            each == words and username in ("", user.username) and (not user.email or email in ("", user.email.lower()))
            for each, user in carers
        ):
            plan.known.append(person_name(row))
            continue
        try:
            plan.new.append(member := _member(row, wings, taken))
        except ValidationError as error:
            plan.problems.append(f"{row.place}: {' '.join(error.messages)}")
        else:
            taken.add(member.user.username)
    return plan


def _cells(member: Member) -> list[object]:
    user, wings = member.user, ", ".join(map(str, member.wings)) or _("None")
    return [user.name, user.username, user.email, wings, shown(user.is_senior), user.get_language_display()]


def _store(members: Sequence[Member], by: User) -> str:
    for user, wings in members:
        user.save()
        user.wings.set(wings)
        audit.record(by, gettext_noop("Added a user"), detail=user.username)
    text = ngettext("Added %(count)d member of staff.", "Added %(count)d members of staff.", len(members))
    return text % {"count": len(members)}


STAFF = ListKind(
    name="staff",
    title=gettext_lazy("Import staff"),
    intro=gettext_lazy(
        "The list needs a column called Name. It may also have User name, E-mail, Wings, Senior and Language. "
        "Everyone in it becomes care staff. You see a preview before anything is stored."
    ),
    columns=vocabulary.STAFF,
    labels=_LABELS,
    required=[("name", "last name")],
    plan=_plan,
    shown=[_LABELS[name] for name in ("name", "user", "e-mail", "wing", "senior", "language")],
    cells=_cells,
    store=_store,
    back="people",
    next_page="people",
)
