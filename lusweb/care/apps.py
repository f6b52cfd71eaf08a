from django.apps import AppConfig


class Config(AppConfig):
    name = "lusweb.care"

    def ready(self) -> None:
        from lusweb.care.orders import follow_signature
        from lusweb.reports.signals import signed

        signed.connect(follow_signature)
