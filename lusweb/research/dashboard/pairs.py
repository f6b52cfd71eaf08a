"""Which answers are compared, and with what. In a query, a label is its name, as `str` gives it."""

from typing import Any
from uuid import UUID

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, Subquery, Value, When

from inference.tasks.b_lines import B_LINES
from inference.tasks.label import Label
from inference.tasks.scales import COVERAGE_SCALE, GRADES, PLEURAL
from inference.tasks.view import VIEW
from lusweb.analysis.models import Prediction
from lusweb.analysis.predictions import has_prediction
from lusweb.reading.models import Answer
from lusweb.reports.zones import describe
from lusweb.research.labels import CLINICAL, FINAL, final_answers, label_of

GRADE_LABELS = tuple(Label(grade=grade) for grade in range(GRADES))
PLEURAL_LABEL = Label(view=PLEURAL)
UNSURE = "Unsure"  # in place of a grade that the model did not offer
MATRICES = ("blind", "unblind", "physicians")


def _grade_label(column: str) -> Case:
    return Case(*(When(**{column: each.grade}, then=Value(str(each))) for each in GRADE_LABELS))


def _unless_pleural(is_pleural: Q | Exists, grade_label: Case | Subquery) -> Case:
    return Case(When(is_pleural, then=Value(str(PLEURAL_LABEL))), default=grade_label)


def _reader_label() -> Case:
    return _unless_pleural(Q(view=PLEURAL), _grade_label("grade"))


def _model_label() -> Case:
    is_pleural = has_prediction(VIEW, "against", label=VIEW.labels.index(PLEURAL))
    graded = Prediction.objects.filter(run=OuterRef("against"), task=B_LINES.name)
    name = Case(When(summary__unsure=True, then=Value(UNSURE)), default=_grade_label("label"))
    return _unless_pleural(is_pleural, Subquery(graded.values(name=name)))


def readers_answers() -> QuerySet[Answer]:
    """Physicians' own answers on whole clips. Imported labels are not those."""
    whole = Answer.objects.filter(first_frame=None, scale=COVERAGE_SCALE)
    return whole.filter(Q(view=PLEURAL) | Q(grade__isnull=False)).exclude(
        source=Answer.Source.IMPORTED
    )


def against_model(answers: QuerySet[Answer]) -> Any:
    """With `reader_label`, and the model's as `other_label`, which may be `UNSURE` or null."""
    return answers.annotate(reader_label=_reader_label(), other_label=_model_label())


def _against_other_reader(answers: QuerySet[Answer]) -> Any:
    own = FINAL & ~Q(source=Answer.Source.ADJUDICATION)  # An adjudicator has seen the others'.
    others = readers_answers().filter(
        own, clip=OuterRef("clip"), reader_id__lt=OuterRef("reader_id")
    )
    first = others.order_by("reader_id", "-created_at").values(name=_reader_label())[:1]
    return answers.filter(own).annotate(reader_label=_reader_label(), other_label=Subquery(first))


def _blind(answers: QuerySet[Answer]) -> QuerySet[Answer]:
    """A reader's last answer before she saw the model's, even if she then signed another."""
    hers = Q(clip=OuterRef("clip"), reader=OuterRef("reader"), source=CLINICAL, first_frame=None)
    later = Answer.objects.filter(hers, blind=True, created_at__gt=OuterRef("created_at"))
    signed = final_answers().filter(hers, created_at__gte=OuterRef("created_at"))
    changed_since = Q(source=CLINICAL) & Exists(signed) & ~Exists(later)
    return answers.filter(FINAL | changed_since, blind=True)


def _not_blind(answers: QuerySet[Answer]) -> Any:
    """To repeat a blind answer, as when adding a comment, is not to give another."""
    hers = Q(clip=OuterRef("clip"), reader=OuterRef("reader"), source=OuterRef("source"))
    repeated = against_model(readers_answers()).filter(
        hers, blind=True, reader_label=OuterRef("reader_label")
    )
    return against_model(answers.filter(FINAL, blind=False)).filter(~Exists(repeated))


def pairs(matrix: str, answers: QuerySet[Answer]) -> Any:
    """Answers with `reader_label`, and with `other_label`: the model's, or another reader's."""
    if matrix == "physicians":
        found = _against_other_reader(answers)
    elif matrix == "blind":
        found = against_model(_blind(answers))
    else:
        found = _not_blind(answers)
    return found.filter(other_label__isnull=False)


def answers_in_words(clips: list[UUID]) -> dict[UUID, list[dict[str, Any]]]:
    """For each clip, the physicians' answers that the figures count."""
    whole = Answer.objects.filter(clip__in=clips, first_frame=None)
    counted = Q(pk__in=_blind(readers_answers().filter(clip__in=clips))) | FINAL
    answers = whole.filter(counted).exclude(source=Answer.Source.IMPORTED)
    found: dict[UUID, list[dict[str, Any]]] = {clip: [] for clip in clips}
    for answer in answers.annotate(is_final=FINAL).select_related("reader").order_by("created_at"):
        found[answer.clip_id].append(
            {
                "reader": str(answer.reader),
                "said": str(label_of(answer)),
                "findings": describe(answer),
                "source": answer.source,
                "blind": answer.blind,
                "is_final": answer.is_final,
                "heatmap_plausible": answer.heatmap_plausible,
            }
        )
    return found
