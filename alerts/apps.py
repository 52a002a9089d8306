from django.apps import AppConfig
from django.db.models.signals import post_save


class AlertsConfig(AppConfig):
    name = "alerts"

    def ready(self) -> None:
        from alerts.channels import email
        from residents.models import User

        post_save.connect(email.follow_account, User)
