"""The patient page: reading the record, and the few things that the team changes in it."""

from datetime import date, timedelta
from uuid import UUID

from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lusweb.accounts.access import services_of, user_of
from lusweb.accounts.models import Role
from lusweb.audit.log import record_listing, record_view
from lusweb.care import discharges
from lusweb.care.api.record_shapes import (
    CareHistorySerializer,
    CourseExamSerializer,
    RecordSerializer,
)
from lusweb.care.due import missed_scans
from lusweb.care.orders import reorder
from lusweb.care.record import care_history, course, patient_record
from lusweb.care.serializers import DischargeSerializer, ScanOrderSerializer, SummarySerializer
from lusweb.care.summaries import save_summary
from lusweb.exams.access import get_patient
from lusweb.exams.protocols import PROTOCOL_NAMES
from lusweb.reading.models import FURTHEST_SCAN_DAYS
from lusweb.web.api import parsed

TEAM = Role.NURSE, Role.PHYSICIAN
MOST_MISSED = 200
FURTHEST = timedelta(days=FURTHEST_SCAN_DAYS)


class RecordQuery(serializers.Serializer):
    skip = serializers.IntegerField(
        min_value=0, max_value=100_000, default=0, help_text="How many newer exams to leave out."
    )
    around = serializers.UUIDField(
        required=False, help_text="An exam to have on the page, and to compare the others with."
    )


class NewOrderSerializer(serializers.Serializer):
    due_on = serializers.DateField(allow_null=True, help_text="Null for no further scan.")
    protocol = serializers.ChoiceField(list(PROTOCOL_NAMES), allow_blank=True, default="")
    note = serializers.CharField(max_length=300, allow_blank=True, default="")
    nurse = serializers.IntegerField(allow_null=True, default=None, help_text="Her user id.")
    replaces = serializers.ListField(
        child=serializers.UUIDField(),
        max_length=100,
        required=False,
        help_text="The scans that you saw as due. If others are due by now, nothing changes.",
    )

    def validate_due_on(self, day: date | None) -> date | None:
        if day and not timezone.localdate() <= day <= timezone.localdate() + FURTHEST:
            raise serializers.ValidationError("Choose a day from today to a year ahead.")
        return day


class PatientRecord(APIView):
    @extend_schema(parameters=[RecordQuery], responses=RecordSerializer)
    def get(self, request: Request, patient_id: UUID) -> Response:
        """The plan in force, the scans that are due, the summary, and ten exams, newest first."""
        patient = get_patient(user := user_of(request), patient_id, *TEAM)
        (query := RecordQuery(data=request.query_params)).is_valid(raise_exception=True)
        skip, pk = query.validated_data["skip"], query.validated_data.get("around")
        around = get_object_or_404(patient.exams, pk=pk) if pk else None
        record_view(user, "patient.record_viewed", patient)
        return Response(RecordSerializer(patient_record(patient, skip, around)).data)


class PatientCourse(APIView):
    @extend_schema(responses=CourseExamSerializer(many=True))
    def get(self, request: Request, patient_id: UUID) -> Response:
        """The vital signs and signed figures of the last 500 visits, oldest first."""
        patient = get_patient(user := user_of(request), patient_id, *TEAM)
        record_view(user, "patient.record_viewed", patient)
        return Response(CourseExamSerializer(course(patient), many=True).data)


class CareHistory(APIView):
    @extend_schema(responses=CareHistorySerializer)
    def get(self, request: Request, patient_id: UUID) -> Response:
        """Every version of the summary, every order of a scan and every discharge, newest first."""
        patient = get_patient(user := user_of(request), patient_id, *TEAM)
        record_view(user, "patient.record_viewed", patient)
        return Response(CareHistorySerializer(care_history(patient)).data)


class PatientSummary(APIView):
    @extend_schema(request=SummarySerializer, responses=SummarySerializer)
    def put(self, request: Request, patient_id: UUID) -> Response:
        """Fields that you leave out stay. If a colleague has saved since `version`, this is a 409."""
        patient = get_patient(user := user_of(request), patient_id, *TEAM)
        summary = save_summary(patient, user, **parsed(SummarySerializer, request))
        return Response(SummarySerializer(summary).data)


class NextScan(APIView):
    @extend_schema(request=NewOrderSerializer, responses={204: None})
    def put(self, request: Request, patient_id: UUID) -> Response:
        """Order the next scan with no report, in the place of whatever is due."""
        patient = get_patient(user := user_of(request), patient_id, Role.PHYSICIAN)
        reorder(patient, user, **parsed(NewOrderSerializer, request))
        return Response(status=204)


class PatientDischarge(APIView):
    @extend_schema(request=DischargeSerializer, responses={204: None})
    def put(self, request: Request, patient_id: UUID) -> Response:
        """This ends the scans that are due. A later visit or order takes the patient back."""
        patient = get_patient(user := user_of(request), patient_id, *TEAM)
        discharges.discharge(patient, user, **parsed(DischargeSerializer, request))
        return Response(status=204)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, patient_id: UUID) -> Response:
        """Undo a discharge. The scans that it ended are due again."""
        discharges.undo_discharge(get_patient(user := user_of(request), patient_id, *TEAM), user)
        return Response(status=204)


class MissedScans(APIView):
    @extend_schema(responses=ScanOrderSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Up to 200 scans whose day has passed and that are still owed, the oldest first."""
        services = services_of(user := user_of(request), *TEAM)
        if missed := list(missed_scans(services)[:MOST_MISSED]):
            record_listing(user, "missed_scans.viewed")
        return Response(ScanOrderSerializer(missed, many=True).data)
