from django.urls import path

from lusweb.care.api.reading_room import Reading
from lusweb.care.api.visit import Acknowledge, Corrections, Move, Notices, Visit, VisitExam
from lusweb.care.api.worklist import Worklist
from lusweb.care.pages import service_worker, visit_page
from lusweb.web.routes import EXAM, api

urlpatterns = [
    path("visit/", visit_page, name="visit"),
    path("visit/service-worker.js", service_worker, name="service-worker"),
    api("visit/", Visit, "visit"),
    api("worklist/", Worklist, "worklist"),
    api(f"{EXAM}visit/", VisitExam, "visit-exam"),
    api(f"{EXAM}corrections/", Corrections, "corrections"),
    api(f"{EXAM}move/", Move, "move"),
    api(f"{EXAM}notices/", Notices, "notices"),
    api(f"{EXAM}reading/", Reading, "reading"),
    api("notices/<uuid:notice_id>/acknowledge/", Acknowledge, "acknowledge"),
]
