"""What each app's routes are built from."""

from typing import Any

from django.urls import URLPattern, path

PATIENT = "patients/<uuid:patient_id>/"
EXAM = "exams/<uuid:exam_id>/"
CLIP = "clips/<uuid:clip_id>/"
REPORT = "reports/<uuid:report_id>/"
SERVICE = "services/<uuid:service_id>/"


def api(route: str, view: Any, name: str) -> URLPattern:
    return path(f"api/{route}", view.as_view(), name=f"api-{name}")
