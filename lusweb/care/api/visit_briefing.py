"""What a nurse should know at the door, whoever came last."""

from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lusweb.accounts.access import user_of
from lusweb.accounts.models import Role
from lusweb.audit.log import record_view
from lusweb.care.plans import plans_of
from lusweb.care.serializers import LastExamSerializer, PlanSerializer, SummarySerializer
from lusweb.care.summaries import summaries_of
from lusweb.exams.access import get_patient
from lusweb.exams.patients import visits


class BriefingSerializer(serializers.Serializer):
    plan = PlanSerializer(allow_null=True)
    summary = SummarySerializer(allow_null=True)
    last_exam = LastExamSerializer(allow_null=True)


class Briefing(APIView):
    @extend_schema(responses=BriefingSerializer)
    def get(self, request: Request, patient_id: UUID) -> Response:
        """The plan in force, the standing summary and the last visit's signs."""
        patient = get_patient(nurse := user_of(request), patient_id, Role.NURSE)
        record_view(nurse, "patient.briefed", patient)
        briefing = {
            "plan": plans_of([patient.pk]).get(patient.pk),
            "summary": summaries_of([patient.pk]).get(patient.pk),
            "last_exam": visits(patient.pk).order_by("-scanned_at").first(),
        }
        return Response(BriefingSerializer(briefing).data)
