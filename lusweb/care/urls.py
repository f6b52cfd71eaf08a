from django.urls import path

from lusweb.care.api import record
from lusweb.care.api.reading_room import Reading
from lusweb.care.api.visit import Acknowledge, Corrections, Move, Notices, Visit, VisitExam
from lusweb.care.api.visit_briefing import Briefing
from lusweb.care.api.visit_log import OwnLog
from lusweb.care.api.worklist import Worklist
from lusweb.care.pages import service_worker, visit_page
from lusweb.care.patient_page import patient_page
from lusweb.web.routes import EXAM, PATIENT, api

urlpatterns = [
    path("visit/", visit_page, name="visit"),
    path("visit/service-worker.js", service_worker, name="service-worker"),
    path(PATIENT, patient_page, name="patient"),
    api(f"{PATIENT}record/", record.PatientRecord, "record"),
    api(f"{PATIENT}course/", record.PatientCourse, "course"),
    api(f"{PATIENT}history/", record.CareHistory, "care-history"),
    api(f"{PATIENT}summary/", record.PatientSummary, "summary"),
    api(f"{PATIENT}next-scan/", record.NextScan, "next-scan"),
    api(f"{PATIENT}discharge/", record.PatientDischarge, "discharge"),
    api("missed-scans/", record.MissedScans, "missed-scans"),
    api("visit/", Visit, "visit"),
    api("visit/log/", OwnLog, "visit-log"),
    api(f"{PATIENT}briefing/", Briefing, "briefing"),
    api("worklist/", Worklist, "worklist"),
    api(f"{EXAM}visit/", VisitExam, "visit-exam"),
    api(f"{EXAM}corrections/", Corrections, "corrections"),
    api(f"{EXAM}move/", Move, "move"),
    api(f"{EXAM}notices/", Notices, "notices"),
    api(f"{EXAM}reading/", Reading, "reading"),
    api("notices/<uuid:notice_id>/acknowledge/", Acknowledge, "acknowledge"),
]
