from lusweb.exams import api as patients
from lusweb.web.routes import PATIENT, api

urlpatterns = [
    api("patients/", patients.Patients, "patients"),
    api("patients/search/", patients.PatientSearch, "patient-search"),
    api(PATIENT, patients.PatientDetail, "patient"),
]
