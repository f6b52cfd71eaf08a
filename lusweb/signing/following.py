"""What a signature sets in motion."""

from lusweb.accounts.models import User
from lusweb.care import orders
from lusweb.hospital import deliveries
from lusweb.reports.models import Addendum, Report


def follow_signature(report: Report, addendum: Addendum | None, author: User) -> None:
    """Call this in the signing transaction, so that it is recorded with the signature or not at all."""
    orders.follow_signature(report, addendum, author)
    deliveries.follow_signature(report)
