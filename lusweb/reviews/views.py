"""The pages. Each is a shell that holds no patient data; its script fetches that."""

import hashlib
from functools import cache
from uuid import UUID

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from lusweb.accounts.access import services_of, user_of
from lusweb.accounts.models import Role
from lusweb.analysis.models import Run
from lusweb.analysis.retention import past_their_time
from lusweb.exams.access import get_clip, get_exam
from lusweb.exams.models import Clip
from lusweb.exams.tables import clinical_tables
from lusweb.reviews.api.repair import REPAIRERS

OFFLINE_FOLDERS = ("shared", "visit")
NOT_KEPT = (".png", ".ts")


@login_not_required
def visit_page(request: HttpRequest) -> HttpResponse:
    """The same for everyone, so that a phone can keep it and open it with an expired login."""
    return render(request, "reviews/visit.html", {"tables": clinical_tables()})


@login_not_required
def service_worker(request: HttpRequest) -> HttpResponse:
    response = render(request, "reviews/service-worker.js", _shell(), "text/javascript")
    response["Service-Worker-Allowed"] = "/"  # So that the bare address opens offline too.
    return response


@cache
def _shell() -> dict[str, object]:
    root = settings.ASSETS / "frontend"
    paths = sorted(path for name in OFFLINE_FOLDERS for path in (root / name).iterdir())
    pages = [settings.ASSETS / "templates" / name for name in ("base.html", "reviews/visit.html")]
    contents = (
        b"".join(path.read_bytes() for path in [*paths, *pages]) + repr(clinical_tables()).encode()
    )
    names = [path.relative_to(root).as_posix() for path in paths if path.suffix not in NOT_KEPT]
    return {"files": names, "version": hashlib.sha256(contents).hexdigest()[:12]}


def worklist_page(request: HttpRequest) -> HttpResponse:
    services_of(user_of(request), Role.PHYSICIAN)
    return render(request, "reviews/worklist.html")


def reading_page(request: HttpRequest, exam_id: UUID) -> HttpResponse:
    exam = get_exam(user_of(request), exam_id, Role.PHYSICIAN)
    return render(
        request, "reviews/reading.html", {"exam_id": exam.pk, "tables": clinical_tables()}
    )


def repair_page(request: HttpRequest, clip_id: UUID) -> HttpResponse:
    clip = get_clip(user_of(request), clip_id, *REPAIRERS)
    return render(request, "reviews/repair.html", {"clip_id": clip.pk, "exam_id": clip.exam_id})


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
    return render(request, "reviews/held.html", page)
