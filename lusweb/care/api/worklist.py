"""The worklist."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lusweb.accounts.access import services_of, user_of
from lusweb.accounts.models import Role
from lusweb.audit.log import record_listing
from lusweb.care.instructions import unanswered_urgent
from lusweb.exams.serializers import PatientSerializer
from lusweb.reading import worklist
from lusweb.reports.models import Addendum
from lusweb.reports.notice_states import with_states
from lusweb.reports.serializers import NoticeSerializer
from lusweb.web.api import parsed

PAGE = 50


class WorklistQuery(serializers.Serializer):
    show = serializers.ChoiceField(worklist.FILTERS, default="waiting")
    text = serializers.CharField(max_length=200, allow_blank=True, default="")
    page = serializers.IntegerField(min_value=0, max_value=100_000, default=0)


class WorklistRow(serializers.Serializer):
    id = serializers.UUIDField(source="exam.id")
    patient = PatientSerializer(source="exam.patient")
    operator = serializers.CharField(source="exam.operator")
    indication = serializers.CharField(source="exam.indication")
    priority = serializers.IntegerField(source="exam.priority")
    reasons = serializers.ListField(child=serializers.CharField())
    waiting_since = serializers.DateTimeField(source="exam.waiting_since", allow_null=True)
    due_at = serializers.DateTimeField(source="exam.due_at", allow_null=True)
    signed_at = serializers.DateTimeField(source="exam.signed_at", allow_null=True)
    reader = serializers.CharField(source="exam.reader", allow_null=True)
    clips_ready = serializers.IntegerField()
    clips_expected = serializers.IntegerField()


class UnseenAddendumSerializer(serializers.ModelSerializer):
    exam = serializers.UUIDField(source="report.exam_id")
    patient = PatientSerializer(source="report.exam.patient")

    class Meta:
        model = Addendum
        fields = [
            "id",
            "exam",
            "patient",
            "author_name",
            "created_at",
            "urgent",
            "entered_in_error",
        ]


class WorklistSerializer(serializers.Serializer):
    exams = WorklistRow(many=True)
    more = serializers.BooleanField()
    unacknowledged = NoticeSerializer(many=True)
    addenda = UnseenAddendumSerializer(many=True, help_text="Colleagues', to reports of yours.")


class Worklist(APIView):
    @extend_schema(request=WorklistQuery, responses=WorklistSerializer)
    def post(self, request: Request) -> Response:
        """Fifty exams at a time. It is posted, so that a search is never in a URL."""
        services = services_of(user := user_of(request), Role.PHYSICIAN)
        query = parsed(WorklistQuery, request)
        record_listing(user, "worklist.viewed")
        start = query["page"] * PAGE
        exams = list(worklist.worklist(user, query["show"], query["text"])[start:][: PAGE + 1])
        urgent = with_states(unanswered_urgent().filter(exam__service_id__in=services)[:PAGE])
        unseen = Addendum.objects.filter(
            unseen__physician=user, report__exam__service_id__in=services
        )
        addenda = unseen.select_related("report__exam__patient").order_by("-urgent", "created_at")
        page = {
            "exams": worklist.rows(user, exams[:PAGE]),
            "more": len(exams) > PAGE,
            "unacknowledged": urgent,
            "addenda": addenda[:PAGE],
        }
        return Response(WorklistSerializer(page).data)
