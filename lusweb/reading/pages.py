"""Each page is a shell that holds no patient data; its script fetches that."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from lusweb.accounts.access import services_of, user_of
from lusweb.accounts.models import Role
from lusweb.exams.access import get_exam
from lusweb.exams.tables import clinical_tables
from lusweb.reading.marks import MOST_MARKS, TYPED_DEPTH_MM
from lusweb.reading.models import FURTHEST_SCAN_DAYS
from lusweb.reading.signs import DETAILS, DETAILS_OF, MEASURED
from lusweb.web.assets import lasting_url


def worklist_page(request: HttpRequest) -> HttpResponse:
    services_of(user_of(request), Role.PHYSICIAN)
    return render(request, "reading/worklist.html", {"lasting_url": lasting_url()})


def reading_page(request: HttpRequest, exam_id: UUID) -> HttpResponse:
    exam = get_exam(user_of(request), exam_id, Role.PHYSICIAN)
    tables = clinical_tables() | {
        "details": DETAILS,
        "details_of": DETAILS_OF,
        "measured": MEASURED,
        "most_marks": MOST_MARKS,
        "typed_depth_mm": TYPED_DEPTH_MM,
        "furthest_scan_days": FURTHEST_SCAN_DAYS,
    }
    context = {"exam_id": exam.pk, "tables": tables, "lasting_url": lasting_url()}
    return render(request, "reading/reading.html", context)
