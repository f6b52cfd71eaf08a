"""The admin's side of a sprint: building it, naming its adjudicator, and closing it."""

import random
from collections.abc import Iterable
from functools import reduce
from operator import or_
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Abs, Least

from inference.runtime.signs import FINDINGS
from inference.tasks.b_lines import B_LINES
from inference.tasks.lung_map import LUNG_MAP
from inference.tasks.scales import PLEURAL
from inference.tasks.view import VIEW
from lusweb.accounts.models import Role, Service, User
from lusweb.analysis.findings import POSSIBLE, UNSURE, call_of, probability_of
from lusweb.analysis.models import Blinding
from lusweb.analysis.predictions import has_prediction, predicted
from lusweb.audit.log import record
from lusweb.clips.models import Run
from lusweb.research.consent import usable
from lusweb.research.dashboard.agreement import AXIS
from lusweb.research.dashboard.map_pairs import CONTRADICTED, against_map
from lusweb.research.dashboard.pairs import against_model, readers_answers
from lusweb.research.labels import FINAL
from lusweb.research.models import Sprint, SprintClip
from lusweb.research.sprints.turns import make_final
from lusweb.web.errors import Refused


def labelling_pool(service_id: UUID) -> QuerySet[Run]:
    """Never an exam that is waiting to be read, so that a sprint blinds no clinical reading."""
    return Run.objects.filter(
        usable("clip__"),
        is_current=True,
        clip__exam__service_id=service_id,
        clip__exam__waiting_since=None,
    )


def partition_sizes(service_id: UUID) -> dict[str, int]:
    sizes = (
        labelling_pool(service_id)
        .values_list(predicted(VIEW, "summary__partition"))
        .annotate(Count("pk"))
    )
    return {name or "not analysed": count for name, count in sizes}


def _draw(sprint: Sprint, size: int) -> list[UUID]:
    """A clip is in one sprint only: a second look at it would be quicker, and not blind."""
    in_a_sprint = SprintClip.objects.filter(clip=OuterRef("clip"))
    in_a_sprint = in_a_sprint.filter(Q(sprint__is_open=True) | Q(reads__isnull=False))
    free = labelling_pool(sprint.service_id).filter(~Exists(in_a_sprint))
    if sprint.pool == Sprint.Pool.UNSURE:
        free = _least_sure_first(free, sprint)[:size]
    elif sprint.pool == Sprint.Pool.CORRECTED:
        final = readers_answers().filter(FINAL, clip=OuterRef("clip"))
        compared = against_model(final).filter(other_label__in=[str(each) for each in AXIS])
        corrected = Q(Exists(compared.exclude(reader_label=F("other_label"))))
        for name in FINDINGS if sprint.findings else ():
            corrected |= Q(Exists(against_map(final, name).filter(CONTRADICTED)))
        free = free.filter(corrected)
    elif sprint.pool == Sprint.Pool.FLAGGED:
        calls = {name: call_of(name, "pk") for name in FINDINGS}
        flagged = reduce(or_, (Q(**{f"{name}__in": (POSSIBLE, UNSURE)}) for name in FINDINGS))
        free = free.alias(**calls).filter(flagged)
    elif sprint.pool == Sprint.Pool.PARTITION:
        free = free.filter(has_prediction(VIEW, summary__partition=sprint.view))
    clips = list(free.values_list("clip_id", flat=True))
    return random.sample(clips, min(size, len(clips)))


def _least_sure_first(runs: QuerySet[Run], sprint: Sprint) -> QuerySet[Run]:
    if sprint.findings:
        doubts = (Abs(probability_of(name, "pk") - 0.5) for name in FINDINGS)
        return runs.filter(has_prediction(LUNG_MAP), abstained="").order_by(Least(*doubts))
    view, lines = (Abs(predicted(task, "probability") - 0.5) for task in (VIEW, B_LINES))
    answered = runs.filter(has_prediction(VIEW, label__isnull=False), has_prediction(B_LINES))
    return answered.order_by(view if sprint.view == PLEURAL else Least(view, lines))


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
    **options: Any,
) -> Sprint:
    # Two that are built at once must not draw the same clips.
    Service.objects.select_for_update(no_key=True).get(pk=service.pk)
    sprint, people = Sprint(service=service, **options), _physicians(service, readers)
    if sprint.pool == Sprint.Pool.FLAGGED:  # That a clip is in it tells what the map said.
        sprint.findings, sprint.blind = True, False
    if sprint.double_read:
        if len(people) < 2 or not adjudicator or adjudicator in readers:
            raise Refused(
                "A double read needs two or more readers, and another physician to adjudicate."
            )
        (sprint.adjudicator,) = _physicians(service, [adjudicator])
    if not (clips := _draw(sprint, size)):
        raise Refused(
            "No clip fits. Sprints take archive clips and signed exams of consenting patients, "
            "that are in no other sprint."
        )
    sprint.save()
    sprint.readers.set(people)
    SprintClip.objects.bulk_create(
        SprintClip(sprint=sprint, clip_id=pk, reads_left=sprint.reads_each) for pk in clips
    )
    for reader in filter(None, [*people, sprint.adjudicator]):
        _blind(sprint, reader, clips)
    record(admin, "sprint.created", sprint, clips=len(clips))
    return sprint


def _blind(sprint: Sprint, reader: User, clips: Iterable[UUID]) -> None:
    if sprint.blind:
        rows = (Blinding(clip_id=clip, reader=reader, reason=sprint.pk) for clip in clips)
        Blinding.objects.bulk_create(rows)


def disputes(sprint: Sprint) -> QuerySet[SprintClip]:
    return sprint.items.filter(usable("clip__"), is_disputed=True)


@transaction.atomic
def name_adjudicator(sprint: Sprint, admin: User, *, adjudicator: str) -> None:
    """Even of a closed sprint. One of its readers settles only the clips that she has not read."""
    sprint.lock()
    (physician,) = _physicians(sprint.service, [adjudicator])
    if not sprint.double_read:
        raise Refused("Only a double read has an adjudicator.")
    if physician == (last := sprint.adjudicator):
        return
    if disputes(sprint).exists() and not disputes(sprint).exclude(reads__reader=physician).exists():
        raise Refused(f"{physician} has read each disputed clip, and so can settle none.")
    make_final(sprint, Q(reader=last, is_adjudication=True))
    blindings = Blinding.objects.filter(reason=sprint.pk)
    if last and not (sprint.is_open and sprint.readers.contains(last)):
        blindings.filter(reader=last).delete()
    pending = Q(is_disputed=True) | Q(sprint__is_open=True, reads_left__gt=0)
    to_come = sprint.items.filter(pending | Q(reads__can_undo=True)).exclude(
        reads__reader=physician
    )
    unblinded = to_come.exclude(clip__in=blindings.filter(reader=physician).values("clip"))
    _blind(sprint, physician, set(unblinded.values_list("clip_id", flat=True)))
    sprint.adjudicator = physician
    sprint.save(update_fields=["adjudicator"])
    record(admin, "sprint.reassigned", sprint, adjudicator=physician.username)


@transaction.atomic
def close_sprint(sprint: Sprint, admin: User) -> None:
    """Its reading ends for good. The adjudicator stays blind to the disputes that are left."""
    sprint.lock()
    if not sprint.is_open:
        return
    make_final(sprint, Q())
    sprint.is_open = False
    sprint.save(update_fields=["is_open"])
    disputed = sprint.items.filter(is_disputed=True).values("clip")
    blindings = Blinding.objects.filter(reason=sprint.pk)
    blindings.exclude(reader=sprint.adjudicator_id, clip__in=disputed).delete()
    record(admin, "sprint.closed", sprint)
