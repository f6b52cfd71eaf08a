"""The pages for held clips."""

from uuid import UUID

from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from lusweb.accounts.access import services_of, user_of
from lusweb.accounts.models import Role
from lusweb.clips.api.repair import REPAIRERS
from lusweb.clips.models import Run
from lusweb.clips.retention import past_their_time
from lusweb.exams.access import get_clip
from lusweb.exams.models import Clip


def repair_page(request: HttpRequest, clip_id: UUID) -> HttpResponse:
    clip = get_clip(user := user_of(request), clip_id, *REPAIRERS)
    page = {
        "clip_id": clip.pk,
        "exam_id": clip.exam_id,
        "has_patient_page": user.has_role(clip.service_id, Role.NURSE, Role.PHYSICIAN),
    }
    return render(request, "clips/repair.html", page)


def held_page(request: HttpRequest) -> HttpResponse:
    services = services_of(user_of(request), *REPAIRERS)

    # Asked of each row, or SQLite would start from every exam of the service.
    def ours(clip: str) -> Exists:
        return Exists(Clip.objects.filter(pk=OuterRef(clip), exam__service_id__in=services))

    held = Clip.objects.filter(ours("pk")).exclude(hold="").order_by("created_at")
    later = Run.objects.filter(clip=OuterRef("clip"), created_at__gt=OuterRef("created_at"))
    retaken = Clip.objects.filter(pk=OuterRef("clip")).exclude(superseded_by=None)
    failed = Run.objects.filter(
        ours("clip"), ~Exists(later), ~Exists(retaken), state=Run.State.FAILED
    )
    overdue = past_their_time().filter(ours("pk"))
    page = {
        "held": Paginator(held, 50).get_page(request.GET.get("page")),
        "failed": failed.prefetch_related("clip").order_by("-created_at")[:50],
        "overdue": overdue.select_related("exam").order_by("created_at")[:50],
    }
    return render(request, "clips/held.html", page)
