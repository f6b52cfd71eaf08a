"""The model may move an exam up the worklist. It never moves one down."""

from collections import defaultdict
from uuid import UUID

from django.db.models import Q

from inference.runtime.signs import FINDINGS
from inference.tasks.b_lines import B_LINES
from inference.tasks.lung_map import LUNG_MAP
from inference.tasks.scales import FINDING_WORDS
from lusweb.analysis.models import Prediction
from lusweb.audit.log import record
from lusweb.exams.models import Clip, Exam
from lusweb.exams.protocols import SIDES
from lusweb.exams.waiting import needs_reading, revise_exam

FROM_GRADE, ZONES_A_SIDE = 2, 2
REASON = "Model: B-lines over 30% in two or more zones on each side"
NO_LONGER = "Model: raised by an earlier analysis"


def raise_if_abnormal(exam: Exam) -> None:
    """A blind exam stays blind, or the sickest would never be read so. Its list gives no reason."""
    if not exam.raised_by_model and needs_reading(exam) and _grounds([exam]).get(exam.pk):
        revise_exam(exam, raised_by_model=True)
        record(None, "exam.raised", exam, blind=exam.blind)


def reasons(exams: list[Exam]) -> dict[UUID, list[str]]:
    """Why the model raised each of these that it raised. They tell of its predictions."""
    raised = [exam for exam in exams if exam.raised_by_model]
    grounds = _grounds(raised)
    return {exam.pk: grounds.get(exam.pk) or [NO_LONGER] for exam in raised}


def _grounds(exams: list[Exam]) -> dict[UUID, list[str]]:
    telling = Prediction.objects.filter(
        Q(task=B_LINES.name, label__gte=FROM_GRADE) | Q(task=LUNG_MAP.name),
        run__is_current=True,
        run__clip__in=Clip.objects.to_read().filter(exam__in=exams),
    )
    zones: dict[UUID, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for exam, zone, task, findings in telling.values_list(
        "run__clip__exam", "run__clip__zone", "task", "summary__findings"
    ):
        for sign in [task] if task == B_LINES.name else FINDINGS:
            if task == B_LINES.name or findings[sign]["present"]:
                zones[exam][sign].add(zone)
    return {exam: _in_words(by_sign) for exam, by_sign in zones.items()}


def _in_words(zones: dict[str, set[str]]) -> list[str]:
    congested = zones[B_LINES.name]
    is_congested = all(
        sum(zone.startswith(side) for zone in congested) >= ZONES_A_SIDE for side in SIDES
    )
    return [REASON] * is_congested + [
        f"Model: possible {FINDING_WORDS[name]} in {', '.join(sorted(zones[name]))}"
        for name in FINDINGS
        if zones[name]
    ]
