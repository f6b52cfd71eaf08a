from django.apps import AppConfig


class Accounts(AppConfig):
    name = "lusweb.accounts"

    def ready(self) -> None:
        from lusweb.accounts import logins  # noqa: F401 (it listens for signals)
