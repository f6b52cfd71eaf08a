"""A signed report as a DICOM study, and how its deliveries stand."""

import tempfile
from typing import Any
from uuid import UUID

from django.conf import settings
from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lusweb.accounts.access import lookup, user_of
from lusweb.accounts.models import Role
from lusweb.audit.log import record
from lusweb.hospital.deliveries import send_again, stranded_clips, withheld_clips
from lusweb.hospital.kinds import NAMES
from lusweb.hospital.links import link_of
from lusweb.hospital.models import Delivery, Link
from lusweb.reports.models import Report
from lusweb.storage.downloads import send
from lusweb.web.api import parsed

SENDERS = Role.PHYSICIAN, Role.ADMIN
WORDS = {"queued": "waiting", "running": "waiting", "done": "delivered", "failed": "failed"}


class DeliverySerializer(serializers.Serializer):
    kind = serializers.CharField()
    name = serializers.CharField()
    state = serializers.ChoiceField(["not_sent", "waiting", "delivered", "failed"])
    reason = serializers.CharField(help_text="Why it failed, or why its last try did.")
    delivered_at = serializers.DateTimeField(allow_null=True)
    can_send = serializers.BooleanField()


class WithheldSerializer(serializers.Serializer):
    zone = serializers.CharField()
    is_held = serializers.BooleanField(source="hold", help_text="Or it names another patient.")


class DeliveriesSerializer(serializers.Serializer):
    deliveries = DeliverySerializer(many=True)
    withheld = WithheldSerializer(many=True, help_text="Clips that are left out of its study.")
    stranded = serializers.ListField(
        child=serializers.CharField(),
        help_text="The zones of clips that went to the PACS, and have since been held or withdrawn.",
    )


class SendSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(list(NAMES))


def _standing(request: Request, report: Report) -> dict[str, Any]:
    begun: dict[UUID, Delivery] = {each.link_id: each for each in report.deliveries.all()}
    may_send = user_of(request).has_role(report.service_id, *SENDERS)
    deliveries = [
        {
            "kind": link.kind,
            "name": NAMES[link.kind],
            "state": WORDS[delivery.state] if delivery else "not_sent",
            "reason": delivery.failure if delivery else "",
            "delivered_at": delivery and delivery.delivered_at,
            "can_send": may_send and link.is_on,
        }
        for link in Link.objects.filter(service=report.service_id).order_by("kind")
        if (delivery := begun.get(link.pk)) or link.is_on
    ]
    withheld = [{"zone": clip.zone, "hold": bool(clip.hold)} for clip in withheld_clips(report)]
    stranded = [clip.zone for clip in stranded_clips(report)]
    fields = {"deliveries": deliveries, "withheld": withheld, "stranded": stranded}
    return DeliveriesSerializer(fields).data


class Deliveries(APIView):
    @extend_schema(responses=DeliveriesSerializer)
    def get(self, request: Request, report_id: UUID) -> Response:
        """Whether it has reached each of the service's links. This tells nothing of the patient."""
        return Response(
            _standing(request, lookup(Report.objects.all(), user_of(request), report_id))
        )

    @extend_schema(request=SendSerializer, responses=DeliveriesSerializer)
    def post(self, request: Request, report_id: UUID) -> Response:
        """Send it now. Nothing is doubled if it has been sent before."""
        report = lookup(Report.objects.all(), user := user_of(request), report_id, *SENDERS)
        send_again(report, parsed(SendSerializer, request)["kind"], user)
        return Response(_standing(request, report))


class ReportDicom(APIView):
    @extend_schema(responses={(200, "application/zip"): bytes})
    def get(self, request: Request, report_id: UUID) -> StreamingHttpResponse:
        """The study as .dcm files, under the patient's name. A held clip is left out."""
        from lusweb.hospital.dicom.study import write_zip  # pydicom is slow to import

        report = lookup(Report.objects.select_related("exam"), user_of(request), report_id)
        record(request.user, "study.downloaded", report)
        issuer = link_of(report.exam.service, "dicom").settings.get("issuer", "")
        file = tempfile.TemporaryFile(dir=settings.SCRATCH)  # noqa: SIM115 (the response closes it)
        write_zip(report, issuer, file)
        size = file.tell()
        file.seek(0)
        return send(file, size, "application/zip", f"lung-ultrasound-{report_id.hex[:8]}.zip")
