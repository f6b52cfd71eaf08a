"""Reading in a sprint: being handed a clip, answering it, and taking a wrong key back."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from inference.runtime.signs import FINDINGS
from lusweb.accounts.models import Role, User
from lusweb.analysis.models import Blinding
from lusweb.audit.log import record
from lusweb.reading.answers import save_answer
from lusweb.reading.models import Answer
from lusweb.research.consent import usable, usable_clips
from lusweb.research.labels import label_of
from lusweb.research.models import Reservation, Sprint, SprintClip, SprintRead
from lusweb.web.errors import Conflict, Refused

RESERVED_FOR = timedelta(minutes=10)


def sprints_of(reader: User) -> QuerySet[Sprint]:
    mine = Sprint.objects.filter(Q(readers=reader) | Q(adjudicator=reader))
    return mine.filter(service_id__in=reader.services(Role.PHYSICIAN)).distinct()


def _filled_by(reservations: QuerySet[Reservation]) -> list[int]:
    """The items for which these take up every read that is left."""
    counted = reservations.values("item", "item__reads_left").annotate(count=Count("pk"))
    return [each["item"] for each in counted if each["count"] >= each["item__reads_left"]]


def left_for(sprint: Sprint, reader: User) -> QuerySet[SprintClip]:
    """Closing a sprint ends its reading. Its disputes can still be settled."""
    hers = Q(is_disputed=True) if reader.pk == sprint.adjudicator_id else Q(pk=None)
    if sprint.is_open and sprint.readers.contains(reader):
        others = Reservation.objects.filter(item__sprint=sprint).exclude(reader=reader)
        taken = _filled_by(others.filter(until__gt=timezone.now()))
        hers |= Q(reads_left__gt=0) & ~Q(pk__in=taken)
    return sprint.items.filter(hers, usable("clip__")).exclude(reads__reader=reader)


@transaction.atomic
def hand_out(sprint: Sprint, reader: User) -> list[SprintClip]:
    """The clip to read now, and the one to fetch ahead.

    The second's reservation has lapsed from the start, so others take it only if nothing else is left.
    """
    sprint.lock()
    reservations, now = Reservation.objects.filter(item__sprint=sprint), timezone.now()
    own = reservations.filter(reader=reader)
    left = left_for(sprint, reader).select_related("clip__exam").order_by("pk")
    items = list(left.filter(reservations__reader=reader).order_by("-reservations__until")[:2])
    for choice in (left.exclude(pk__in=_filled_by(reservations.exclude(reader=reader))), left):
        if len(items) < 2:
            items += choice.exclude(pk__in=[item.pk for item in items])[: 2 - len(items)]
    own.delete()
    for item in items:
        item.reservations.create(
            reader=reader, until=now + RESERVED_FOR if item == items[0] else now
        )
    return items


def last_read(sprint: Sprint, reader: User) -> SprintRead | None:
    """The one that she can still take back."""
    reads = SprintRead.objects.filter(item__sprint=sprint, reader=reader, can_undo=True)
    read = reads.select_related("item", "answer").first()
    return read if read and usable_clips().filter(pk=read.item.clip_id).exists() else None


@transaction.atomic
def read_in_sprint(
    sprint: Sprint, reader: User, *, clip: UUID, outcome: str, seconds: float, **label: Any
) -> None:
    sprint.lock()
    item = left_for(sprint, reader).filter(clip_id=clip).first()
    if item is None:
        raise Conflict("This clip is not yours to read in this sprint now.")
    item.clip.exam.lock()  # Erasure takes it too, before it deletes the clip.
    answer = None
    if outcome != SprintRead.Outcome.SKIP:
        if outcome == SprintRead.Outcome.DISCARD:
            label = {"unreadable": True, "shown": label.get("shown")}
        source = Answer.Source.ADJUDICATION if item.is_disputed else Answer.Source.SPRINT
        answer = save_answer(clip=item.clip, reader=reader, source=source, seconds=seconds, **label)
        if not answer.is_complete:
            raise Refused("A label needs a grade, or the pleural view.")
        if sprint.findings and not answer.unreadable and None in _findings(answer):
            raise Refused("This sprint also needs a yes or a no for fluid, and for consolidation.")
    # An adjudication makes final the reads that it judges.
    make_final(sprint, Q(reader=reader) | Q(item=item) if item.is_disputed else Q(reader=reader))
    item.reads.create(
        reader=reader,
        outcome=outcome,
        seconds=seconds,
        answer=answer,
        is_adjudication=item.is_disputed,
        can_undo=True,
    )
    item.reservations.filter(reader=reader).delete()
    _recount(item)


@transaction.atomic
def undo_read(sprint: Sprint, reader: User, *, clip: UUID) -> None:
    """It names the clip, so that asking twice takes back one answer. The clip is hers again."""
    sprint.lock()
    read = last_read(sprint, reader)
    if read is None or read.item.clip_id != clip:
        raise Conflict("Only your last answer can be taken back, and only until it is adjudicated.")
    read.item.clip.exam.lock()
    (read.answer or read).delete()  # A slip of the finger is no part of the clip's history.
    _recount(read.item)
    read.item.reservations.create(reader=reader, until=timezone.now() + RESERVED_FOR)
    record(reader, "sprint.read_undone", read.item.clip, sprint=sprint.pk)


def make_final(sprint: Sprint, which: Q) -> None:
    """The model's result is withheld for as long as an answer can be taken back, and no longer."""
    for read in SprintRead.objects.filter(which, item__sprint=sprint, can_undo=True):
        read.can_undo = False
        read.save(update_fields=["can_undo"])
        item = read.item
        is_open = item.reads_left or item.is_disputed or item.reads.filter(can_undo=True).exists()
        owed = Blinding.objects.filter(reason=sprint.pk, clip_id=item.clip_id)
        (owed.filter(reader=read.reader_id) if is_open else owed).delete()


def _findings(answer: Answer) -> tuple[bool | None, ...]:
    return tuple(getattr(answer, name) for name in FINDINGS)


def _compared(sprint: Sprint, answer: Answer) -> tuple[object, ...]:
    """What two readers of a clip must agree on."""
    return str(label_of(answer)), *(_findings(answer) if sprint.findings else ())


def _recount(item: SprintClip) -> None:
    reads = list(item.reads.select_related("answer"))
    given = {(read.outcome, read.answer and _compared(item.sprint, read.answer)) for read in reads}
    is_adjudicated = any(read.is_adjudication for read in reads)
    item.reads_left = max(item.sprint.reads_each - len(reads), 0)
    item.is_disputed = item.sprint.double_read and len(given) > 1 and not is_adjudicated
    item.save()
