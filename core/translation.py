"""gettext for the packages that must also work without Django: `vision`, `sheets` and the risk app's file readers.

Inside the server these follow the language that Django has activated. A command or child process that loads no
Django reads the same catalogues, and takes its language from the environment as gettext always does.
"""

import gettext as catalogues
import re
from functools import cache
from pathlib import Path
from typing import Protocol

LOCALE_FOLDER = Path(__file__).with_name("locale")
ENGLISH = "en-gb"


class Translator(Protocol):
    def gettext(self, message: str, /) -> str: ...

    def ngettext(self, singular: str, plural: str, count: int, /) -> str: ...


class DjangoTranslator(Translator, Protocol):
    def get_language(self) -> str | None: ...

    def to_locale(self, language: str, /) -> str: ...


_followed: list[DjangoTranslator] = []


def follow(translator: DjangoTranslator) -> None:
    """Called once Django has started, with `django.utils.translation`."""
    _followed[:] = [translator]


@cache
def _from_environment() -> Translator:
    return catalogues.translation("django", LOCALE_FOLDER, fallback=True)


def _translator() -> Translator:
    return _followed[0] if _followed else _from_environment()


def gettext(message: str) -> str:
    return _translator().gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _translator().ngettext(singular, plural, count)


def gettext_noop(message: str) -> str:
    """Marks a message for the catalogue, where it is written before anyone's language is known."""
    return message


def number(value: float, spec: str = ",") -> str:
    """As `format` writes it, with the reader's marks between thousands and before decimals."""
    # Translators: Write this number as your language does. Its two marks are then used in every number.
    thousands, decimal = re.findall(r"(?<=\d)\D(?=\d)", gettext("12,345.6"))
    return format(value, spec).translate({ord(","): thousands, ord("."): decimal})


def quoted(text: object) -> str:
    return gettext("“%(text)s”") % {"text": text}


def child_environment() -> dict[str, str]:
    """The variables that make a child process use the language that is active here."""
    language = _followed[0].get_language() if _followed else None
    return {"LANGUAGE": _followed[0].to_locale(language)} if language else {}
