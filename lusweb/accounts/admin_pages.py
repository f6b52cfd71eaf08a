"""The frame that an admin's pages share. Each is a shell that its script fills."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from lusweb.accounts.access import chosen_service, user_of
from lusweb.accounts.models import Role, Service


def admin_shell(request: HttpRequest, subject: str, page: str, **more: Any) -> HttpResponse:
    context = {
        "page": page,
        "script": f"{subject}/{page}.js",
        "service": chosen_service(request, Role.ADMIN),
        "services": Service.objects.filter(pk__in=user_of(request).services(Role.ADMIN)),
    }
    return render(request, f"{subject}/{page}.html", context | more)
