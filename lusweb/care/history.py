"""A patient's earlier exams, for the comparison and the trend."""

from typing import Any

from lusweb.exams.models import Exam
from lusweb.exams.patients import visits
from lusweb.reports.notice_states import plans_in_force
from lusweb.reports.signed import amended_content, reports_in_force

MOST_EXAMS = 40


def has_later_plan(exam: Exam) -> bool:
    plan = plans_in_force([exam.patient_id]).get(exam.patient_id)
    return plan is not None and plan.scanned_at > exam.scanned_at


def previous_exam(exam: Exam) -> Exam | None:
    earlier = visits(exam.patient_id).filter(scanned_at__lt=exam.scanned_at)
    return earlier.select_related("operator").order_by("-scanned_at").first()


def differences(exam: Exam, reference: Exam, zones: list[dict[str, Any]]) -> list[str]:
    """Why an exam's signed zones may not be comparable with the reference's."""
    # A pleural view is expected in some zones, and is never graded.
    gaps = [z["code"] for z in zones if z["grade"] is None and not z["pleural_expected"]]
    position = exam.get_position_display() or "position not recorded"
    found = {
        f"{exam.scan_protocol.name} protocol": exam.protocol != reference.protocol,
        position: exam.position != reference.position,
        f"no grade for {', '.join(gaps)}": gaps,
    }
    return [why for why, applies in found.items() if applies]


def trend(exam: Exam) -> list[dict[str, Any]]:
    """Coverage comes from signed reports alone, so a blind reader learns nothing of the model."""
    exams = list(visits(exam.patient_id).order_by("-scanned_at")[:MOST_EXAMS])[::-1]
    in_force = reports_in_force().filter(exam__in=exams).prefetch_related("addenda")
    reports = {report.exam_id: amended_content(report) for report in in_force}
    points = []
    for other in exams:
        zones = reports[other.pk]["zones"] if other.pk in reports else []
        grades = [zone["grade"] for zone in zones if zone["grade"] is not None]
        points.append(
            {
                "exam": other.pk,
                "scanned_at": other.scanned_at,
                "mean_grade": sum(grades) / len(grades) if grades else None,
                "total": reports[other.pk]["total"] if other.pk in reports else "Not signed.",
                "weight_kg": other.vitals.get("weight_kg"),
                "spo2": other.vitals.get("spo2"),
                "not_comparable": differences(other, exam, zones),
            }
        )
    return points
