"""The service's page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from lusweb.accounts.access import chosen_service, user_of
from lusweb.accounts.models import Role
from lusweb.audit.log import record_view
from lusweb.care.service.figures import service_figures

PERIODS = {"7": "7 days", "30": "30 days", "91": "13 weeks", "364": "52 weeks"}
USUAL_PERIOD = "30"


def overview_page(request: HttpRequest) -> HttpResponse:
    service, admin = chosen_service(request, Role.ADMIN), user_of(request)
    days = asked if (asked := request.GET.get("days", "")) in PERIODS else USUAL_PERIOD
    record_view(admin, "service.viewed", service)  # It names patients.
    page = {
        "service": service,
        "periods": PERIODS,
        "days": days,
        "may_read": admin.has_role(service.pk, Role.PHYSICIAN),
        "may_open_patients": admin.has_role(service.pk, Role.PHYSICIAN, Role.NURSE),
    }
    return render(
        request, "service/overview.html", page | service_figures(service, int(days), admin)
    )
