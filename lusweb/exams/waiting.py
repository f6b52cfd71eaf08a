"""Whether an exam still needs reading, and how soon."""

from typing import Any

from django.utils import timezone

from lusweb.exams.models import EMERGENCY, ROUTINE, SOON, URGENT, Exam

# The chart wants a single red score reviewed within the hour, like a total of 5 or 6.
PRIORITY_BY_NEWS2 = {"low": ROUTINE, "low-medium": URGENT, "urgent": URGENT, "emergency": EMERGENCY}


def priority_of(exam: Exam) -> int:
    """The highest of what the vitals, the nurse and the model say: none can lower another."""
    by_vitals = PRIORITY_BY_NEWS2[exam.news2.level_name]
    return max(by_vitals, URGENT * exam.worried, SOON * exam.raised_by_model)


def needs_reading(exam: Exam) -> bool:
    """Until a signed report, with its addenda, covers every clip and every correction."""
    if exam.kind != Exam.Kind.CLINICAL or exam.withdrawn_at:
        return False
    return (
        exam.signed_at is None
        or exam.clips.to_read().filter(is_reported=False).exists()
        or exam.corrections.filter(is_reported=False).exists()
    )


def revise_exam(exam: Exam, **changes: Any) -> None:
    """End every act that gives a physician something new to see with this, the exam being locked.

    It applies the changes, and puts the exam in its right place on the worklist, or off it.
    """
    for name, value in changes.items():
        setattr(exam, name, value)
    waiting_since = (exam.waiting_since or timezone.now()) if needs_reading(exam) else None
    exam.touch(revise=True, waiting_since=waiting_since, priority=priority_of(exam), **changes)
