"""A reader's sprints."""

from uuid import UUID

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from lusweb.accounts.access import lookup, services_of, user_of
from lusweb.accounts.models import Role
from lusweb.exams.tables import clinical_tables
from lusweb.research.sprints.turns import left_for, sprints_of


def labelling_page(request: HttpRequest) -> HttpResponse:
    services_of(reader := user_of(request), Role.PHYSICIAN)
    live = sprints_of(reader).filter(Q(is_open=True) | Q(items__is_disputed=True))
    counted = ((sprint, left_for(sprint, reader).count()) for sprint in live.order_by("created_at"))
    rows = [(sprint, left) for sprint, left in counted if left or sprint.is_open]
    return render(request, "research/labelling.html", {"rows": rows})


def sprint_page(request: HttpRequest, sprint_id: UUID) -> HttpResponse:
    lookup(sprints_of(reader := user_of(request)), reader, sprint_id)
    context = {"script": "research/sprint.js", "tables": clinical_tables(), "is_sprint": True}
    return render(request, "research/clip.html", context)
