from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from lusweb.accounts.access import chosen_service
from lusweb.accounts.models import Role


def exports_page(request: HttpRequest) -> HttpResponse:
    return render(
        request, "datasets/exports.html", {"service": chosen_service(request, Role.ADMIN)}
    )
