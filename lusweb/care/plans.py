"""The one plan in force, in the words that were signed."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from lusweb.reports.models import Notice
from lusweb.reports.notice_states import plans_in_force
from lusweb.reports.signed import amended_content


def plans_of(patients: Iterable[UUID]) -> dict[UUID, dict[str, Any]]:
    plans = plans_in_force(patients)
    notices = Notice.objects.select_related("author", "report").prefetch_related("report__addenda")
    told = notices.in_bulk([plan.notice for plan in plans.values()])
    return {patient: _in_words(told[plan.notice]) for patient, plan in plans.items()}


def _in_words(notice: Notice) -> dict[str, Any]:
    assert notice.report  # A plan is always part of one.
    content = amended_content(notice.report)
    return {
        "text": content["plan"],
        "impression": content["impression"],
        "urgent": content["urgent"],
        "addenda": [f"{each.author_name}: {each.text}" for each in notice.report.addenda.all()],
        "author": str(notice.author),
        "signed_at": notice.created_at,
        "scanned_at": notice.scanned_at,
        "exam": notice.exam_id,
        "report": notice.report_id,
    }
