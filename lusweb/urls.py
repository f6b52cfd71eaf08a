"""Every route. tests/contracts/test_routes.py walks each one with each role."""

from django.urls import path
from drf_spectacular.renderers import OpenApiJsonRenderer
from drf_spectacular.views import SpectacularAPIView

from lusweb.accounts import urls as accounts
from lusweb.analysis import urls as analysis
from lusweb.analysis.sockets import Updates
from lusweb.core.routes import EXAM
from lusweb.core.views import healthz, not_found, server_error
from lusweb.datasets import urls as datasets
from lusweb.datasets.imports import urls as imports
from lusweb.exams import urls as exams
from lusweb.reviews import urls as reviews
from lusweb.upkeep.metrics import metrics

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
    *analysis.urlpatterns,
    *reviews.urlpatterns,
    *datasets.urlpatterns,
    *imports.urlpatterns,
]

handler404, handler500 = not_found, server_error

socket_patterns = [
    path("ws/updates/", Updates.as_asgi(), name="ws-updates"),
    path(f"ws/{EXAM}", Updates.as_asgi(), name="ws-exam"),
]
