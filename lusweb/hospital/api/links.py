"""An admin's links. A credential goes in, and never comes out."""

from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef
from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lusweb.accounts.access import managed_service, user_of
from lusweb.audit.log import record, record_view
from lusweb.hospital.kinds import NAMES
from lusweb.hospital.links import link_of, problem_of, save_link, try_link
from lusweb.hospital.models import Delivery, Link
from lusweb.reports.signed import reports_in_force
from lusweb.web.api import parsed

MOST_LISTED = 20


class NewLinkSerializer(serializers.Serializer):
    is_on = serializers.BooleanField()
    settings = serializers.DictField(
        required=False, help_text="A credential that is left out is kept, and an empty one removed."
    )


class AddresseeSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    name = serializers.CharField()
    birth_date = serializers.DateField(allow_null=True)
    identifier = serializers.CharField()


class UndeliveredSerializer(serializers.ModelSerializer):
    patient = AddresseeSerializer(source="report.content.patient", help_text="As it was signed.")
    signed_at = serializers.DateTimeField(source="report.created_at")
    is_withdrawal = serializers.BooleanField()

    class Meta:
        model = Delivery
        fields = ["report", "patient", "signed_at", "is_withdrawal", "state", "failure"]


class LinkSerializer(serializers.Serializer):
    is_on = serializers.BooleanField()
    settings = serializers.DictField()
    stored = serializers.ListField(
        child=serializers.CharField(), help_text="Its credentials' names."
    )
    problem = serializers.CharField()
    waiting = serializers.IntegerField()
    failed = serializers.IntegerField()
    undelivered = UndeliveredSerializer(
        many=True, help_text="Up to 20 that have met trouble: withdrawals, and then the latest."
    )


class LinkTestSerializer(serializers.Serializer):
    ok = serializers.BooleanField()
    detail = serializers.CharField()


def _link(request: Request, service_id: UUID, kind: str) -> Link:
    service = managed_service(request, service_id)
    if kind not in NAMES:
        raise Http404
    return link_of(service, kind)


def _shown(request: Request, link: Link) -> dict[str, Any]:
    deliveries, state = Delivery.objects.filter(link=link.pk), Delivery.State
    unsent = deliveries.filter(state__in=[state.QUEUED, state.RUNNING, state.FAILED])
    failed = unsent.filter(state=state.FAILED).count()
    troubled = (
        unsent.exclude(failure="")
        .select_related("report")
        .annotate(is_withdrawal=~Exists(reports_in_force().filter(pk=OuterRef("report"))))
    )
    if listed := list(troubled.order_by("-is_withdrawal", "-created_at")[:MOST_LISTED]):
        record_view(request.user, "deliveries.viewed", link)  # They name patients.
    return LinkSerializer(
        {
            "is_on": link.is_on,
            "settings": link.settings,
            "stored": sorted(link.encrypted),
            "problem": problem_of(link),
            "waiting": unsent.count() - failed,
            "failed": failed,
            "undelivered": listed,
        }
    ).data


class LinkDetail(APIView):
    @extend_schema(responses=LinkSerializer)
    def get(self, request: Request, service_id: UUID, kind: str) -> Response:
        """`kind` is `dicom` for the PACS, or `fhir` for the record system."""
        return Response(_shown(request, _link(request, service_id, kind)))

    @extend_schema(request=NewLinkSerializer, responses=LinkSerializer)
    def put(self, request: Request, service_id: UUID, kind: str) -> Response:
        """Set a link up, or turn it on or off. All that it has not delivered is tried again."""
        service = _link(request, service_id, kind).service
        given = parsed(NewLinkSerializer, request)
        link = save_link(service=service, kind=kind, by=user_of(request), **given)
        return Response(_shown(request, link))


class LinkTest(APIView):
    @extend_schema(request=None, responses=LinkTestSerializer)
    def post(self, request: Request, service_id: UUID, kind: str) -> Response:
        """Connect with the saved settings. No patient's data is sent."""
        ok, detail = try_link(link := _link(request, service_id, kind))
        record(request.user, "link.tested", link, kind=kind, ok=ok)
        return Response({"ok": ok, "detail": detail})
