"""Every route. tests/contracts/test_routes.py walks each one with each role."""

from typing import Any

from allauth.account import views as allauth
from allauth.mfa.base import views as codes
from allauth.mfa.recovery_codes import views as recovery
from allauth.mfa.totp import views as totp
from django.urls import path
from drf_spectacular.renderers import OpenApiJsonRenderer
from drf_spectacular.views import SpectacularAPIView

from lusweb.accounts import entrance, own
from lusweb.accounts import views as accounts
from lusweb.analysis import api as analysis
from lusweb.analysis import media, tus
from lusweb.analysis.sockets import Updates
from lusweb.core.views import healthz, not_found, server_error
from lusweb.datasets import views as datasets
from lusweb.datasets.api import insight, jobs, registry, rights, sprints, transfers
from lusweb.exams import api as patients
from lusweb.reviews import views as reviews
from lusweb.reviews.api import reading, repair, reports, visit
from lusweb.upkeep.metrics import metrics

PATIENT, EXAM, CLIP = (
    "patients/<uuid:patient_id>/",
    "exams/<uuid:exam_id>/",
    "clips/<uuid:clip_id>/",
)
REPORT, SERVICE = "reports/<uuid:report_id>/", "services/<uuid:service_id>/"


def api(route: str, view: Any, name: str) -> Any:
    return path(f"api/{route}", view.as_view(), name=f"api-{name}")


urlpatterns = [
    path("", entrance.home, name="home"),
    path("healthz", healthz, name="healthz"),
    path("metrics", metrics, name="metrics"),
    path("login/", allauth.login, name="account_login"),
    path("login/code/", codes.authenticate, name="mfa_authenticate"),
    path("login/forgotten/", entrance.forgotten, name="forgotten"),
    path("account/", own.account_page, name="mfa_index"),
    path("account/confirm/", allauth.reauthenticate, name="account_reauthenticate"),
    path("account/password/", allauth.password_change, name="account_change_password"),
    path("account/authenticator/", totp.activate_totp, name="mfa_activate_totp"),
    path("account/authenticator/change/", own.change_phone, name="mfa_deactivate_totp"),
    path("account/codes/", recovery.view_recovery_codes, name="mfa_view_recovery_codes"),
    path(
        "account/codes/new/", recovery.generate_recovery_codes, name="mfa_generate_recovery_codes"
    ),
    path("account/tokens/", own.new_token, name="new-token"),
    path("account/tokens/<uuid:token_id>/revoke/", own.revoke_token, name="revoke-token"),
    path("logout/", allauth.logout, name="account_logout"),
    path("setup/<token>/", entrance.setup, name="setup"),
    path("join/<int:user_id>/<token>/", entrance.join, name="join"),
    path("people/", accounts.people_page, name="people"),
    path("people/<uuid:member_id>/", accounts.change_member, name="member"),
    path("service/", accounts.service_page, name="service"),
    path("service/new/", accounts.new_service, name="new-service"),
    path("visit/", reviews.visit_page, name="visit"),
    path("visit/service-worker.js", reviews.service_worker, name="service-worker"),
    path("worklist/", reviews.worklist_page, name="worklist"),
    path(EXAM, reviews.reading_page, name="reading"),
    path("held/", reviews.held_page, name="held"),
    path(f"{CLIP}repair/", reviews.repair_page, name="repair"),
    path(CLIP, datasets.clip_page, name="clip"),
    path("labelling/", datasets.labelling_page, name="labelling"),
    path("labelling/<uuid:sprint_id>/", datasets.sprint_page, name="sprint"),
    *(path(f"{page}/", datasets.admin_page, {"page": page}, page) for page in datasets.ADMIN_PAGES),
    path(
        "api/schema/",
        SpectacularAPIView.as_view(renderer_classes=[OpenApiJsonRenderer]),
        name="schema",
    ),
    api("me/", own.Me, "me"),
    api(f"{PATIENT}handover/", rights.Handover, "handover"),
    api(f"{PATIENT}erase/", rights.Erase, "erase"),
    api("patients/", patients.Patients, "patients"),
    api("patients/search/", patients.PatientSearch, "patient-search"),
    api(PATIENT, patients.PatientDetail, "patient"),
    api("visit/", visit.Visit, "visit"),
    api("worklist/", reading.Worklist, "worklist"),
    api("uploads/", tus.Uploads, "uploads"),
    api("uploads/<uuid:upload_id>/", tus.UploadDetail, "upload"),
    api(EXAM, analysis.ExamDetail, "exam"),
    api(f"{EXAM}clips/", analysis.ExamClips, "exam-clips"),
    api(f"{EXAM}visit/", visit.VisitExam, "visit-exam"),
    api(f"{EXAM}move/", visit.Move, "move"),
    api(f"{EXAM}notices/", visit.Notices, "notices"),
    api(f"{EXAM}reading/", reading.Reading, "reading"),
    api(f"{EXAM}claim/", reading.Claim, "claim"),
    api(f"{EXAM}draft/", reports.ExamDraft, "draft"),
    api(f"{EXAM}sign/", reports.Sign, "sign"),
    api(f"{CLIP}video/", media.Video, "video"),
    api(f"{CLIP}poster/", media.Poster, "poster"),
    api(f"{CLIP}timeline/", media.Timeline, "timeline"),
    api(f"{CLIP}heatmaps/<model>/", media.Heatmaps, "heatmaps"),
    api(f"{CLIP}runs/", analysis.ClipRuns, "runs"),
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
    api(CLIP, analysis.ClipDetail, "clip"),
    api(f"{SERVICE}imports/", transfers.Imports, "imports"),
    api(f"{SERVICE}exports/", transfers.Exports, "exports"),
    api(f"{SERVICE}jobs/", jobs.Jobs, "jobs"),
    api(f"{SERVICE}sprints/", sprints.Sprints, "sprints"),
    api(f"{SERVICE}models/", registry.Models, "models"),
    api(f"{SERVICE}train/", registry.Train, "train"),
    api(f"{SERVICE}roll-back/", registry.RollBack, "roll-back"),
    api(f"{SERVICE}audit/", insight.Audit, "audit"),
    api("jobs/<uuid:job_id>/", jobs.JobDetail, "job"),
    api("jobs/<uuid:job_id>/confirm/", transfers.ConfirmImport, "confirm-import"),
    api("snapshots/<uuid:snapshot_id>/file/", transfers.SnapshotFile, "snapshot-file"),
    api("models/<uuid:model_id>/compare/", registry.Compare, "compare"),
    api("models/<uuid:model_id>/activate/", registry.Activate, "activate"),
    api("sprints/<uuid:sprint_id>/turn/", sprints.Turn, "turn"),
    api("sprints/<uuid:sprint_id>/close/", sprints.CloseSprint, "close-sprint"),
    api("dashboard/", insight.Dashboard, "dashboard"),
    api("dashboard/clips/", insight.DashboardClips, "dashboard-clips"),
]

handler404, handler500 = not_found, server_error

socket_patterns = [
    path("ws/updates/", Updates.as_asgi(), name="ws-updates"),
    path(f"ws/{EXAM}", Updates.as_asgi(), name="ws-exam"),
]
