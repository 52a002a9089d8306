"""The sessions and tokens that let someone in."""

from typing import Any

from django.contrib import auth
from django.contrib.sessions.models import Session
from django.http import HttpRequest
from django.utils import timezone

from core import change_notice, database
from residents import languages
from residents.models import User

AWAITING_CODE = "awaiting_code"
"""In a session, who has given their password and still owes the second step."""


def _sessions() -> dict[str, dict[str, Any]]:
    return {session.pk: session.get_decoded() for session in Session.objects.filter(expire_date__gt=timezone.now())}


def sessions_of(user: User) -> set[str]:
    return {key for key, data in _sessions().items() if data.get(auth.SESSION_KEY) == str(user.pk)}


def note_language(request: HttpRequest, user: User) -> None:
    """Messages are worded when no browser is there to ask."""
    language = languages.offered(request.META.get("HTTP_ACCEPT_LANGUAGE", ""))
    if language and language != user.browser_language:
        user.browser_language = language
        database.write_soon(lambda: User.objects.filter(pk=user.pk).update(browser_language=language))


def end_all(user: User, **_: Any) -> None:
    """Open sockets close with their sessions."""
    halfway = {key for key, data in _sessions().items() if data.get(AWAITING_CODE, [None])[0] == user.pk}
    Session.objects.filter(pk__in=sessions_of(user) | halfway).delete()
    user.api_tokens.all().delete()
    change_notice.announce()
