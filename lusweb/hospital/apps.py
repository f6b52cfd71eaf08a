from django.apps import AppConfig


class Hospital(AppConfig):
    name = "lusweb.hospital"

    def ready(self) -> None:
        from lusweb.hospital.deliveries import follow_signature
        from lusweb.reports.signals import signed

        signed.connect(follow_signature)
