"""A service's own models, and which of them is in service. Workers ask at every clip."""

from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from inference.runtime.bundle import CARD, STARTERS, WEIGHTS, Bundle
from inference.runtime.card import Card
from inference.tasks import TASKS
from lusweb.accounts.models import Service, User
from lusweb.analysis.models import Activation, RegisteredModel
from lusweb.audit.log import record
from lusweb.storage import files
from lusweb.storage.scratch import scratch_folder
from lusweb.web.errors import Conflict, Refused


def register(service: Service, bundle: Bundle, by: User) -> RegisteredModel:
    if bundle.card.task not in TASKS:
        raise Refused(f"This model's task is not one of {', '.join(TASKS)}.")
    if known := service.registeredmodel_set.filter(version=bundle.version).first():
        return known
    card = bundle.card.model_dump(mode="json", exclude={"trained_on"})
    entry = RegisteredModel(
        service=service, task=bundle.card.task, version=bundle.version, card=card
    )
    with scratch_folder() as folder, files.pending(entry.folder) as keep:
        bundle.save(folder)
        entry.checksums = files.put_folder(entry.folder, folder)
        with transaction.atomic():
            entry.save()
            keep()
            record(by, "model.registered", entry, version=entry.version)
    return entry


def stored_bundle(entry: RegisteredModel) -> Bundle:
    with scratch_folder() as folder:
        for name in (CARD, WEIGHTS):
            (folder / name).write_bytes(files.read(f"{entry.folder}/{name}"))
        return Bundle.load(folder)


def _stack(service_id: UUID, task: str) -> QuerySet[Activation]:
    in_force = Activation.objects.filter(service_id=service_id, task=task, rolled_back=False)
    return in_force.select_related("model").order_by("-created_at")


def active_model(service_id: UUID, task: str) -> RegisteredModel | None:
    """None is the starter."""
    latest = _stack(service_id, task).first()
    return latest.model if latest else None


def active_bundle(service_id: UUID, task: str) -> Bundle:
    entry = active_model(service_id, task)
    return stored_bundle(entry) if entry else Bundle.load(STARTERS / task)


def why_unfit(card: Card) -> str:
    return TASKS[card.task].why_unfit(card)


def model_before(service_id: UUID, task: str) -> RegisteredModel | None:
    """What rolling back returns to. None is the starter."""
    before = _stack(service_id, task)[1:2].first()
    return before.model if before else None


def _lock(service_id: UUID) -> None:
    """Changes of a service's models take turns."""
    Service.objects.select_for_update(no_key=True).get(pk=service_id)


def _check_in_service(active: RegisteredModel | None, replaces: str | None) -> None:
    """`replaces` is the version that the admin believes to be in service, or "" for the starter."""
    if replaces is not None and replaces != (active.version if active else ""):
        now = active.version if active else "the starter"
        raise Conflict(f"Nothing was changed, because the model in service is now {now}.")


@transaction.atomic
def activate(entry: RegisteredModel, by: User, *, replaces: str | None = None) -> None:
    if reason := why_unfit(Card.model_validate(entry.card)):
        raise Refused(f"This model cannot be activated. {reason}")
    _lock(entry.service_id)
    if (active := active_model(entry.service_id, entry.task)) != entry:
        _check_in_service(active, replaces)
        Activation.objects.create(service=entry.service, task=entry.task, model=entry)
        record(by, "model.activated", entry, version=entry.version)


@transaction.atomic
def roll_back(service: Service, task: str, by: User, *, replaces: str | None = None) -> None:
    _lock(service.pk)
    latest = _stack(service.pk, task).first()
    if latest is None:
        raise Conflict("The starter model is in service, and there is nothing before it.")
    _check_in_service(latest.model, replaces)
    Activation.objects.filter(pk=latest.pk).update(rolled_back=True)
    record(by, "model.rolled_back", latest.model, version=latest.model.version)
