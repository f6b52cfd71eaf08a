"""Starting an export, and fetching it."""

from uuid import UUID

from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lusweb.accounts.access import lookup, managed_service, user_of
from lusweb.accounts.models import Role
from lusweb.research import jobs
from lusweb.research.api import JobSerializer, started
from lusweb.research.downloads import ONLY_CHECK, is_only_a_check
from lusweb.research.exports import snapshots
from lusweb.research.exports.options import ExportOptions
from lusweb.research.models import Job, Snapshot
from lusweb.storage.downloads import serve
from lusweb.web.api import checked


class Exports(APIView):
    @extend_schema(request=ExportOptions, responses={202: JobSerializer})
    def post(self, request: Request, service_id: UUID) -> Response:
        service, options = (
            managed_service(request, service_id),
            checked(ExportOptions, request.data),
        )
        return started(jobs.start_job(service, user_of(request), Job.Kind.EXPORT, options))


class SnapshotFile(APIView):
    @extend_schema(parameters=[ONLY_CHECK], responses={(200, "application/zip"): bytes, 204: None})
    def get(self, request: Request, snapshot_id: UUID) -> StreamingHttpResponse | Response:
        snapshot = lookup(Snapshot.objects.all(), user_of(request), snapshot_id, Role.ADMIN)
        if is_only_a_check(request):
            snapshots.check_download(snapshot, user_of(request))
            return Response(status=204)
        name = snapshots.hand_out(snapshot, user_of(request))
        return serve(name, "application/zip", f"lusweb-{snapshot.pk.hex[:8]}.zip")
