"""A page that takes a video carries a ticket, without which the server takes in only small bodies."""

from urllib.parse import parse_qs, urlsplit

from django.conf import settings
from django.core import signing

_SALT = "fallwatch.upload"
_LASTS_S = 86400


def ticket() -> str:
    return signing.dumps("video", salt=_SALT)


def limit_for(url: str) -> int:
    try:
        signing.loads(parse_qs(urlsplit(url).query).get("upload", [""])[0], salt=_SALT, max_age=_LASTS_S)
    except (signing.BadSignature, ValueError):
        return int(settings.DATA_UPLOAD_MAX_MEMORY_SIZE or 0)
    return int(settings.MAX_VIDEO_BYTES)
