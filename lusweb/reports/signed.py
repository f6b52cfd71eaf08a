"""What is in force: the report that has not been withdrawn, as its addenda have amended it."""

from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from lusweb.exams.models import Exam
from lusweb.reading.models import Answer
from lusweb.reports.models import Addendum, Report
from lusweb.reports.next_scan import order_in_words
from lusweb.reports.zones import with_signs


def reports_in_force() -> QuerySet[Report]:
    return Report.objects.exclude(addenda__entered_in_error=True)


def signed_answers(exam: Exam) -> QuerySet[Answer]:
    signed = Answer.objects.filter(clip__exam=exam, is_signed=True)
    return signed.select_related("clip", "reader").order_by("created_at")


def amended_content(report: Report) -> dict[str, Any]:
    """The page, the PDF, FHIR and the trend all show this. A zone's `changed` is since the report."""
    content = report.content
    for addendum in report.addenda.all():
        content = _amended(content, addendum)
    zones = mark_changes(content["zones"], report.content["zones"])
    return {"next_scan": None} | content | {"zones": list(map(with_signs, zones))}


def amendments(report: Report) -> list[dict[str, Any]]:
    """Each addendum with what it changed, so that what was first signed can still be read."""
    found, before = [], report.content
    for addendum in report.addenda.all():
        after = _amended(before, addendum)
        found.append(
            {
                "author": addendum.author_name,
                "at": timezone.localtime(addendum.created_at).isoformat(timespec="seconds"),
                "text": addendum.text,
                "urgent": addendum.urgent,
                "entered_in_error": addendum.entered_in_error,
                "changes": _changes(before, after),
                "corrections": addendum.content.get("corrections", []),
            }
        )
        before = after
    return found


def _amended(content: dict[str, Any], addendum: Addendum) -> dict[str, Any]:
    findings = {key: value for key, value in addendum.content.items() if key != "corrections"}
    words = {
        name: getattr(addendum, name) or content[name] for name in ("plan", "comparison", "urgent")
    }
    return content | findings | words


def _changes(before: dict[str, Any], after: dict[str, Any]) -> list[dict[str, str]]:
    def parts(content: dict[str, Any]) -> dict[str, str]:
        zones = {zone["code"]: "\n".join(zone_lines(zone)) for zone in content["zones"]}
        return {
            "Plan": content["plan"],
            "Next scan": order_in_words(content.get("next_scan")),
            "Comparison": content["comparison"],
            **zones,
        }

    old = parts(before)
    return [
        {"label": label, "old": old[label] or "Not recorded", "new": new}
        for label, new in parts(after).items()
        if new != old[label]
    ]


def mark_changes(zones: list[dict[str, Any]], before: list[dict[str, Any]]) -> list[dict[str, Any]]:
    lines = {zone["code"]: zone_lines(zone) for zone in before}
    return [zone | {"changed": zone_lines(zone) != lines[zone["code"]]} for zone in zones]


def zone_lines(zone: dict[str, Any]) -> list[str]:
    return zone["findings"] or [f"Not assessed: {zone['limitation']}"]
