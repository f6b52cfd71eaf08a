"""The model may move an exam up the worklist. It never moves one down."""

from inference.tasks.b_lines import B_LINES
from lusweb.analysis.models import Prediction
from lusweb.audit.log import record
from lusweb.exams.models import Exam
from lusweb.exams.protocols import SIDES
from lusweb.exams.waiting import needs_reading, revise_exam

FROM_GRADE, ZONES_A_SIDE = 2, 2
REASON = "Model: B-lines over 30% in two or more zones on each side"


def raise_if_congested(exam: Exam) -> None:
    """A blind exam stays blind, or the sickest would never be read so. Its list gives no reason."""
    if exam.raised_by_model or not needs_reading(exam):
        return
    congested = Prediction.objects.filter(
        run__is_current=True,
        run__clip__in=exam.clips.to_read(),
        task=B_LINES.name,
        label__gte=FROM_GRADE,
    )
    zones = set(congested.values_list("run__clip__zone", flat=True))
    if all(sum(zone.startswith(side) for zone in zones) >= ZONES_A_SIDE for side in SIDES):
        revise_exam(exam, raised_by_model=True)
        record(None, "exam.raised", exam, blind=exam.blind)
