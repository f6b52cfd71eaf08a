"""A courier's side of a delivery."""

from django.db import transaction
from django.utils import timezone

from lusweb.audit.log import record
from lusweb.hospital.kinds import kind_of
from lusweb.hospital.models import Delivery
from lusweb.jobs.hosts import HostNotAllowed
from lusweb.jobs.leases import Progress, Unreachable, leased_task
from lusweb.storage.secrets import Undecryptable


@leased_task(Delivery, time_limit_s=3600)
def deliver(delivery: Delivery, progress: Progress) -> None:
    link, report, kind = delivery.link, delivery.report, kind_of(delivery.link.kind)
    if not link.is_on:
        raise Unreachable("The link is turned off.")
    try:
        kind.check_address(values := link.values)
    except (HostNotAllowed, Undecryptable) as error:  # Once that is mended, it goes by itself.
        raise Unreachable(str(error)) from None
    left_out = kind.send(values, report, progress)
    done = {"state": Delivery.State.DONE, "stage": "", "failure": ""}
    with transaction.atomic():
        if delivery.move(since=Delivery.State.RUNNING, delivered_at=timezone.now(), **done):
            delivery.left_out.set(left_out)
            record(None, "report.delivered", report, link=link.kind)
