"""Which clip a retake is of."""

from uuid import UUID

from lusweb.exams.models import Exam
from lusweb.web.errors import Refused


def chosen_for_retake(exam: Exam, zone: str, replaces: UUID | None, retake: bool) -> UUID | None:
    """The clip that was named. A retake that names none is of its zone's only clip."""
    if replaces:
        if not exam.clips.filter(pk=replaces).exists():
            raise Refused("The clip that this is to replace is not in this exam.")
        return replaces
    if not retake:
        return None
    in_zone = exam.clips.to_read().filter(zone=zone)
    firsts = list(in_zone.exclude(replaces__in=in_zone).values_list("pk", flat=True))
    return firsts[0] if len(firsts) == 1 else None
