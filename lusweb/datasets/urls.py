from django.urls import path

from lusweb.core.routes import CLIP, PATIENT, SERVICE, api
from lusweb.datasets import views as datasets
from lusweb.datasets.api import insight, jobs, registry, rights, sprints, transfers

urlpatterns = [
    path(CLIP, datasets.clip_page, name="clip"),
    path("labelling/", datasets.labelling_page, name="labelling"),
    path("labelling/<uuid:sprint_id>/", datasets.sprint_page, name="sprint"),
    *(path(f"{page}/", datasets.admin_page, {"page": page}, page) for page in datasets.ADMIN_PAGES),
    api(f"{PATIENT}handover/", rights.Handover, "handover"),
    api(f"{PATIENT}erase/", rights.Erase, "erase"),
    api(f"{SERVICE}exports/", transfers.Exports, "exports"),
    api(f"{SERVICE}jobs/", jobs.Jobs, "jobs"),
    api(f"{SERVICE}sprints/", sprints.Sprints, "sprints"),
    api(f"{SERVICE}models/", registry.Models, "models"),
    api(f"{SERVICE}train/", registry.Train, "train"),
    api(f"{SERVICE}roll-back/", registry.RollBack, "roll-back"),
    api(f"{SERVICE}audit/", insight.Audit, "audit"),
    api("jobs/<uuid:job_id>/", jobs.JobDetail, "job"),
    api("snapshots/<uuid:snapshot_id>/file/", transfers.SnapshotFile, "snapshot-file"),
    api("models/<uuid:model_id>/compare/", registry.Compare, "compare"),
    api("models/<uuid:model_id>/activate/", registry.Activate, "activate"),
    api("sprints/<uuid:sprint_id>/turn/", sprints.Turn, "turn"),
    api("sprints/<uuid:sprint_id>/undo/", sprints.Undo, "undo-read"),
    api("sprints/<uuid:sprint_id>/adjudicator/", sprints.Adjudicator, "adjudicator"),
    api("sprints/<uuid:sprint_id>/close/", sprints.CloseSprint, "close-sprint"),
    api("dashboard/", insight.Dashboard, "dashboard"),
    api("dashboard/clips/", insight.DashboardClips, "dashboard-clips"),
]
