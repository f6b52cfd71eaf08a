from django.urls import path

from lusweb.accounts.admin_pages import admin_shell
from lusweb.privacy.api import Erase, Handover
from lusweb.privacy.audit_api import Audit
from lusweb.web.routes import PATIENT, SERVICE, api

urlpatterns = [
    path("patients/", admin_shell, {"subject": "privacy", "page": "patients"}, "patients"),
    path("audit/", admin_shell, {"subject": "privacy", "page": "audit"}, "audit"),
    api(f"{PATIENT}handover/", Handover, "handover"),
    api(f"{PATIENT}erase/", Erase, "erase"),
    api(f"{SERVICE}audit/", Audit, "audit"),
]
