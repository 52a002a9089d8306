from typing import Any

from django.apps import AppConfig
from django.contrib.auth import signals
from django.http import HttpRequest
from django.utils import translation as django_translation
from django.utils.translation import gettext_noop


class ResidentsConfig(AppConfig):
    name = "residents"

    def ready(self) -> None:
        from core import change_notice, translation
        from residents import audit, audit_details
        from residents.accounts import sign_ins
        from residents.models import User
        from residents.models.user import access_switched

        def signed_in(request: HttpRequest, user: User, **_: Any) -> None:
            audit.record(user, gettext_noop("Signed in"))
            sign_ins.note_language(request, user)

        def signed_out(user: User | None, **_: Any) -> None:
            audit.record(user, gettext_noop("Signed out"))
            change_notice.announce()

        def failed(credentials: dict[str, str], **_: Any) -> None:
            # Unknown names are left out: people type their password there by mistake.
            known = User.objects.filter(username=credentials.get("username", "").lower()).first()
            audit.record(
                None,
                gettext_noop("Failed to sign in"),
                detail=known.username if known else audit_details.unknown_user(),
            )

        translation.follow(django_translation)
        access_switched.connect(sign_ins.end_all)
        signals.user_logged_in.connect(signed_in, weak=False)
        signals.user_logged_out.connect(signed_out, weak=False)
        signals.user_login_failed.connect(failed, weak=False)
