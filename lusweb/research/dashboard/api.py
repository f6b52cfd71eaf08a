"""The dashboard, and the clips behind its figures."""

from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lusweb.accounts.access import require, services_of, user_of
from lusweb.accounts.models import Role, User
from lusweb.exams.models import Clip
from lusweb.research.dashboard.cache import figures_now
from lusweb.research.dashboard.figures import Scope, clips_behind
from lusweb.research.dashboard.options import CellOptions, DashboardOptions
from lusweb.research.dashboard.pairs import answers_in_words
from lusweb.web.api import checked

PAGE = 48


class CountedAnswerSerializer(serializers.Serializer):
    reader = serializers.CharField()
    said = serializers.CharField(help_text="Its label, as in `classes`.")
    findings = serializers.CharField()
    source = serializers.CharField()  # type: ignore[assignment]
    blind = serializers.BooleanField()
    is_final = serializers.BooleanField()
    heatmap_plausible = serializers.BooleanField(allow_null=True)


class ListedClip(serializers.ModelSerializer):
    answers = serializers.SerializerMethodField(help_text="The physicians', as they are counted.")

    class Meta:
        model = Clip
        fields = ["id", "zone", "created_at", "answers"]

    @extend_schema_field(CountedAnswerSerializer(many=True))
    def get_answers(self, clip: Clip) -> list[dict[str, Any]]:
        return self.context["answers"][clip.pk]


class CellSerializer(serializers.Serializer):
    clips = ListedClip(many=True)
    more = serializers.BooleanField()


def scope_of(admin: User, options: dict[str, Any]) -> Scope:
    services = services_of(admin, Role.ADMIN)
    if "service" in options:
        require(admin, UUID(options["service"]), Role.ADMIN)
        services = [UUID(options["service"])]
    return Scope(services, options["model"], options["month"]).seen_by(admin)


class Dashboard(APIView):
    @extend_schema(parameters=[DashboardOptions], responses=dict)
    def get(self, request: Request) -> Response:
        """Agreement matrices, whose rows are the physician's label, and rates by month.

        A grade that the model was unsure of is not in a matrix, but in its `unsure`, by row.
        Each table of `map` has her yes and no as rows, and possible, unsure and not flagged as
        columns. For counts it has one row: the model's is lower, within one, or higher.
        They leave out the `withheld` clips, on which the caller owes a blind answer.
        With `is_recounting`, they are those of `counted_at`; ask again in a few seconds.
        """
        services_of(admin := user_of(request), Role.ADMIN)
        scope = scope_of(admin, checked(DashboardOptions, request.query_params))
        return Response(figures_now("dashboard", scope))


class DashboardClips(APIView):
    @extend_schema(parameters=[CellOptions], responses=CellSerializer)
    def get(self, request: Request) -> Response:
        services_of(admin := user_of(request), Role.ADMIN)
        options = checked(CellOptions, request.query_params)
        row, column = options["said"], options["called"]
        found = clips_behind(scope_of(admin, options), options["cell"], row, column)
        clips = list(found[options["page"] * PAGE :][: PAGE + 1])
        cell = {"clips": clips[:PAGE], "more": len(clips) > PAGE}
        answers = answers_in_words([clip.pk for clip in clips])
        return Response(CellSerializer(cell, context={"answers": answers}).data)
