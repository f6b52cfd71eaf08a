"""Sprints: the admin's side, and the readers'."""

from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from inference.scales import VIEWS
from lusweb.accounts.access import lookup, user_of
from lusweb.accounts.models import Role, Service
from lusweb.analysis.serializers import ClipSerializer
from lusweb.analysis.status import clip_status
from lusweb.core.api import parsed
from lusweb.datasets import sprints
from lusweb.datasets.api.jobs import managed_service
from lusweb.datasets.dashboard import Scope
from lusweb.datasets.kept_figures import figures_now
from lusweb.datasets.models import Sprint, SprintRead
from lusweb.datasets.sprint_report import sprint_report
from lusweb.datasets.terms import SprintTerms, checked
from lusweb.reviews.findings import describe
from lusweb.reviews.models import Answer
from lusweb.reviews.serializers import AnswerSerializer


class SprintSerializer(serializers.ModelSerializer):
    readers: Any = serializers.StringRelatedField(many=True)
    progress = serializers.SerializerMethodField()

    class Meta:
        model = Sprint
        fields = [
            "id",
            "name",
            "pool",
            "view",
            "blind",
            "double_read",
            "is_open",
            "readers",
            "progress",
        ]

    def get_progress(self, sprint: Sprint) -> dict[str, int]:
        items = sprint.items
        done = items.filter(reads_left=0, is_disputed=False).count()
        return {
            "clips": items.count(),
            "done": done,
            "disputed": items.filter(is_disputed=True).count(),
        }


class SprintsSerializer(serializers.Serializer):
    partitions = serializers.DictField(child=serializers.IntegerField())
    partitions_counted_at = serializers.DateTimeField(
        allow_null=True, help_text="Given if the sizes are behind."
    )
    sprints = SprintSerializer(many=True)
    reports = serializers.ListField(child=serializers.DictField())


class TurnSerializer(serializers.Serializer):
    sprint = SprintSerializer()
    left = serializers.IntegerField()
    clips = ClipSerializer(many=True, help_text="The one to read now, and the one after it.")
    disputed = serializers.ListField(
        child=serializers.CharField(), help_text="For the adjudicator."
    )


class SprintReadSerializer(AnswerSerializer):
    clip = serializers.UUIDField()
    outcome = serializers.ChoiceField(SprintRead.Outcome.values)

    class Meta:
        model = Answer
        fields = ["clip", "outcome", "seconds", "view", "grade", "shown"]
        extra_kwargs = AnswerSerializer.Meta.extra_kwargs | {"seconds": {"required": True}}


def sprints_overview(service: Service) -> Any:
    partitions = figures_now("partitions", Scope([service.pk]))
    overview = {
        "partitions": partitions["sizes"],
        "partitions_counted_at": partitions["counted_at"] if partitions["is_recounting"] else None,
        "sprints": service.sprint_set.prefetch_related("readers").order_by("-created_at")[:50],
        "reports": [
            report for view in VIEWS if (report := sprint_report(service, view))["readers"]
        ],
    }
    return SprintsSerializer(overview).data


class Sprints(APIView):
    @extend_schema(responses=SprintsSerializer)
    def get(self, request: Request, service_id: UUID) -> Response:
        """The partitions' sizes, the sprints, and partitioned labelling against its control."""
        return Response(sprints_overview(managed_service(request, service_id)))

    @extend_schema(request=SprintTerms, responses={201: SprintSerializer})
    def post(self, request: Request, service_id: UUID) -> Response:
        service = managed_service(request, service_id)
        sprint = sprints.create_sprint(
            service, user_of(request), **checked(SprintTerms, request.data)
        )
        return Response(SprintSerializer(sprint).data, 201)


class CloseSprint(APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, sprint_id: UUID) -> Response:
        admin = user_of(request)
        sprints.close_sprint(lookup(Sprint.objects.all(), admin, sprint_id, Role.ADMIN), admin)
        return Response(status=204)


class Turn(APIView):
    @extend_schema(responses=TurnSerializer)
    def get(self, request: Request, sprint_id: UUID) -> Response:
        """The caller's next clip. It comes with no word of the patient."""
        sprint = lookup(sprints.sprints_of(reader := user_of(request)), reader, sprint_id)
        left = sprints.left_for(sprint, reader)
        items = list(left.select_related("clip__exam")[:2])
        reads = items[0].reads.select_related("answer") if items and items[0].is_disputed else []
        turn = {
            "sprint": sprint,
            "left": left.count(),
            "clips": [clip_status(reader, item.clip) for item in items],
            "disputed": sorted(
                describe(read.answer) if read.answer else "Skipped" for read in reads
            ),
        }
        return Response(TurnSerializer(turn).data)

    @extend_schema(request=SprintReadSerializer, responses=TurnSerializer)
    def post(self, request: Request, sprint_id: UUID) -> Response:
        """Label, skip or discard a clip, and get the next."""
        sprint = lookup(sprints.sprints_of(reader := user_of(request)), reader, sprint_id)
        sprints.read_in_sprint(sprint, reader, **parsed(SprintReadSerializer, request))
        return self.get(request, sprint_id)
