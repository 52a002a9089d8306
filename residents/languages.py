"""Which language each person is spoken to in. A language is a folder in core/locale."""

from contextlib import suppress
from typing import TYPE_CHECKING

from django.conf import settings
from django.utils import translation
from django.utils.translation.trans_real import parse_accept_lang_header

if TYPE_CHECKING:
    from residents.models import Site, User


def choices() -> list[tuple[str, str]]:
    """Each under its own name, which is how someone who is lost in another finds it."""
    return list(settings.LANGUAGES)


def offered(wanted: str) -> str:
    """The first of a browser's languages that Fallwatch has. Empty if it has none of them."""
    for code, _weight in parse_accept_lang_header(wanted):
        with suppress(LookupError):
            return translation.get_supported_language_variant(code)
    return ""


def of_page(user: "User | None", browser: str, site: "Site") -> str:
    return (
        offered(user.language if user else "") or offered(browser) or offered(site.language) or settings.LANGUAGE_CODE
    )


def of_messages(user: "User | None", site: "Site") -> str:
    """A shared channel has no user, and gets the home's language."""
    return of_page(user, user.browser_language if user else "", site)


def names_of(code: str) -> set[str]:
    """What a list may call a language: its code, or its name in any of Fallwatch's languages."""
    info = translation.get_language_info(code.partition("-")[0])
    found = {code, str(info["code"]), str(info["name_local"])}
    for reader, _name in choices():
        with translation.override(reader):
            found.add(str(info["name_translated"]))
    return found
