"""When a report is sent over a service's links."""

from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from lusweb.accounts.models import User
from lusweb.audit.log import record
from lusweb.exams.models import Clip
from lusweb.hospital.models import Delivery, Link
from lusweb.reports.models import Report
from lusweb.reports.signed import reports_in_force
from lusweb.web.errors import Conflict


def follow_signature(report: Report) -> None:
    """Queued with the signature, so that there is never one without the other.

    An addendum follows its report even over a link that is off, and waits for that to be on.
    """
    begun = set(report.deliveries.values_list("link", flat=True))
    for link in Link.objects.filter(service=report.service_id):
        if link.is_on or link.pk in begun:
            _queue(link, report)


@transaction.atomic
def send_again(report: Report, kind: str, by: User) -> None:
    """Also for a report that was signed before its link was set up."""
    if not (link := Link.objects.filter(service=report.service_id, kind=kind, is_on=True).first()):
        raise Conflict("This link is off. An admin can turn it on, under Hospital.")
    _queue(link, report)
    record(by, "report.queued", report, link=kind)


def retry_undelivered(link: Link) -> None:
    """Whatever held them up may just have been mended."""
    unsent = link.deliveries.filter(state__in=[Delivery.State.QUEUED, Delivery.State.FAILED])
    unsent.update(**_afresh())


def follow_released_clips() -> None:
    """The sweeper's chore: a clip that was left out is sent once nothing stands against it."""
    free = _may_leave(Clip.objects.filter(pk__in=Delivery.left_out.through.objects.values("clip")))
    owed = Delivery.objects.filter(state=Delivery.State.DONE, left_out__in=free).distinct()
    for delivery in owed:
        _queue(delivery.link, delivery.report)


def clips_of(report: Report) -> QuerySet[Clip]:
    """Those that the report, as amended, was read from. One that is withdrawn has none."""
    clips = report.exam.clips.to_read().filter(is_reported=True, anonymised__isnull=False)
    is_in_force = reports_in_force().filter(pk=report.pk).exists()
    return (
        clips.select_related("anonymised").order_by("created_at") if is_in_force else clips.none()
    )


def sendable_clips(report: Report) -> QuerySet[Clip]:
    return _may_leave(clips_of(report))


def withheld_clips(report: Report) -> QuerySet[Clip]:
    return clips_of(report).exclude(pk__in=sendable_clips(report))


def note_in_pacs(report: Report, clip: Clip) -> None:
    for delivery in report.deliveries.filter(link__kind="dicom"):
        delivery.sent.add(clip)


def stranded_clips(report: Report) -> QuerySet[Clip]:
    """Those that the PACS has, and that would not be sent now. Only its admin can remove them."""
    sent = report.exam.clips.filter(pk__in=report.deliveries.values("sent"))
    return sent.exclude(pk__in=sendable_clips(report)).filter(superseded_by=None).order_by("zone")


def _may_leave(clips: QuerySet[Clip]) -> QuerySet[Clip]:
    """The others may show somebody else's name, or be somebody else's lungs."""
    return clips.filter(hold="").exclude(anonymised__tags_match=False)


@transaction.atomic
def _queue(link: Link, report: Report) -> None:
    """A courier that is at work on it loses its attempt, and so starts again with what is new."""
    report.exam.touch()
    delivery, is_new = Delivery.objects.get_or_create(link=link, report=report, queue=link.kind)
    if not is_new:
        Delivery.objects.filter(pk=delivery.pk).update(**_afresh())


def _afresh() -> dict[str, Any]:
    # Only attempts beyond the outages count against it.
    return {
        "state": Delivery.State.QUEUED,
        "attempt": F("attempt") + 1,
        "outages": F("attempt"),
        "stage": "",
        "failure": "",
        "queued_at": timezone.now(),
        "lease_until": timezone.now(),
    }
