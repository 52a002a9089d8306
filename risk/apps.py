from django.apps import AppConfig


class RiskConfig(AppConfig):
    name = "risk"

    def ready(self) -> None:
        from cameras.signals import looked
        from risk.watching import recorder

        looked.connect(recorder.on_look)
