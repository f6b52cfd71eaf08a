"""The admin's pages, and the readers' sprints. Each is a shell that its script fills."""

from uuid import UUID

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from lusweb.accounts.access import chosen_service, lookup, services_of, user_of
from lusweb.accounts.models import Role, Service
from lusweb.datasets.agreement import answers_in_words
from lusweb.datasets.imports.outcome import CONSENT_BASES
from lusweb.datasets.models import Sprint
from lusweb.datasets.sprint_turns import left_for, sprints_of
from lusweb.exams.access import get_clip
from lusweb.exams.protocols import PROTOCOLS
from lusweb.exams.tables import clinical_tables

ADMIN_PAGES = ("dashboard", "imports", "sprints", "exports", "models", "patients", "audit")


def admin_page(request: HttpRequest, page: str) -> HttpResponse:
    service = chosen_service(request, Role.ADMIN)
    context = {
        "page": page,
        "script": f"admin/{page}.js",
        "service": service,
        "services": Service.objects.filter(pk__in=user_of(request).services(Role.ADMIN)),
        "physicians": service.memberships.filter(role=Role.PHYSICIAN).select_related("user"),
        "consent_bases": CONSENT_BASES,
        "protocols": PROTOCOLS.values(),
        "pools": Sprint.Pool,
    }
    return render(request, f"datasets/{page}.html", context)


def labelling_page(request: HttpRequest) -> HttpResponse:
    services_of(reader := user_of(request), Role.PHYSICIAN)
    live = sprints_of(reader).filter(Q(is_open=True) | Q(items__is_disputed=True))
    counted = ((sprint, left_for(sprint, reader).count()) for sprint in live.order_by("created_at"))
    rows = [(sprint, left) for sprint, left in counted if left or sprint.is_open]
    return render(request, "datasets/labelling.html", {"rows": rows})


def sprint_page(request: HttpRequest, sprint_id: UUID) -> HttpResponse:
    lookup(sprints_of(reader := user_of(request)), reader, sprint_id)
    context = {"script": "reading/sprint.js", "tables": clinical_tables(), "is_sprint": True}
    return render(request, "datasets/clip.html", context)


def clip_page(request: HttpRequest, clip_id: UUID) -> HttpResponse:
    clip = get_clip(user := user_of(request), clip_id, Role.PHYSICIAN, Role.ADMIN)
    # A physician may yet be asked for an answer of her own.
    is_admin = user.roles[clip.service_id] == Role.ADMIN
    context = {
        "script": "reading/one-clip.js",
        "tables": clinical_tables(),
        "answers": answers_in_words([clip.pk])[clip.pk] if is_admin else None,
    }
    return render(request, "datasets/clip.html", context)
