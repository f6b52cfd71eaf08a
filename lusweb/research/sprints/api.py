"""Sprints: the admin's side, and the readers'."""

from typing import Any
from uuid import UUID

from django.db.models import Count, Q, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from inference.runtime.signs import FINDINGS
from inference.tasks.scales import VIEWS
from lusweb.accounts.access import lookup, managed_service, user_of
from lusweb.accounts.models import Role, Service, User
from lusweb.analysis.serializers import ClipSerializer
from lusweb.analysis.status import clip_status
from lusweb.reading.models import Answer
from lusweb.reading.serializers import AnswerSerializer
from lusweb.reports.zones import describe
from lusweb.research.consent import usable
from lusweb.research.dashboard.cache import figures_now
from lusweb.research.dashboard.figures import Scope
from lusweb.research.models import Sprint, SprintClip, SprintRead
from lusweb.research.sprints import building, turns
from lusweb.research.sprints.options import SprintOptions
from lusweb.research.sprints.study import sprint_report
from lusweb.web.api import checked, parsed


class SprintSerializer(serializers.ModelSerializer):
    readers: Any = serializers.StringRelatedField(many=True)
    adjudicator: Any = serializers.StringRelatedField(allow_null=True)
    adjudicator_has_left = serializers.SerializerMethodField()
    progress = serializers.SerializerMethodField(
        help_text="`left_out` clips may no longer be used for research, and are in no other count."
    )

    class Meta:
        model = Sprint
        fields = [
            "id",
            "name",
            "pool",
            "view",
            "blind",
            "findings",
            "double_read",
            "is_open",
            "readers",
            "adjudicator",
            "adjudicator_has_left",
            "progress",
        ]

    def get_adjudicator_has_left(self, sprint: Sprint) -> bool:
        who = sprint.adjudicator
        return who is not None and not who.has_role(sprint.service_id, Role.PHYSICIAN)

    def get_progress(self, sprint: Sprint) -> dict[str, int]:
        counts = sprint.items.filter(usable("clip__")).aggregate(
            clips=Count("pk"),
            done=Count("pk", filter=Q(reads_left=0, is_disputed=False)),
            disputed=Count("pk", filter=Q(is_disputed=True)),
        )
        return counts | {"left_out": sprint.items.count() - counts["clips"]}


class SprintsSerializer(serializers.Serializer):
    partitions = serializers.DictField(child=serializers.IntegerField())
    partitions_counted_at = serializers.DateTimeField(
        allow_null=True, help_text="Given if the sizes are behind."
    )
    sprints = SprintSerializer(many=True)
    reports = serializers.ListField(child=serializers.DictField())


class LastReadSerializer(serializers.Serializer):
    clip = serializers.UUIDField()
    said = serializers.CharField(source="in_words", read_only=True)


class AdjudicatorSerializer(serializers.Serializer):
    adjudicator = serializers.CharField(max_length=150, help_text="A physician's user name.")


class TurnSerializer(serializers.Serializer):
    sprint = SprintSerializer()
    left = serializers.IntegerField()
    clips = ClipSerializer(many=True, help_text="The one to read now, and the one after it.")
    disputed = serializers.ListField(
        child=serializers.CharField(), help_text="For the adjudicator."
    )
    last = LastReadSerializer(allow_null=True, help_text="The answer that can be taken back.")


class SprintReadSerializer(AnswerSerializer):
    clip = serializers.UUIDField()
    outcome = serializers.ChoiceField(SprintRead.Outcome.values)

    class Meta:
        model = Answer
        fields = ["clip", "outcome", "seconds", "view", "grade", *FINDINGS, "shown"]
        extra_kwargs = AnswerSerializer.Meta.extra_kwargs | {"seconds": {"required": True}}


def _listed(service: Service) -> QuerySet[Sprint]:
    """The last fifty, and any older that is not finished with."""
    latest = service.sprint_set.order_by("-created_at")
    disputed = SprintClip.objects.filter(is_disputed=True).values("sprint")
    wanted = Q(pk__in=latest[:50]) | Q(is_open=True) | Q(pk__in=disputed)
    return latest.filter(wanted).prefetch_related("readers", "adjudicator")


def sprints_overview(service: Service) -> Any:
    partitions = figures_now("partitions", Scope([service.pk]))
    overview = {
        "partitions": partitions["sizes"],
        "partitions_counted_at": partitions["counted_at"] if partitions["is_recounting"] else None,
        "sprints": _listed(service),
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

    @extend_schema(request=SprintOptions, responses={201: SprintSerializer})
    def post(self, request: Request, service_id: UUID) -> Response:
        service = managed_service(request, service_id)
        sprint = building.create_sprint(
            service, user_of(request), **checked(SprintOptions, request.data)
        )
        return Response(SprintSerializer(sprint).data, 201)


class CloseSprint(APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, sprint_id: UUID) -> Response:
        admin = user_of(request)
        building.close_sprint(lookup(Sprint.objects.all(), admin, sprint_id, Role.ADMIN), admin)
        return Response(status=204)


class Adjudicator(APIView):
    @extend_schema(request=AdjudicatorSerializer, responses={204: None})
    def post(self, request: Request, sprint_id: UUID) -> Response:
        """Give a sprint's disputes to another physician, even after it has been closed."""
        sprint = lookup(Sprint.objects.all(), admin := user_of(request), sprint_id, Role.ADMIN)
        building.name_adjudicator(sprint, admin, **parsed(AdjudicatorSerializer, request))
        return Response(status=204)


def _own_sprint(reader: User, sprint_id: UUID) -> Sprint:
    return lookup(turns.sprints_of(reader), reader, sprint_id)


def _in_words(read: SprintRead) -> str:
    return describe(read.answer) if read.answer else "Skipped"


def _turn(sprint: Sprint, reader: User) -> Response:
    items, last = turns.hand_out(sprint, reader), turns.last_read(sprint, reader)
    reads = items[0].reads.select_related("answer") if items and items[0].is_disputed else []
    turn = {
        "sprint": sprint,
        "left": turns.left_for(sprint, reader).count(),
        "clips": [clip_status(reader, item.clip) for item in items],
        "disputed": sorted(map(_in_words, reads)),
        "last": last and {"clip": last.item.clip_id, "in_words": _in_words(last)},
    }
    return Response(TurnSerializer(turn).data)


class Turn(APIView):
    @extend_schema(responses=TurnSerializer)
    def get(self, request: Request, sprint_id: UUID) -> Response:
        """The caller's next clip, kept for her for ten minutes. It has no word of the patient."""
        return _turn(_own_sprint(reader := user_of(request), sprint_id), reader)

    @extend_schema(request=SprintReadSerializer, responses=TurnSerializer)
    def post(self, request: Request, sprint_id: UUID) -> Response:
        """Label, skip or discard a clip, and get the next."""
        sprint = _own_sprint(reader := user_of(request), sprint_id)
        turns.read_in_sprint(sprint, reader, **parsed(SprintReadSerializer, request))
        return _turn(sprint, reader)


class Undo(APIView):
    @extend_schema(request=LastReadSerializer, responses=TurnSerializer)
    def post(self, request: Request, sprint_id: UUID) -> Response:
        """Take back the caller's last answer, and get its clip again."""
        sprint = _own_sprint(reader := user_of(request), sprint_id)
        turns.undo_read(sprint, reader, **parsed(LastReadSerializer, request))
        return _turn(sprint, reader)
