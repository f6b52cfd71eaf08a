"""The model may move an exam up the worklist. It never moves one down."""

from lusweb.analysis.models import Prediction
from lusweb.exams.models import Exam
from lusweb.exams.protocols import SIDES
from lusweb.exams.submit import MODEL_PRIORITY

FROM_GRADE, ZONES_A_SIDE = 2, 2
REASON = "Model: B-lines over 30% in two or more zones on each side"


def raise_if_congested(exam: Exam) -> None:
    if exam.waiting_since is None or exam.priority >= MODEL_PRIORITY:
        return
    standing = Prediction.objects.filter(
        run__is_current=True, run__clip__exam=exam, run__clip__superseded_by=None
    )
    zones = set(standing.filter(grade__gte=FROM_GRADE).values_list("run__clip__zone", flat=True))
    if all(sum(zone.startswith(side) for zone in zones) >= ZONES_A_SIDE for side in SIDES):
        # Its place in the list now tells the reader what the model thinks.
        exam.touch(priority=MODEL_PRIORITY, raised_by_model=True, blind=False)
