"""Tidies the text of cells."""

import re
import unicodedata

from sheets import names
from sheets.columns import Row

_BLANK = re.compile(r"(?i)[-–—]*|n/?a|#n/a|null|nan")


def printable(text: str) -> str:
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]", " ", re.sub("[\u200b\ufeff]", "", text))


def tidy(text: str) -> str:
    text = " ".join(printable(unicodedata.normalize("NFC", text)).split())
    return "" if _BLANK.fullmatch(text) else text


def place_name(text: str) -> str:
    """Spreadsheets turn room 12 into 12.0."""
    return re.sub(r"^(\d+)[.,]0$", r"\1", tidy(unicodedata.normalize("NFKC", text)))


def person_name(row: Row) -> str:
    last = " ".join(filter(None, (tidy(row[column]) for column in ("name prefix", "last name", "second surname"))))
    return names.joined(tidy(row["name"]), tidy(row["first name"]), last)
