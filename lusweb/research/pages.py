"""The admin's pages. Each is a shell that its script fills."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from lusweb.accounts.access import chosen_service, user_of
from lusweb.accounts.admin_pages import admin_shell
from lusweb.accounts.models import Role
from lusweb.analysis.visibility import withheld_clips
from lusweb.exams.access import get_clip
from lusweb.exams.protocols import PROTOCOLS
from lusweb.exams.tables import clinical_tables
from lusweb.research.dashboard.pairs import answers_in_words
from lusweb.research.imports.outcome import CONSENT_BASES
from lusweb.research.models import Sprint


def admin_page(request: HttpRequest, page: str) -> HttpResponse:
    service = chosen_service(request, Role.ADMIN)
    choices = {
        "physicians": service.memberships.filter(role=Role.PHYSICIAN).select_related("user"),
        "consent_bases": CONSENT_BASES,
        "protocols": PROTOCOLS.values(),
        "pools": Sprint.Pool,
    }
    return admin_shell(request, "research", page, **choices)


def clip_page(request: HttpRequest, clip_id: UUID) -> HttpResponse:
    clip = get_clip(user := user_of(request), clip_id, Role.PHYSICIAN, Role.ADMIN)
    # A physician may yet be asked for an answer of her own, and others' often repeat the model's.
    is_admin = user.has_role(clip.service_id, Role.ADMIN)
    shows_answers = is_admin and not withheld_clips(user).contains(clip)
    context = {
        "script": "research/one-clip.js",
        "tables": clinical_tables(),
        "answers": answers_in_words([clip.pk])[clip.pk] if shows_answers else None,
    }
    return render(request, "research/clip.html", context)
