from django.urls import path

from lusweb.research.sprints.api import Adjudicator, CloseSprint, Sprints, Turn, Undo
from lusweb.research.sprints.pages import labelling_page, sprint_page
from lusweb.web.routes import SERVICE, api

urlpatterns = [
    path("labelling/", labelling_page, name="labelling"),
    path("labelling/<uuid:sprint_id>/", sprint_page, name="sprint"),
    api(f"{SERVICE}sprints/", Sprints, "sprints"),
    api("sprints/<uuid:sprint_id>/turn/", Turn, "turn"),
    api("sprints/<uuid:sprint_id>/undo/", Undo, "undo-read"),
    api("sprints/<uuid:sprint_id>/adjudicator/", Adjudicator, "adjudicator"),
    api("sprints/<uuid:sprint_id>/close/", CloseSprint, "close-sprint"),
]
