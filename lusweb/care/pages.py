"""The pages. Each is a shell that holds no patient data; its script fetches that."""

import hashlib
from functools import cache

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from lusweb.exams.tables import clinical_tables

OFFLINE_FOLDERS = ("shared", "visit", "conversation", "alerts")
NOT_KEPT = (".png", ".ts")


@login_not_required
def visit_page(request: HttpRequest) -> HttpResponse:
    """The same for everyone, so that a phone can keep it and open it with an expired login."""
    return render(request, "care/visit.html", {"tables": _tables()})


@login_not_required
def service_worker(request: HttpRequest) -> HttpResponse:
    response = render(request, "care/service-worker.js", _shell(), "text/javascript")
    response["Service-Worker-Allowed"] = "/"  # So that the bare address opens offline too.
    return response


def _tables() -> dict[str, object]:
    """A scan is due on a day of the install's time zone, whatever the phone is set to."""
    return clinical_tables() | {"time_zone": settings.TIME_ZONE}


@cache
def _shell() -> dict[str, object]:
    root = settings.ASSETS / "frontend"
    paths = sorted(path for name in OFFLINE_FOLDERS for path in (root / name).iterdir())
    pages = [settings.ASSETS / "templates" / name for name in ("base.html", "care/visit.html")]
    contents = b"".join(path.read_bytes() for path in [*paths, *pages]) + repr(_tables()).encode()
    names = [path.relative_to(root).as_posix() for path in paths if path.suffix not in NOT_KEPT]
    return {"files": names, "version": hashlib.sha256(contents).hexdigest()[:12]}
