"""Starting an export, and fetching it."""

from uuid import UUID

from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lusweb.accounts.access import lookup, user_of
from lusweb.accounts.models import Role
from lusweb.core.downloads import serve
from lusweb.datasets import jobs, snapshots
from lusweb.datasets.api.jobs import JobSerializer, managed_service, started
from lusweb.datasets.models import Job, Snapshot
from lusweb.datasets.terms import ExportTerms, checked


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
