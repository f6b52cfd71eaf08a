"""Drafting, signing and fetching reports."""

from uuid import UUID

from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lusweb.accounts.access import lookup, user_of
from lusweb.accounts.models import Role
from lusweb.audit.log import record_view
from lusweb.core.api import parsed
from lusweb.core.downloads import serve
from lusweb.exams.access import get_exam
from lusweb.reviews import signing
from lusweb.reviews.fhir import report_bundle
from lusweb.reviews.models import Draft, Report
from lusweb.reviews.pdf import stored_pdf
from lusweb.reviews.serializers import AddendumSerializer, DraftSerializer, ReportSerializer


class SignSerializer(DraftSerializer):
    revision = serializers.IntegerField(help_text="The exam's revision that you read.")
    answers = serializers.ListField(
        child=serializers.UUIDField(),
        required=False,
        help_text="Your whole-clip answers, as you see them.",
    )

    class Meta:
        model = Draft
        fields = [*DraftSerializer.Meta.fields, "revision", "answers"]


def viewed_report(request: Request, report_id: UUID) -> Report:
    report = lookup(Report.objects.select_related("exam"), user_of(request), report_id)
    record_view(request.user, "report.viewed", report)
    return report


class ExamDraft(APIView):
    @extend_schema(request=DraftSerializer, responses=DraftSerializer)
    def put(self, request: Request, exam_id: UUID) -> Response:
        exam = get_exam(user := user_of(request), exam_id, Role.PHYSICIAN)
        draft = signing.save_draft(exam, user, **parsed(DraftSerializer, request))
        return Response(DraftSerializer(draft).data)


class Sign(APIView):
    @extend_schema(request=SignSerializer, responses={201: ReportSerializer})
    def post(self, request: Request, exam_id: UUID) -> Response:
        """Sign. If that is refused, the text is kept as your draft."""
        exam = get_exam(user := user_of(request), exam_id, Role.PHYSICIAN)
        report = signing.sign_report(exam=exam, physician=user, **parsed(SignSerializer, request))
        return Response(ReportSerializer(report).data, 201)


class ReportDetail(APIView):
    @extend_schema(responses=ReportSerializer)
    def get(self, request: Request, report_id: UUID) -> Response:
        return Response(ReportSerializer(viewed_report(request, report_id)).data)


class ReportPdf(APIView):
    @extend_schema(responses={(200, "application/pdf"): bytes})
    def get(self, request: Request, report_id: UUID) -> StreamingHttpResponse:
        name = stored_pdf(viewed_report(request, report_id))
        return serve(name, "application/pdf", f"lung-ultrasound-{report_id.hex[:8]}.pdf")


class ReportFhir(APIView):
    @extend_schema(responses={(200, "application/fhir+json"): dict})
    def get(self, request: Request, report_id: UUID) -> Response:
        """A FHIR R4 bundle whose first entry is the DiagnosticReport."""
        bundle = report_bundle(viewed_report(request, report_id))
        return Response(bundle, content_type="application/fhir+json")


class Addenda(APIView):
    @extend_schema(request=AddendumSerializer, responses={201: AddendumSerializer})
    def post(self, request: Request, report_id: UUID) -> Response:
        """Add to a report, or mark it as entered in error, which reopens its exam."""
        report = lookup(Report.objects.all(), author := user_of(request), report_id, Role.PHYSICIAN)
        added = signing.add_addendum(
            report=report, author=author, **parsed(AddendumSerializer, request)
        )
        return Response(AddendumSerializer(added).data, 201)
