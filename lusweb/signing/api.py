from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lusweb.accounts.access import lookup, user_of
from lusweb.accounts.models import Role
from lusweb.exams.access import get_exam
from lusweb.reading.api import DraftConflictSerializer, SavesDraft
from lusweb.reports.models import Addendum, Report
from lusweb.reports.serializers import (
    AddendumSerializer,
    NewAddendumSerializer,
    ReportSerializer,
    SignSerializer,
)
from lusweb.signing import addenda
from lusweb.signing.reports import sign_report
from lusweb.web.api import parsed


class Sign(SavesDraft):
    @extend_schema(
        request=SignSerializer, responses={201: ReportSerializer, 409: DraftConflictSerializer}
    )
    def post(self, request: Request, exam_id: UUID) -> Response:
        """Sign. If that is refused, the text is kept as your draft."""
        exam = get_exam(user := user_of(request), exam_id, Role.PHYSICIAN)
        report = sign_report(exam=exam, physician=user, **parsed(SignSerializer, request))
        return Response(ReportSerializer(report).data, 201)


class Addenda(SavesDraft):
    @extend_schema(
        request=NewAddendumSerializer,
        responses={201: AddendumSerializer, 409: DraftConflictSerializer},
    )
    def post(self, request: Request, report_id: UUID) -> Response:
        """Add to a report, with your new answers, or mark it as entered in error, which reopens its exam."""
        report = lookup(Report.objects.all(), author := user_of(request), report_id, Role.PHYSICIAN)
        given = parsed(NewAddendumSerializer, request)
        added = addenda.add_addendum(report=report, author=author, **given)
        return Response(AddendumSerializer(added).data, 201)


class AddendumSeen(APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, addendum_id: UUID) -> Response:
        """Say that you have seen what a colleague added to your report."""
        user = user_of(request)
        addenda.mark_seen(lookup(Addendum.objects.all(), user, addendum_id, Role.PHYSICIAN), user)
        return Response(status=204)
