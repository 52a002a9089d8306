"""An uploaded list travels in its preview's form, so that nothing is stored before it is accepted."""

from contextlib import suppress
from typing import Any

from cryptography.fernet import InvalidToken
from django.http import HttpRequest

from core import secrets
from residents.forms.imports import ImportForm
from sheets.columns import MAX_BYTES

_SEAL = "lists"


def received(request: HttpRequest) -> tuple[bytes | None, dict[str, Any]]:
    """The file, if one has come, and what a page needs to ask for it or to carry it. It may hold passwords."""
    form, content = ImportForm(request.POST, request.FILES) if request.FILES else ImportForm(), None
    if "content" in request.POST:
        with suppress(InvalidToken, ValueError):
            content = secrets.seal(_SEAL).decrypt(request.POST["content"])
    elif form.is_valid():
        content = form.cleaned_data["file"].read(MAX_BYTES + 1)
    return content, {"form": form, "content": content and secrets.seal(_SEAL).encrypt(content).decode()}
