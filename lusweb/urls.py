"""Every route. tests/contracts/test_routes.py walks each one with each role."""

from django.urls import path
from drf_spectacular.renderers import OpenApiJsonRenderer
from drf_spectacular.views import SpectacularAPIView

from lusweb.accounts import urls as accounts
from lusweb.analysis import urls as analysis
from lusweb.analysis.live.sockets import Updates
from lusweb.care import urls as care
from lusweb.care.alerts import urls as alerts
from lusweb.care.conversation import urls as conversation
from lusweb.care.service import urls as service
from lusweb.clips import urls as clips
from lusweb.exams import urls as exams
from lusweb.hospital import urls as hospital
from lusweb.privacy import urls as privacy
from lusweb.reading import urls as reading
from lusweb.reports import urls as reports
from lusweb.research import urls as research
from lusweb.research.dashboard import urls as dashboard
from lusweb.research.exports import urls as exports
from lusweb.research.imports import urls as imports
from lusweb.research.sprints import urls as sprints
from lusweb.research.training import urls as training
from lusweb.signing import urls as signing
from lusweb.upkeep.health import healthz
from lusweb.upkeep.metrics import metrics
from lusweb.web.routes import EXAM
from lusweb.web.views import not_found, server_error

urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("metrics", metrics, name="metrics"),
    path(
        "api/schema/",
        SpectacularAPIView.as_view(renderer_classes=[OpenApiJsonRenderer]),
        name="schema",
    ),
    *accounts.urlpatterns,
    *exams.urlpatterns,
    *clips.urlpatterns,
    *analysis.urlpatterns,
    *reading.urlpatterns,
    *reports.urlpatterns,
    *care.urlpatterns,
    *service.urlpatterns,
    *conversation.urlpatterns,
    *alerts.urlpatterns,
    *research.urlpatterns,
    *imports.urlpatterns,
    *sprints.urlpatterns,
    *exports.urlpatterns,
    *dashboard.urlpatterns,
    *training.urlpatterns,
    *hospital.urlpatterns,
    *signing.urlpatterns,
    *privacy.urlpatterns,
]

handler404, handler500 = not_found, server_error

socket_patterns = [
    path("ws/updates/", Updates.as_asgi(), name="ws-updates"),
    path(f"ws/{EXAM}", Updates.as_asgi(), name="ws-exam"),
]
