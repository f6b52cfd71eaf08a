"""Searching the audit log, also for all that concerns one patient."""

from typing import Any
from uuid import UUID

from django.db.models import Q
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lusweb.accounts.access import managed_service, user_of
from lusweb.accounts.models import User
from lusweb.analysis.visibility import withheld_clips
from lusweb.audit.models import Event
from lusweb.audit.search import search_events
from lusweb.privacy.trail import subjects_of


class AuditQuery(serializers.Serializer):
    actor = serializers.CharField(max_length=150, required=False)
    action = serializers.CharField(max_length=40, required=False)
    subject = serializers.CharField(
        max_length=60, required=False, help_text="An id, or its first eight letters."
    )
    patient = serializers.UUIDField(required=False, help_text="All that concerns their record.")
    day = serializers.DateField(required=False)
    before = serializers.IntegerField(min_value=1, max_value=2**62, required=False)

    def validate_day(self, day: Any) -> Any:
        if not 2000 <= day.year < 3000:
            raise serializers.ValidationError("Check the year.")
        return day


class EventSerializer(serializers.ModelSerializer):
    class Meta:
        model = Event
        fields = ["id", "at", "actor", "action", "subject_type", "subject_id", "detail"]


def _withheld_events(admin: User) -> Q:
    """That the model raised an exam tells of its predictions."""
    exams = withheld_clips(admin).filter(exam__raised_by_model=True).values_list("exam", flat=True)
    return Q(action="exam.raised", subject_id__in={str(pk) for pk in exams})


def events_found(service_id: UUID, admin: User, patient: UUID | None = None, **options: Any) -> Any:
    among = subjects_of(service_id, patient) if patient else None
    events = search_events(service_id, among=among, hidden=_withheld_events(admin), **options)
    return EventSerializer(events, many=True).data


class Audit(APIView):
    @extend_schema(parameters=[AuditQuery], responses=EventSerializer(many=True))
    def get(self, request: Request, service_id: UUID) -> Response:
        """A hundred events, newest first. For the next, pass the last id as `before`."""
        service = managed_service(request, service_id)
        (query := AuditQuery(data=request.query_params)).is_valid(raise_exception=True)
        return Response(events_found(service.pk, user_of(request), **query.validated_data))
