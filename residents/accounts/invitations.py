"""Links that let someone choose a password. One kind serves invitations and resets, and works once."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.cache import cache
from django.urls import reverse
from django.utils import translation
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext as _

from core import mail
from residents import languages
from residents.models import Site, User

_MAIL_AT_MOST_EVERY = timedelta(minutes=5)


class _Tokens(PasswordResetTokenGenerator):
    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        return f"{super()._make_hash_value(user, timestamp)}{user.link_salt}"


tokens = _Tokens()


def password_path(user: User) -> str:
    uid = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("choose_password", args=[uid, tokens.make_token(user)])


def mail_reset_link(user: User, site: Site) -> None:
    if not cache.add(f"reset-mail-{user.pk}", True, _MAIL_AT_MOST_EVERY.total_seconds()):
        return
    with translation.override(languages.of_messages(user, site)):
        body = _(
            "Someone asked to reset the password of “%(username)s” at %(home)s.\n\n"
            "Choose a new one within two days: %(link)s\n\n"
            "If it was not you, ignore this message."
        ) % {"username": user.username, "home": site.name, "link": site.link(password_path(user))}
        mail.compose(site.mail_server, user.email, _("Reset your Fallwatch password"), body).send()


def lasts() -> timedelta:
    return timedelta(seconds=settings.PASSWORD_RESET_TIMEOUT)
