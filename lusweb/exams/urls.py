from lusweb.core.routes import PATIENT, api
from lusweb.exams import api as patients

urlpatterns = [
    api("patients/", patients.Patients, "patients"),
    api("patients/search/", patients.PatientSearch, "patient-search"),
    api(PATIENT, patients.PatientDetail, "patient"),
]
