"""Letting days pass, for everything that asks Django the time."""

from datetime import datetime, timedelta

from django.utils import timezone

from tests.clinic import ROLES


class Calendar:
    def __init__(self, clinic, monkeypatch):
        self._clinic, self._ahead = clinic, timedelta()
        calendar = self

        class Shifted(datetime):
            @classmethod
            def now(cls, tz=None):
                return datetime.now(tz) + calendar._ahead

        monkeypatch.setattr(timezone, "datetime", Shifted)

    def go_to(self, moment):
        self._ahead += moment - timezone.now()
        for name in ROLES:
            getattr(self._clinic, name).sign_in()

    def wait(self, days):
        self.go_to(timezone.now() + timedelta(days=days))


def day(days_ahead):
    return (timezone.localdate() + timedelta(days=days_ahead)).isoformat()
