"""The patient page is a shell that holds no patient data; its script fetches that."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from lusweb.accounts.access import user_of
from lusweb.accounts.models import Role
from lusweb.exams.access import get_patient
from lusweb.exams.tables import clinical_tables
from lusweb.reports.next_scan import nurses_of


def patient_page(request: HttpRequest, patient_id: UUID) -> HttpResponse:
    patient = get_patient(user := user_of(request), patient_id, Role.NURSE, Role.PHYSICIAN)
    setting = {
        "patient": patient.pk,
        "is_nurse": user.has_role(patient.service_id, Role.NURSE),
        "is_physician": user.has_role(patient.service_id, Role.PHYSICIAN),
        "nurses": [{"id": each.pk, "name": str(each)} for each in nurses_of(patient.service_id)],
    }
    return render(request, "care/patient.html", {"setting": setting, "tables": clinical_tables()})
