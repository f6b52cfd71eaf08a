"""The dashboard, the clips behind its figures, and the audit log."""

from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lusweb.accounts.access import require, services_of, user_of
from lusweb.accounts.models import Role, User
from lusweb.audit.models import Event
from lusweb.audit.search import search_events
from lusweb.datasets.agreement import answers_in_words
from lusweb.datasets.api.jobs import managed_service
from lusweb.datasets.dashboard import Scope, clips_behind
from lusweb.datasets.kept_figures import figures_now
from lusweb.datasets.terms import CellTerms, DashboardTerms, checked
from lusweb.datasets.trail import subjects_of
from lusweb.exams.models import Clip

PAGE = 48


class ListedClip(serializers.ModelSerializer):
    answers = serializers.SerializerMethodField(help_text="The physicians', as they are counted.")

    class Meta:
        model = Clip
        fields = ["id", "zone", "created_at", "answers"]

    def get_answers(self, clip: Clip) -> list[dict[str, Any]]:
        return self.context["answers"][clip.pk]


class CellSerializer(serializers.Serializer):
    clips = ListedClip(many=True)
    more = serializers.BooleanField()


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


def scope_of(admin: User, terms: dict[str, Any]) -> Scope:
    services = services_of(admin, Role.ADMIN)
    if "service" in terms:
        require(admin, UUID(terms["service"]), Role.ADMIN)
        services = [UUID(terms["service"])]
    return Scope(services, terms["model"], terms["month"])


def events_found(service_id: UUID, patient: UUID | None = None, **terms: Any) -> Any:
    among = subjects_of(service_id, patient) if patient else None
    return EventSerializer(search_events(service_id, among=among, **terms), many=True).data


class Dashboard(APIView):
    @extend_schema(parameters=[DashboardTerms], responses=dict)
    def get(self, request: Request) -> Response:
        """Agreement matrices, whose rows are the physician's call, and rates by month.

        With `is_recounting`, they are those of `counted_at`; ask again in a few seconds.
        """
        services_of(admin := user_of(request), Role.ADMIN)
        scope = scope_of(admin, checked(DashboardTerms, request.query_params))
        return Response(figures_now("dashboard", scope))


class DashboardClips(APIView):
    @extend_schema(parameters=[CellTerms], responses=CellSerializer)
    def get(self, request: Request) -> Response:
        services_of(admin := user_of(request), Role.ADMIN)
        terms = checked(CellTerms, request.query_params)
        found = clips_behind(scope_of(admin, terms), terms["cell"], terms["said"], terms["called"])
        clips = list(found[terms["page"] * PAGE :][: PAGE + 1])
        cell = {"clips": clips[:PAGE], "more": len(clips) > PAGE}
        answers = answers_in_words([clip.pk for clip in clips])
        return Response(CellSerializer(cell, context={"answers": answers}).data)


class Audit(APIView):
    @extend_schema(parameters=[AuditQuery], responses=EventSerializer(many=True))
    def get(self, request: Request, service_id: UUID) -> Response:
        """A hundred events, newest first. For the next, pass the last id as `before`."""
        service = managed_service(request, service_id)
        (query := AuditQuery(data=request.query_params)).is_valid(raise_exception=True)
        return Response(events_found(service.pk, **query.validated_data))
