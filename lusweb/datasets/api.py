"""Exports and their jobs."""

from uuid import UUID

from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from inference.scales import VIEWS
from lusweb.accounts.access import lookup, user_of
from lusweb.accounts.models import Role, Service
from lusweb.audit.log import record
from lusweb.audit.models import Event
from lusweb.core import files
from lusweb.core.api import parsed
from lusweb.core.errors import Conflict
from lusweb.datasets import jobs, snapshots
from lusweb.datasets.models import Job, Snapshot
from lusweb.exams.models import Exam


class ExportTerms(serializers.Serializer):
    since = serializers.DateField(required=False)
    until = serializers.DateField(required=False)
    kind = serializers.ChoiceField(Exam.Kind.values, required=False)
    view = serializers.ChoiceField(VIEWS, required=False, help_text="As the model called it.")
    labelled_only = serializers.BooleanField(default=False)
    frames = serializers.BooleanField(default=False)
    heatmaps = serializers.BooleanField(default=False)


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
            "snapshot",
        ]


def managed_service(request: Request, service_id: UUID) -> Service:
    return lookup(Service.objects.all(), user_of(request), service_id, Role.ADMIN)


class Exports(APIView):
    @extend_schema(responses=JobSerializer(many=True))
    def get(self, request: Request, service_id: UUID) -> Response:
        """The last fifty exports, finished or not."""
        exports = managed_service(request, service_id).job_set.filter(kind=Job.Kind.EXPORT)
        latest = exports.select_related("snapshot", "started_by").order_by("-created_at")[:50]
        return Response(JobSerializer(latest, many=True).data)

    @extend_schema(request=ExportTerms, responses={202: JobSerializer})
    def post(self, request: Request, service_id: UUID) -> Response:
        service = managed_service(request, service_id)
        terms = dict(ExportTerms(parsed(ExportTerms, request)).data)
        return Response(
            JobSerializer(jobs.start_job(service, user_of(request), "export", terms)).data, 202
        )


class JobDetail(APIView):
    @extend_schema(responses=JobSerializer)
    def get(self, request: Request, job_id: UUID) -> Response:
        return Response(
            JobSerializer(lookup(Job.objects.all(), user_of(request), job_id, Role.ADMIN)).data
        )

    @extend_schema(responses={204: None})
    def delete(self, request: Request, job_id: UUID) -> Response:
        """Cancel the job, if it has not finished."""
        jobs.cancel_job(
            lookup(Job.objects.all(), admin := user_of(request), job_id, Role.ADMIN), admin
        )
        return Response(status=204)


class SnapshotFile(APIView):
    @extend_schema(responses={(200, "application/zip"): bytes})
    def get(self, request: Request, snapshot_id: UUID) -> StreamingHttpResponse:
        snapshot = lookup(Snapshot.objects.all(), user_of(request), snapshot_id, Role.ADMIN)
        if reason := snapshots.why_blocked(snapshot):
            raise Conflict(f"This export can no longer be downloaded. {reason}")
        record(request.user, "export.downloaded", snapshot)
        return files.serve(
            snapshot.file_name, "application/zip", f"lusweb-{snapshot.pk.hex[:8]}.zip"
        )
