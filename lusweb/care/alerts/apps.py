from django.apps import AppConfig


class AlertsConfig(AppConfig):
    name = "lusweb.care.alerts"

    def ready(self) -> None:
        from lusweb.care.alerts import subscriptions  # noqa: F401  It hears of sign-ins.
