"""The admin's Hospital page, and the nurses' inbox."""

from dataclasses import asdict

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from lusweb.accounts.access import services_of, user_of
from lusweb.accounts.admin_pages import admin_shell
from lusweb.accounts.models import Role
from lusweb.exams.protocols import PROTOCOLS


def hospital_page(request: HttpRequest) -> HttpResponse:
    return admin_shell(
        request,
        "hospital",
        "hospital",
        allowed_hosts=settings.OUTBOUND_HOSTS,
        ae_title=settings.DICOM_AE_TITLE,
    )


def inbox_page(request: HttpRequest) -> HttpResponse:
    services_of(user_of(request), Role.NURSE)
    protocols = {code: asdict(each) for code, each in PROTOCOLS.items()}
    return render(request, "hospital/inbox.html", {"protocols": protocols})
