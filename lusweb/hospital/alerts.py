"""Telling people of what is stuck between us and the hospital. These are chores of the sweeper's."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, Min, OuterRef, Q
from django.utils import timezone

from lusweb.accounts.models import Role, User
from lusweb.care.alerts.models import Alert, AlertDelivery
from lusweb.care.alerts.raising import NEWS_FOR, ROLES, queue_deliveries, tell
from lusweb.hospital.inbox import waiting_instances
from lusweb.hospital.models import Delivery

Kind = Alert.Kind
LATE_AFTER = timedelta(hours=1)
UNFILED_AFTER = timedelta(minutes=15)  # Until then, the nurse may well be still scanning.


def raise_undelivered() -> None:
    """A report that was refused, or has waited long, is told of once for each time that it is queued."""
    is_late = Q(state=Delivery.State.QUEUED, queued_at__lt=timezone.now() - LATE_AFTER)
    told = Alert.objects.filter(
        exam=OuterRef("report__exam"), kind=Kind.UNDELIVERED, since=OuterRef("queued_at")
    )
    stuck = Delivery.objects.filter(
        is_late | Q(state=Delivery.State.FAILED),
        ~Exists(told),
        link__is_on=True,
        queued_at__gt=timezone.now() - Delivery.TRIED_FOR - NEWS_FOR,
    )
    for delivery in stuck.select_related("report__exam"):
        # A PACS that is down holds up every report, and the Hospital page lists them all.
        just_told = AlertDelivery.objects.filter(
            alert__kind=Kind.UNDELIVERED,
            alert__exam__service=delivery.report.service_id,
            created_at__gt=timezone.now() - LATE_AFTER,
        )
        whom = Q(memberships__role=Role.ADMIN) & ~Q(pk__in=just_told.values("user"))
        if delivery.state == Delivery.State.FAILED:
            whom |= Q(pk=delivery.report.signer_id)
        tell(Kind.UNDELIVERED, delivery.report.exam, delivery.queued_at, whom)


def raise_unfiled() -> None:
    """No physician sees a study's clips until a nurse has said whose they are, and of which zones."""
    now = timezone.now()
    studies = waiting_instances().values("study", "study__service").annotate(at=Min("created_at"))
    for study in studies.filter(at__range=(now - NEWS_FOR, now - UNFILED_AFTER)).order_by("at"):
        with transaction.atomic():
            alert, is_new = Alert.objects.get_or_create(kind=Kind.UNFILED, since=study["at"])
            nurses = User.objects.filter(
                memberships__service=study["study__service"],
                memberships__role__in=ROLES[Kind.UNFILED],
            )
            for nurse in nurses if is_new else ():
                queue_deliveries(alert, nurse)
