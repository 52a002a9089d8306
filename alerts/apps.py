from django.apps import AppConfig
from django.db.models.signals import post_save


class AlertsConfig(AppConfig):
    name = "alerts"

    def ready(self) -> None:
        from alerts import (
            phrases,  # noqa: F401 - Stored phrases can be worded only once this is imported.
            signals,
        )
        from alerts.channels import email, push
        from alerts.circle import check_ins
        from alerts.delivery import events
        from alerts.models import Incident
        from residents.models import User
        from residents.models.user import access_switched

        signals.settled.connect(check_ins.follow)
        post_save.connect(email.follow_account, User)
        post_save.connect(events.note_incident, Incident)
        access_switched.connect(push.forget_devices)
