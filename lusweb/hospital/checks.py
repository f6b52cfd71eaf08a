"""Whether the links work, for the Hospital page and for `lusweb doctor`."""

from collections.abc import Iterator
from uuid import UUID

from django.conf import settings
from django.utils import timezone

from lusweb.hospital.alerts import LATE_AFTER
from lusweb.hospital.inbox import waiting_studies
from lusweb.hospital.kinds import NAMES
from lusweb.hospital.links import problem_of, try_link
from lusweb.hospital.models import Delivery, Device, Link
from lusweb.jobs import heartbeat
from lusweb.jobs.hosts import is_loopback

LISTENER_OFF = "No scanner can call, until the server's operator sets LUSWEB_DICOM_PORT."
LOOPBACK_ONLY = "It hears only its own machine, until the operator sets LUSWEB_DICOM_HOST."


def try_listener(service_id: UUID) -> tuple[bool, str]:
    """Only a scanner can try the way from itself to us, so this says when one last did."""
    if not settings.DICOM_PORT:
        return False, LISTENER_OFF
    if not heartbeat.is_alive(heartbeat.LISTENER):
        return False, "The listener is not running. Ask the server's operator to look at its log."
    seen = Device.objects.filter(service=service_id).exclude(last_seen_at=None)
    if last := seen.order_by("last_seen_at").last():
        at = timezone.localtime(last.last_seen_at)
        return True, f"The listener is running. {last.name} last called on {at:%-d %b at %H:%M %Z}."
    why = (
        LOOPBACK_ONLY if is_loopback(settings.DICOM_HOST) else "Its log names any that it refused."
    )
    return True, f"The listener is running, but no scanner has called. {why}"


def link_findings() -> Iterator[tuple[bool, str]]:
    """For each link that is on, whether it works, and in what words."""
    for link in Link.objects.filter(is_on=True).select_related("service"):
        ok, detail = try_link(link)
        yield ok, f"{link.service}, {NAMES[link.kind]}: {detail}"


def blocked_links() -> Iterator[str]:
    """As after a restore, which brings neither the secret key nor the allowed hosts."""
    for link in Link.objects.filter(is_on=True).select_related("service"):
        if problem := problem_of(link):
            yield f"{link.service}, {NAMES[link.kind]}: {problem}"


def warnings() -> Iterator[str]:
    for link in Link.objects.filter(is_on=True, kind="dicom", settings__tls=False):
        if not is_loopback(link.settings["host"]):
            yield f"{link.service} sends to its PACS with no encryption."
    # No fault of the install's: a report whose patient the hospital does not know fails for ever.
    if count := Delivery.objects.filter(state=Delivery.State.FAILED).count():
        yield f"Deliveries that have failed: {count}. The Hospital page says which, and why."
    long_ago = timezone.now() - LATE_AFTER
    late = Delivery.objects.filter(state=Delivery.State.QUEUED, queued_at__lt=long_ago)
    if count := late.count():
        yield f"Deliveries that have waited for over an hour: {count}."
    if count := waiting_studies().filter(created_at__lt=long_ago).count():
        yield f"Scanners' studies that have waited over an hour for a nurse: {count}."
    if not settings.DICOM_PORT and Device.objects.exists():
        yield LISTENER_OFF
