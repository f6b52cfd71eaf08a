"""Drafting and fetching reports."""

import io
from uuid import UUID

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lusweb.accounts.access import lookup, user_of
from lusweb.accounts.models import Role
from lusweb.audit.log import record_view
from lusweb.exams.access import get_exam
from lusweb.reports.fhir import report_bundle
from lusweb.reports.key_frames import key_picture
from lusweb.reports.models import Report
from lusweb.reports.pdf import report_pdf
from lusweb.reports.rest_normal import mark_rest_normal
from lusweb.reports.serializers import (
    ReportSerializer,
    SeenSerializer,
)
from lusweb.storage.downloads import send
from lusweb.web.api import parsed
from lusweb.web.errors import Conflict


def viewed_report(request: Request, report_id: UUID) -> Report:
    report = lookup(Report.objects.select_related("exam"), user_of(request), report_id)
    record_view(request.user, "report.viewed", report)
    return report


class RestNormal(APIView):
    @extend_schema(request=SeenSerializer, responses={204: None})
    def post(self, request: Request, exam_id: UUID) -> Response:
        """On the clips that you have answered, record each sign not yet assessed as normal.

        A clip is left as it is while you have not answered a sign that the model flags on it.
        """
        exam = get_exam(user := user_of(request), exam_id, Role.PHYSICIAN)
        mark_rest_normal(exam=exam, physician=user, **parsed(SeenSerializer, request))
        return Response(status=204)


class ReportDetail(APIView):
    @extend_schema(responses=ReportSerializer)
    def get(self, request: Request, report_id: UUID) -> Response:
        return Response(ReportSerializer(viewed_report(request, report_id)).data)


class ReportPdf(APIView):
    @extend_schema(responses={(200, "application/pdf"): bytes})
    def get(self, request: Request, report_id: UUID) -> StreamingHttpResponse:
        pdf = report_pdf(viewed_report(request, report_id))
        name = f"lung-ultrasound-{report_id.hex[:8]}.pdf"
        return send(io.BytesIO(pdf), len(pdf), "application/pdf", name)


class ReportKeyFrame(APIView):
    @extend_schema(responses={(200, "image/jpeg"): bytes})
    def get(self, request: Request, report_id: UUID, key_frame_id: UUID) -> StreamingHttpResponse:
        """One of the report's pictures, with its marks."""
        key_frames = viewed_report(request, report_id).key_frames
        if (picture := key_picture(get_object_or_404(key_frames.all(), pk=key_frame_id))) is None:
            raise Conflict("This is withheld until its clip has been confirmed as anonymous.")
        return send(io.BytesIO(picture), len(picture), "image/jpeg", "")


class ReportFhir(APIView):
    @extend_schema(responses={(200, "application/fhir+json"): dict})
    def get(self, request: Request, report_id: UUID) -> Response:
        """A FHIR R4 bundle whose first entry is the DiagnosticReport."""
        bundle = report_bundle(viewed_report(request, report_id))
        return Response(bundle, content_type="application/fhir+json")
