from django.urls import path

from lusweb.research.api import JobDetail, Jobs
from lusweb.research.pages import admin_page, clip_page
from lusweb.web.routes import CLIP, SERVICE, api

ADMIN_PAGES = ("dashboard", "imports", "sprints", "exports", "models")

urlpatterns = [
    *(path(f"{page}/", admin_page, {"page": page}, page) for page in ADMIN_PAGES),
    path(CLIP, clip_page, name="clip"),
    api(f"{SERVICE}jobs/", Jobs, "jobs"),
    api("jobs/<uuid:job_id>/", JobDetail, "job"),
]
