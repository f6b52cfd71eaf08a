"""Long jobs: their progress, their results, and cancelling them."""

from typing import Any
from uuid import UUID

from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lusweb.accounts.access import lookup, managed_service, user_of
from lusweb.accounts.models import Role
from lusweb.audit.models import Event
from lusweb.research import jobs
from lusweb.research.exports import snapshots
from lusweb.research.models import Job, Snapshot


class DownloadSerializer(serializers.ModelSerializer):
    class Meta:
        model = Event
        fields = ["actor", "at"]


class SnapshotSerializer(serializers.ModelSerializer):
    blocked = serializers.SerializerMethodField()
    downloads = serializers.SerializerMethodField()

    class Meta:
        model = Snapshot
        fields = [
            "id",
            "sha256",
            "size_bytes",
            "clip_count",
            "patient_count",
            "blocked",
            "downloads",
        ]

    def get_blocked(self, snapshot: Snapshot) -> str:
        return snapshots.why_blocked(snapshot)

    @extend_schema_field(DownloadSerializer(many=True))
    def get_downloads(self, snapshot: Snapshot) -> object:
        return DownloadSerializer(snapshots.downloads(snapshot), many=True).data


class JobSerializer(serializers.ModelSerializer):
    started_by = serializers.CharField()
    snapshot = SnapshotSerializer(allow_null=True)
    terms = serializers.SerializerMethodField("get_options", help_text="The job's options.")

    class Meta:
        model = Job
        fields = [
            "id",
            "kind",
            "created_at",
            "started_by",
            "terms",
            "state",
            "stage",
            "failure",
            "result",
            "snapshot",
        ]

    def get_options(self, job: Job) -> dict[str, Any]:
        return {name: value for name, value in job.options.items() if name != "files"}


def managed_job(request: Request, job_id: UUID) -> Job:
    return lookup(Job.objects.all(), user_of(request), job_id, Role.ADMIN)


def started(job: Job) -> Response:
    return Response(JobSerializer(job).data, 202)


class Jobs(APIView):
    @extend_schema(
        operation_id="services_jobs_list",
        parameters=[OpenApiParameter("kind", str, enum=Job.Kind.values, many=True)],
        responses=JobSerializer(many=True),
    )
    def get(self, request: Request, service_id: UUID) -> Response:
        """The last fifty jobs, finished or not."""
        kinds = set(request.query_params.getlist("kind") or Job.Kind.values) & set(Job.Kind.values)
        found = managed_service(request, service_id).job_set.filter(kind__in=kinds)
        latest = found.select_related("snapshot", "started_by").order_by("-created_at")[:50]
        return Response(JobSerializer(latest, many=True).data)


class JobDetail(APIView):
    @extend_schema(responses=JobSerializer)
    def get(self, request: Request, job_id: UUID) -> Response:
        return Response(JobSerializer(managed_job(request, job_id)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, job_id: UUID) -> Response:
        """Cancel the job, if it has not finished."""
        jobs.cancel_job(managed_job(request, job_id), user_of(request))
        return Response(status=204)
