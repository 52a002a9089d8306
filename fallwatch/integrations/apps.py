from django.apps import AppConfig


class IntegrationsConfig(AppConfig):
    name = "fallwatch.integrations"

    def ready(self) -> None:
        from fallwatch.integrations import phrases  # noqa: F401 - Stored phrases can be worded only after this.
