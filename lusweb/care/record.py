"""A patient's course. Findings come from signed reports alone, so the blind rule is never in play.

It holds one page of exams and what is in force, so a long course opens about as fast as a short one.
"""

from collections import defaultdict
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from lusweb.care.discharges import discharges_in_force
from lusweb.care.due import due_scans, with_endings
from lusweb.care.history import differences
from lusweb.care.instructions import unanswered_urgent
from lusweb.care.plans import plans_of
from lusweb.exams.models import Exam, Patient
from lusweb.exams.patients import visits
from lusweb.exams.symptoms import symptom_lines
from lusweb.reports.models import Notice, Report
from lusweb.reports.signed import amended_content, reports_in_force

PAGE = 10
LONGEST_COURSE = 500
TRENDED = ("code", "name", "grade", "count", "effusion", "consolidation")
LATER_IN_SIGHT = 3  # of the exams after the one that is being read


def patient_record(patient: Patient, skip: int = 0, around: Exam | None = None) -> dict[str, Any]:
    """Exams are newest first. Each is compared with `around`, or else with the latest."""
    own = patient.exams.filter(kind=Exam.Kind.CLINICAL)
    if around:
        skip = max(own.filter(scanned_at__gt=around.scanned_at).count() - LATER_IN_SIGHT, 0)
    exams = list(own.select_related("operator").order_by("-scanned_at", "pk")[skip:][:PAGE])
    reference = around or visits(patient).order_by("-scanned_at").first()
    due = list(due_scans().filter(patient=patient))
    return {
        "patient": patient,
        "today": timezone.localdate(),
        "plan": plans_of([patient.pk]).get(patient.pk),
        "next_scan_due": due[0].due_on if due else None,
        "due": due,
        "summary": patient.summaries.select_related("author").order_by("-version").first(),
        "discharge": discharges_in_force().filter(patient=patient).first(),
        "unacknowledged": unanswered_urgent()
        .filter(exam__patient=patient)
        .select_related("author"),
        "exams": _entries(patient, exams, reference),
        "exam_count": own.count(),
        "skip": skip,
        "page_size": PAGE,
    }


def course(patient: Patient) -> list[dict[str, Any]]:
    """What the trends need of each visit, oldest first. Each is compared with the latest."""
    exams = list(visits(patient).order_by("-scanned_at", "pk")[:LONGEST_COURSE])
    in_force = reports_in_force().filter(exam__in=exams).prefetch_related("addenda")
    signed = {report.exam_id: amended_content(report)["zones"] for report in in_force}
    return [
        {
            "exam": exam,
            "zones": [{key: zone[key] for key in TRENDED} for zone in signed.get(exam.pk, [])],
            "unlike": differences(exam, exams[0], signed.get(exam.pk, [])),
        }
        for exam in reversed(exams)
    ]


def care_history(patient: Patient) -> dict[str, Any]:
    """Every summary, order and discharge, newest first."""
    cancelled = patient.scanorders.filter(due_on=None)
    return {
        "summaries": patient.summaries.select_related("author").order_by("-version"),
        "orders": with_endings().filter(patient=patient).order_by("-created_at"),
        "cancellations": cancelled.select_related("author").order_by("-created_at"),
        "discharges": patient.discharges.select_related("author").order_by("-created_at"),
    }


def _entries(patient: Patient, exams: list[Exam], reference: Exam | None) -> list[dict[str, Any]]:
    in_force: dict[UUID, dict[str, Any]] = {}
    withdrawn, findings = defaultdict(list), defaultdict(list)
    for report in Report.objects.filter(exam__in=exams).prefetch_related("addenda"):
        if not any(addendum.entered_in_error for addendum in report.addenda.all()):
            in_force[report.exam_id] = _signed(report)
        elif report.content["patient"]["id"] == str(patient.pk):  # A moved exam's is not theirs.
            withdrawn[report.exam_id].append(report.pk)
    on_their_own = Q(exam__in=exams, kind=Notice.Kind.URGENT, report=None)
    for notice in Notice.objects.filter(on_their_own).select_related("author"):
        findings[notice.exam_id].append(notice)
    return [
        {
            "exam": exam,
            "symptom_lines": symptom_lines(exam.symptoms),
            "report": in_force.get(exam.pk),
            "withdrawn_reports": withdrawn[exam.pk],
            "urgent_findings": findings[exam.pk],
            "unlike": differences(
                exam, reference or exam, in_force.get(exam.pk, {}).get("zones", [])
            ),
        }
        for exam in exams
    ]


def _signed(report: Report) -> dict[str, Any]:
    addenda = [f"{each.author_name}: {each.text}" for each in report.addenda.all()]
    return amended_content(report) | {"id": report.pk, "addenda": addenda}
