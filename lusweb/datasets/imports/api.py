"""Previewing an import, and carrying it out."""

from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lusweb.accounts.access import user_of
from lusweb.core.api import parsed
from lusweb.datasets import jobs, staging
from lusweb.datasets.api.jobs import JobSerializer, managed_job, managed_service, started
from lusweb.datasets.imports.jobs import confirm_import
from lusweb.datasets.terms import ImportTerms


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
