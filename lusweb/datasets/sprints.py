"""Building a sprint, and reading in one."""

import random
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Abs, Least

from inference.scales import PLEURAL
from lusweb.accounts.models import Role, Service, User
from lusweb.analysis.models import Blinding, Prediction
from lusweb.audit.log import record
from lusweb.core.errors import Conflict, Refused
from lusweb.datasets.agreement import readers_answers, said_class, with_classes
from lusweb.datasets.models import Sprint, SprintClip, SprintRead
from lusweb.reviews.answers import save_answer
from lusweb.reviews.models import Answer


def labelling_pool(service_id: UUID) -> QuerySet[Prediction]:
    """Never an exam that is waiting to be read, so that a sprint blinds no clinical reading."""
    return Prediction.objects.filter(
        run__is_current=True,
        run__clip__hold="",
        run__clip__exam__service_id=service_id,
        run__clip__exam__waiting_since=None,
    )


def partition_sizes(service_id: UUID) -> dict[str, int]:
    sizes = labelling_pool(service_id).values_list("partition").annotate(Count("pk"))
    return {name or "not analysed": count for name, count in sizes}


def _draw(sprint: Sprint, size: int) -> list[UUID]:
    """A clip is in one sprint only: a second look at it would be quicker, and not blind."""
    in_a_sprint = SprintClip.objects.filter(clip=OuterRef("run__clip"))
    in_a_sprint = in_a_sprint.filter(Q(sprint__is_open=True) | Q(reads__isnull=False))
    free = labelling_pool(sprint.service_id).filter(~Exists(in_a_sprint))
    if sprint.pool == Sprint.Pool.UNSURE:
        view, lines = (Abs(F(f"{name}_probability") - 0.5) for name in ("pleural", "b_line"))
        answered = free.exclude(view="").filter(b_line_probability__isnull=False)
        free = answered.order_by(view if sprint.view == PLEURAL else Least(view, lines))[:size]
    elif sprint.pool == Sprint.Pool.CORRECTED:
        differing = with_classes(readers_answers().filter(is_current=True)).exclude(
            said=F("called")
        )
        free = free.filter(
            Exists(differing.filter(clip=OuterRef("run__clip"), called__isnull=False))
        )
    elif sprint.pool == Sprint.Pool.PARTITION:
        free = free.filter(partition=sprint.view)
    clips = list(free.values_list("run__clip_id", flat=True))
    return random.sample(clips, min(size, len(clips)))


def _physicians(service: Service, usernames: list[str]) -> list[User]:
    members = service.memberships.filter(role=Role.PHYSICIAN, user__username__in=usernames)
    found = [member.user for member in members.select_related("user")]
    if len(found) != len(set(usernames)):
        raise Refused("Readers and the adjudicator must be physicians of this service.")
    return found


@transaction.atomic
def create_sprint(
    service: Service,
    admin: User,
    *,
    size: int,
    readers: list[str],
    adjudicator: str = "",
    **terms: Any,
) -> Sprint:
    sprint, people = Sprint(service=service, **terms), _physicians(service, readers)
    if sprint.double_read:
        if len(people) < 2 or not adjudicator or adjudicator in readers:
            raise Refused(
                "A double read needs two or more readers, and another physician to adjudicate."
            )
        (sprint.adjudicator,) = _physicians(service, [adjudicator])
    if not (clips := _draw(sprint, size)):
        raise Refused(
            "No clip fits. Sprints take archive clips and signed exams that are in no other sprint."
        )
    sprint.save()
    sprint.readers.set(people)
    reads = 1 + sprint.double_read
    SprintClip.objects.bulk_create(
        SprintClip(sprint=sprint, clip_id=pk, reads_left=reads) for pk in clips
    )
    if sprint.blind:
        everyone = filter(None, [*people, sprint.adjudicator])
        Blinding.objects.bulk_create(
            Blinding(clip_id=c, reader=r, reason=sprint.pk) for r in everyone for c in clips
        )
    record(admin, "sprint.created", sprint, clips=len(clips))
    return sprint


@transaction.atomic
def close_sprint(sprint: Sprint, admin: User) -> None:
    Sprint.objects.filter(pk=sprint.pk).update(is_open=False)
    Blinding.objects.filter(reason=sprint.pk).delete()
    record(admin, "sprint.closed", sprint)


def sprints_of(reader: User) -> QuerySet[Sprint]:
    mine = Sprint.objects.filter(Q(readers=reader) | Q(adjudicator=reader))
    return mine.filter(service_id__in=reader.services(Role.PHYSICIAN)).distinct()


def left_for(sprint: Sprint, reader: User) -> QuerySet[SprintClip]:
    items = (
        sprint.items.filter(sprint__is_open=True, clip__hold="")
        .exclude(reads__reader=reader)
        .order_by("pk")
    )
    return (
        items.filter(is_disputed=True)
        if reader == sprint.adjudicator
        else items.filter(reads_left__gt=0)
    )


@transaction.atomic
def read_in_sprint(
    sprint: Sprint, reader: User, *, clip: UUID, outcome: str, seconds: float, **label: Any
) -> None:
    item = (
        sprint.items.select_for_update().filter(clip_id=clip).exclude(reads__reader=reader).first()
    )
    adjudicates = reader == sprint.adjudicator
    if not sprint.is_open or item is None or (adjudicates and not item.is_disputed):
        raise Conflict("This clip is not yours to read in this sprint now.")
    answer = None
    if outcome != SprintRead.Outcome.SKIP:
        if outcome == SprintRead.Outcome.DISCARD:
            label = {"unreadable": True, "shown": label.get("shown")}
        source = Answer.Source.ADJUDICATION if adjudicates else Answer.Source.SPRINT
        answer = save_answer(clip=item.clip, reader=reader, source=source, seconds=seconds, **label)
        if not answer.is_complete:
            raise Refused("A label needs a grade, or the pleural view.")
    item.reads.create(reader=reader, outcome=outcome, seconds=seconds, answer=answer)
    said = {
        (read.outcome, read.answer and said_class(read.answer))
        for read in item.reads.select_related("answer")
    }
    item.reads_left = max(item.reads_left - 1, 0)
    item.is_disputed = sprint.double_read and not adjudicates and len(said) > 1
    item.save()
    owed = Blinding.objects.filter(reason=sprint.pk, clip_id=clip)
    (owed.filter(reader=reader) if item.reads_left or item.is_disputed else owed).delete()
