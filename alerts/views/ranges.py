"""Serves a stored video in pieces, which phones need in order to play and seek."""

import re

from django.db.models.fields.files import FieldFile
from django.http import Http404, HttpRequest, HttpResponse

_PIECE_BYTES = 4_000_000


def video_response(request: HttpRequest, video: FieldFile) -> HttpResponse:
    if not video:
        raise Http404
    try:
        file = video.storage.open(str(video.name))
    except (OSError, ValueError):
        raise Http404 from None
    with file:
        size = file.size
        asked = re.fullmatch(r"bytes=(\d{0,15})-(\d{0,15})", request.headers.get("Range", ""))
        if not asked or not any(asked.groups()):
            return HttpResponse(file.read(), "video/mp4", headers={"Accept-Ranges": "bytes"})
        first = int(asked[1]) if asked[1] else max(size - int(asked[2]), 0)
        last = min(int(asked[2]) if asked[1] and asked[2] else size, size - 1, first + _PIECE_BYTES - 1)
        if first > last:
            return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
        file.seek(first)
        headers = {"Accept-Ranges": "bytes", "Content-Range": f"bytes {first}-{last}/{size}"}
        return HttpResponse(file.read(last - first + 1), "video/mp4", status=206, headers=headers)
