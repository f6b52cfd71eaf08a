"""Previewing an import, and carrying it out."""

from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lusweb.accounts.access import managed_service, user_of
from lusweb.research import staging
from lusweb.research.api import JobSerializer, managed_job, started
from lusweb.research.imports.jobs import confirm_import, preview_again, start_import
from lusweb.research.imports.options import ImportOptions
from lusweb.web.api import parsed


class ImportFiles(ImportOptions):
    archive = serializers.FileField(required=False, help_text="A zip of clips or DICOM files.")
    sheet = serializers.FileField(
        required=False, help_text="Its labels; or alone, a list of patients."
    )


class Imports(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=ImportFiles, responses={202: JobSerializer})
    def post(self, request: Request, service_id: UUID) -> Response:
        """Preview an import. The job's result has its counts, its first rows, its problems by
        row, and how its sheet was read."""
        service, options = managed_service(request, service_id), parsed(ImportFiles, request)
        places: dict[str, object] = {
            name: staging.stage(options.pop(name).file)
            for name in ("archive", "sheet")
            if name in options
        }
        return started(start_import(service, user_of(request), options, places))


class ImportChanges(ImportOptions):
    def get_fields(self) -> dict[str, serializers.Field]:
        """What is left unsaid stays as it was."""
        fields = super().get_fields()
        for field in fields.values():
            field.required, field.default = False, serializers.empty
        return fields


class PreviewAgain(APIView):
    parser_classes = [JSONParser]

    @extend_schema(request=ImportChanges, responses={202: JobSerializer})
    def post(self, request: Request, job_id: UUID) -> Response:
        """Preview the same files with other columns, another tab, or any other option changed."""
        earlier = managed_job(request, job_id)
        return started(preview_again(earlier, user_of(request), parsed(ImportChanges, request)))


class ConfirmImport(APIView):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, job_id: UUID) -> Response:
        """Carry out the import that this job previewed. Asking twice gives the same import."""
        return started(confirm_import(managed_job(request, job_id), user_of(request)))
