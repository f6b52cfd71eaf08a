from django.urls import path

from lusweb.core.routes import CLIP, EXAM, REPORT, api
from lusweb.reviews import views as reviews
from lusweb.reviews.api import reading, repair, reports, visit, worklist

urlpatterns = [
    path("visit/", reviews.visit_page, name="visit"),
    path("visit/service-worker.js", reviews.service_worker, name="service-worker"),
    path("worklist/", reviews.worklist_page, name="worklist"),
    path(EXAM, reviews.reading_page, name="reading"),
    path("held/", reviews.held_page, name="held"),
    path(f"{CLIP}repair/", reviews.repair_page, name="repair"),
    api("visit/", visit.Visit, "visit"),
    api("worklist/", worklist.Worklist, "worklist"),
    api(f"{EXAM}visit/", visit.VisitExam, "visit-exam"),
    api(f"{EXAM}corrections/", visit.Corrections, "corrections"),
    api(f"{EXAM}move/", visit.Move, "move"),
    api(f"{EXAM}notices/", visit.Notices, "notices"),
    api(f"{EXAM}reading/", reading.Reading, "reading"),
    api(f"{EXAM}claim/", reading.Claim, "claim"),
    api(f"{EXAM}draft/", reports.ExamDraft, "draft"),
    api(f"{EXAM}rest-normal/", reports.RestNormal, "rest-normal"),
    api(f"{EXAM}sign/", reports.Sign, "sign"),
    api(f"{CLIP}answers/", reading.Answers, "answers"),
    api(f"{CLIP}report-identifier/", repair.ReportIdentifier, "report-identifier"),
    api(f"{CLIP}repair/", repair.Repair, "repair"),
    api(f"{CLIP}confirm/", repair.Confirm, "confirm"),
    api(f"{CLIP}original/<int:frame>/", repair.OriginalFrame, "original"),
    api("answers/<uuid:answer_id>/", reading.AnswerDetail, "answer"),
    api("notices/<uuid:notice_id>/acknowledge/", visit.Acknowledge, "acknowledge"),
    api(REPORT, reports.ReportDetail, "report"),
    api(f"{REPORT}pdf/", reports.ReportPdf, "pdf"),
    api(f"{REPORT}fhir/", reports.ReportFhir, "fhir"),
    api(f"{REPORT}addenda/", reports.Addenda, "addenda"),
    api("addenda/<uuid:addendum_id>/seen/", reports.AddendumSeen, "addendum-seen"),
]
