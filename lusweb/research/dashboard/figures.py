"""How the models and the service are doing. Every figure is a set of clips that can be listed."""

import statistics
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Case, Count, Exists, F, OuterRef, Q, QuerySet, Value, When
from django.utils import timezone

from lusweb.accounts.models import Role, User
from lusweb.analysis.models import Prediction
from lusweb.analysis.visibility import withheld_clips
from lusweb.clips.models import Run
from lusweb.exams.models import Clip, Exam
from lusweb.reading.models import Answer
from lusweb.research.consent import on_record
from lusweb.research.dashboard.agreement import (
    AXIS,
    COLUMNS,
    FEW_CLIPS,
    Cell,
    agreement,
    map_agreement,
)
from lusweb.research.dashboard.map_pairs import COUNT, TABLES, WIDTH, with_cells
from lusweb.research.dashboard.pairs import MATRICES, pairs, readers_answers
from lusweb.research.labels import FINAL

RATES = ("implausible", "retaken", "abstained")
CELLS = (*MATRICES, *TABLES, *RATES, "signed")


@dataclass(frozen=True)
class Scope:
    services: list[UUID]
    model: str = ""  # a version of any task's model
    month: str = ""  # like 2031-03; when the clip arrived
    physician: int | None = None  # The clips on which she owes a blind answer are left out.

    def seen_by(self, admin: User) -> "Scope":
        also_reads = set(self.services) & set(admin.services(Role.PHYSICIAN))
        return replace(self, physician=admin.pk) if also_reads else self

    def withheld(self) -> QuerySet[Clip]:
        if self.physician is None:
            return Clip.objects.none()
        hers = withheld_clips(User.objects.get(pk=self.physician))
        return hers.filter(exam__service_id__in=self.services)

    def of_clips(self, path: str) -> Q:
        ours = Q(**{f"{path}exam__service_id__in": self.services})
        visible = ~Q(**{f"{path}pk__in": self.withheld()})
        return ours & visible & on_record(path) & self.of_month(path)

    def of_month(self, path: str) -> Q:
        if not self.month:
            return Q()
        start = timezone.make_aware(datetime.strptime(self.month, "%Y-%m"))
        end = (start + timedelta(days=32)).replace(day=1)
        return Q(**{f"{path}created_at__gte": start, f"{path}created_at__lt": end})

    def of_model(self, run: str) -> Q:
        by_it = Prediction.objects.filter(run=OuterRef(run), model=self.model)
        return Q(Exists(by_it)) if self.model else Q()

    def answers(self) -> QuerySet[Answer]:
        return readers_answers().filter(self.of_clips("clip__"), self.of_model("against"))

    def runs(self) -> QuerySet[Run]:
        """A chosen model's, whenever it made them; otherwise the current ones."""
        chosen = self.of_model("pk") if self.model else Q(is_current=True)
        return Run.objects.filter(self.of_clips("clip__"), chosen)

    def rate(self, name: str) -> tuple[QuerySet[Any], Q, str]:
        """The rows that the rate is of, those that it counts, and the path from one to its clip."""
        if name == "implausible":
            judged = self.answers().filter(FINAL, heatmap_plausible__isnull=False)
            return judged, Q(heatmap_plausible=False), "clip"
        if name == "retaken":
            clinical = self.runs().filter(clip__exam__kind=Exam.Kind.CLINICAL)
            return clinical, Q(clip__superseded_by__isnull=False), "clip"
        return self.runs(), ~Q(abstained=""), "clip"

    def signed(self) -> QuerySet[Run]:
        return self.runs().filter(clip__exam__signed_at__isnull=False)


def _month_of(path: str) -> Case:
    """Like 2031-03. SQLite's own TruncMonth calls into Python for every row."""
    first = Clip.objects.order_by("created_at").values_list("created_at", flat=True).first()
    start, earlier = timezone.localtime(), []
    while (
        first and (start := start.replace(day=1, hour=0, minute=0, second=0, microsecond=0)) > first
    ):
        earlier.append(When(**{f"{path}__gte": start}, then=Value(f"{start:%Y-%m}")))
        start -= timedelta(days=1)
    return Case(*earlier, default=Value(f"{start:%Y-%m}"))


def dashboard(scope: Scope) -> dict[str, Any]:
    months: dict[str, dict[str, Any]] = defaultdict(dict)
    for name in RATES:
        rows, counted, clip = scope.rate(name)
        by_month = rows.values_list(_month_of(f"{clip}__created_at"))
        for month, count, total in by_month.annotate(
            hits=Count("pk", filter=counted), total=Count("pk")
        ):
            if total:  # With only one month to group by, no rows still make a group.
                months[month][name] = {"count": count, "of": total, "is_small": total < FEW_CLIPS}
    waits = defaultdict(list)
    exams = scope.signed().values_list(
        "clip__exam_id",
        _month_of("clip__created_at"),
        "clip__exam__created_at",
        "clip__exam__signed_at",
    )
    for _, month, arrived, signed in exams.distinct():
        waits[month].append((signed - arrived).total_seconds() / 60)
    for month, minutes in waits.items():
        months[month]["signed"] = {
            "median_minutes": statistics.median(minutes),
            "of": len(minutes),
            "is_small": len(minutes) < FEW_CLIPS,
        }
    return {
        "classes": [str(label) for label in AXIS],
        "agreement": {name: agreement(_pairs_by_patient(name, scope)) for name in MATRICES},
        "map": map_tables(scope),
        "months": dict(sorted(months.items())),
        "models": _versions(scope.services),
        "withheld": scope.withheld().count(),
    }


def _pairs_by_patient(matrix: str, scope: Scope) -> Any:
    found = pairs(matrix, scope.answers())
    return found.values_list("clip__exam__patient_id", "reader_label", "other_label")


def map_tables(scope: Scope) -> dict[str, Any]:
    found: dict[str, list[Cell]] = {name: [] for name in TABLES}
    answers = with_cells(scope.answers()).values_list("clip__exam__patient_id", *map(F, TABLES))
    for patient, *places in answers.iterator():
        for name, place in zip(TABLES, places, strict=True):
            if place is not None:
                found[name].append((patient, *divmod(place, WIDTH)))
    return {
        name: map_agreement(found[name], is_count=TABLES[name].sign == COUNT) for name in TABLES
    }


def _versions(services: list[UUID]) -> list[str]:
    """An index gives everybody's few at once, and one row shows that a service has used one."""
    known = Prediction.objects.values_list("model", flat=True).distinct()
    ours = Prediction.objects.filter(run__clip__exam__service_id__in=services)
    return sorted(version for version in known if ours.filter(model=version).exists())


def clips_behind(scope: Scope, cell: str, row: int, column: int) -> QuerySet[Clip]:
    """`row` and `column` matter only if the cell is a matrix's, or in one of the map's tables."""
    if cell in MATRICES:
        labelled = Q(reader_label=str(AXIS[row]), other_label=COLUMNS[column])
        rows, clip = pairs(cell, scope.answers()).filter(labelled), "clip"
    elif cell in TABLES:
        labelled = Q(**{cell: row * WIDTH + column}) if column < WIDTH else Q(pk__in=[])
        rows, clip = with_cells(scope.answers()).filter(labelled), "clip"
    elif cell in RATES:
        rows, counted, clip = scope.rate(cell)
        rows = rows.filter(counted)
    else:
        rows, clip = scope.signed(), "clip"
    found = Exists(rows.filter(**{clip: OuterRef("pk")}))
    return Clip.objects.filter(found, scope.of_month("")).order_by("-created_at")
