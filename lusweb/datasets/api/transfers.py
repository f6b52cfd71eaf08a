"""Archives in, and exports out."""

from uuid import UUID

from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lusweb.accounts.access import lookup, user_of
from lusweb.accounts.models import Role
from lusweb.core.api import parsed
from lusweb.core.downloads import serve
from lusweb.datasets import jobs, snapshots, staging
from lusweb.datasets.api.jobs import JobSerializer, managed_job, managed_service, started
from lusweb.datasets.imports.jobs import confirm_import
from lusweb.datasets.models import Job, Snapshot
from lusweb.datasets.terms import ExportTerms, ImportTerms, checked


class ImportFiles(ImportTerms):
    archive = serializers.FileField(required=False, help_text="A zip of clips or DICOM files.")
    sheet = serializers.FileField(
        required=False, help_text="Its labels; or alone, a list of patients."
    )


class Imports(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=ImportFiles, responses={202: JobSerializer})
    def post(self, request: Request, service_id: UUID) -> Response:
        """Preview an import. The job's result has its counts, and its problems by row."""
        service, terms = managed_service(request, service_id), parsed(ImportFiles, request)
        places: dict[str, object] = {
            name: staging.stage(terms.pop(name).file)
            for name in ("archive", "sheet")
            if name in terms
        }
        return started(jobs.start_import(service, user_of(request), terms, places))


class ConfirmImport(APIView):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, job_id: UUID) -> Response:
        """Carry out the import that this job previewed."""
        return started(confirm_import(managed_job(request, job_id), user_of(request)))


class Exports(APIView):
    @extend_schema(request=ExportTerms, responses={202: JobSerializer})
    def post(self, request: Request, service_id: UUID) -> Response:
        service, terms = managed_service(request, service_id), checked(ExportTerms, request.data)
        return started(jobs.start_job(service, user_of(request), Job.Kind.EXPORT, terms))


class SnapshotFile(APIView):
    @extend_schema(responses={(200, "application/zip"): bytes})
    def get(self, request: Request, snapshot_id: UUID) -> StreamingHttpResponse:
        snapshot = lookup(Snapshot.objects.all(), user_of(request), snapshot_id, Role.ADMIN)
        name = snapshots.hand_out(snapshot, user_of(request))
        return serve(name, "application/zip", f"lusweb-{snapshot.pk.hex[:8]}.zip")
