"""Links that let someone choose a password. One kind serves invitations and resets, and works once."""

from datetime import timedelta

from django.contrib.auth.tokens import default_token_generator
from django.core.cache import cache
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from residents import mail
from residents.models import Site, User

_MAIL_AT_MOST_EVERY = timedelta(minutes=5)


def password_path(user: User) -> str:
    uid = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("choose_password", args=[uid, default_token_generator.make_token(user)])


def mail_reset_link(user: User, site: Site) -> None:
    if not cache.add(f"reset-mail-{user.pk}", True, _MAIL_AT_MOST_EVERY.total_seconds()):
        return
    body = (
        f"Someone asked to reset the password of “{user.username}” at {site.name}.\n\n"
        f"Choose a new one within two days: {site.link(password_path(user))}\n\n"
        "If it was not you, ignore this message."
    )
    mail.compose(site, user.email, "Reset your Fallwatch password", body).send()
