"""Stand-ins for ids and dates. They are stable, and useless without the service's key."""

import hmac
from datetime import datetime
from uuid import UUID

from lusweb.accounts.models import Service

SPLITS = {"train": 70, "validation": 15, "test": 15}  # percent of patients
MOST_DAYS_SHIFTED = 10_000


class Pseudonyms:
    def __init__(self, service: Service) -> None:
        self._key = service.pseudonym_key.encode()

    def _digest(self, kind: str, pk: UUID | int) -> bytes:
        return hmac.digest(self._key, f"{kind}:{pk}".encode(), "sha256")

    def name(self, kind: str, pk: UUID | int) -> str:
        """It starts with a letter, so that no spreadsheet takes it for a number."""
        return f"{kind}-{self._digest(kind, pk)[:8].hex()}"

    def split(self, patient: UUID) -> str:
        """It depends on the patient alone, so it holds as the data grows."""
        place = int.from_bytes(self._digest("split", patient)[:8]) % 100
        return [name for name, share in SPLITS.items() for _ in range(share)][place]

    def day(self, patient: UUID, moment: datetime) -> int:
        """Days between one patient's exams are true; the day itself says nothing."""
        shift = int.from_bytes(self._digest("day", patient)[:8]) % MOST_DAYS_SHIFTED
        return (moment.toordinal() - datetime(2000, 1, 1).toordinal()) + shift
