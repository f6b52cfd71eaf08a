"""The model registry."""

from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from inference.runtime.card import Card
from inference.tasks import TASKS
from lusweb.accounts.access import lookup, managed_service, user_of
from lusweb.accounts.models import Role
from lusweb.analysis import registry
from lusweb.analysis.models import RegisteredModel
from lusweb.research import jobs, staging
from lusweb.research.api import JobSerializer, started
from lusweb.research.models import Job
from lusweb.research.training.earlier_clips import unread_runs
from lusweb.research.training.options import CompareOptions, ReanalyseOptions, TrainOptions
from lusweb.research.training.starting import start_comparison, start_reanalysis, start_training
from lusweb.web.api import checked, parsed


class RegisteredModelSerializer(serializers.ModelSerializer):
    is_active = serializers.SerializerMethodField()
    unfit = serializers.SerializerMethodField(help_text="Why it cannot be activated, if it cannot.")
    rolls_back_to = serializers.SerializerMethodField(
        help_text="Of the model in service: the version before it, or null for the starter."
    )

    class Meta:
        model = RegisteredModel
        fields = [
            "id",
            "created_at",
            "task",
            "version",
            "card",
            "is_active",
            "unfit",
            "rolls_back_to",
        ]

    def get_is_active(self, entry: RegisteredModel) -> bool:
        return registry.active_model(entry.service_id, entry.task) == entry

    def get_rolls_back_to(self, entry: RegisteredModel) -> str | None:
        before = self.get_is_active(entry) and registry.model_before(entry.service_id, entry.task)
        return before.version if before else None

    def get_unfit(self, entry: RegisteredModel) -> str:
        return registry.why_unfit(Card.model_validate(entry.card))


class BundleSerializer(serializers.Serializer):
    bundle = serializers.FileField(help_text="A zip of a bundle's folder.")


class ChangeOfModelSerializer(serializers.Serializer):
    replaces = serializers.CharField(
        max_length=100,
        required=False,
        allow_blank=True,
        help_text="The version in service, or empty for the starter. If it is not, that is a 409.",
    )


class RollbackSerializer(ChangeOfModelSerializer):
    task = serializers.ChoiceField(list(TASKS))


class UnreadClipsSerializer(serializers.Serializer):
    clips = serializers.IntegerField()


def managed_model(request: Request, model_id: UUID) -> RegisteredModel:
    return lookup(RegisteredModel.objects.all(), user_of(request), model_id, Role.ADMIN)


class Models(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(responses=RegisteredModelSerializer(many=True))
    def get(self, request: Request, service_id: UUID) -> Response:
        """The service's own models. For a task with none active, the starter is in service."""
        entries = managed_service(request, service_id).registeredmodel_set.order_by("-created_at")
        return Response(RegisteredModelSerializer(entries, many=True).data)

    @extend_schema(request=BundleSerializer, responses={202: JobSerializer})
    def post(self, request: Request, service_id: UUID) -> Response:
        """Upload a bundle. It is listed once a worker has loaded and tried it."""
        service = managed_service(request, service_id)
        places = {"bundle": staging.stage(parsed(BundleSerializer, request)["bundle"].file)}
        return started(
            jobs.start_job(service, user_of(request), Job.Kind.UPLOAD, {"files": places})
        )


class Train(APIView):
    @extend_schema(request=TrainOptions, responses={202: JobSerializer})
    def post(self, request: Request, service_id: UUID) -> Response:
        service = managed_service(request, service_id)
        return started(
            start_training(service, user_of(request), checked(TrainOptions, request.data))
        )


class Compare(APIView):
    @extend_schema(request=CompareOptions, responses={202: JobSerializer})
    def post(self, request: Request, model_id: UUID) -> Response:
        """Against the active model, on the export's patients that neither trained on."""
        entry = managed_model(request, model_id)
        return started(
            start_comparison(entry, user_of(request), checked(CompareOptions, request.data))
        )


class Activate(APIView):
    @extend_schema(request=ChangeOfModelSerializer, responses={204: None})
    def post(self, request: Request, model_id: UUID) -> Response:
        """From the next clip on. Earlier predictions stay as they were."""
        entry = managed_model(request, model_id)
        registry.activate(entry, user_of(request), **parsed(ChangeOfModelSerializer, request))
        return Response(status=204)


class RollBack(APIView):
    @extend_schema(request=RollbackSerializer, responses={204: None})
    def post(self, request: Request, service_id: UUID) -> Response:
        """Go back to the model that was in service before. With `replaces`, twice is once."""
        service = managed_service(request, service_id)
        registry.roll_back(service, by=user_of(request), **parsed(RollbackSerializer, request))
        return Response(status=204)


class Reanalyse(APIView):
    @extend_schema(parameters=[ReanalyseOptions], responses=UnreadClipsSerializer)
    def get(self, request: Request, service_id: UUID) -> Response:
        """How many earlier clips that task's model in service has not read."""
        service = managed_service(request, service_id)
        options = checked(ReanalyseOptions, request.query_params)
        return Response({"clips": unread_runs(service, options).count()})

    @extend_schema(request=ReanalyseOptions, responses={202: JobSerializer})
    def post(self, request: Request, service_id: UUID) -> Response:
        """Run the models in service over those. Answers and reports stay as they were."""
        service = managed_service(request, service_id)
        options = checked(ReanalyseOptions, request.data)
        return started(start_reanalysis(service, user_of(request), options))
