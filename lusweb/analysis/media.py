"""A clip's files: check, log, then serve."""

import base64
import csv
import io
from uuid import UUID

import numpy as np
from django.core.exceptions import PermissionDenied
from django.core.files.storage import default_storage
from django.http import Http404, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from inference.outputs import CLIP, HEATMAPS, POSTER, TIMELINE
from lusweb.accounts.access import user_of
from lusweb.analysis.models import Run
from lusweb.analysis.serializers import HeatmapsSerializer, TimelineSerializer
from lusweb.analysis.visibility import may_see_predictions
from lusweb.audit.log import record_view
from lusweb.core import files
from lusweb.exams.access import get_clip


def shown_run(request: Request, clip_id: UUID) -> Run:
    return get_object_or_404(get_clip(user_of(request), clip_id).runs, is_current=True)


def read_timeline(run: Run) -> dict[str, list[float]]:
    with default_storage.open(f"{run.folder}/{TIMELINE}") as file:
        rows = csv.reader(io.StringIO(file.read().decode()))
        columns = zip(*rows, strict=True)
        return {name: list(map(float, values)) for name, *values in columns if values[0]}


class Video(APIView):
    @extend_schema(responses={(200, "video/mp4"): bytes})
    def get(self, request: Request, clip_id: UUID) -> StreamingHttpResponse:
        """The anonymised clip."""
        run = shown_run(request, clip_id)
        record_view(request.user, "clip.viewed", run.clip)
        return files.serve(f"{run.folder}/{CLIP}", "video/mp4")


class Poster(APIView):
    @extend_schema(responses={(200, "image/jpeg"): bytes})
    def get(self, request: Request, clip_id: UUID) -> StreamingHttpResponse:
        """A thumbnail of the anonymised clip's middle frame."""
        return files.serve(f"{shown_run(request, clip_id).folder}/{POSTER}", "image/jpeg")


class Timeline(APIView):
    @extend_schema(responses=TimelineSerializer)
    def get(self, request: Request, clip_id: UUID) -> Response:
        """Each frame's time and, for those who may see them, its probabilities."""
        run = shown_run(request, clip_id)
        columns = read_timeline(run)
        if not may_see_predictions(user_of(request), run.clip.exam)(run.clip):
            columns = {"time_s": columns["time_s"]}
        return Response({"run": run.pk, "columns": columns})


class Heatmaps(APIView):
    @extend_schema(
        parameters=[OpenApiParameter("model", str, "path", enum=list(HEATMAPS))],
        responses=HeatmapsSerializer,
    )
    def get(self, request: Request, clip_id: UUID, model: str) -> Response:
        """Every frame's heatmap. Each one spans the clip's `heatmap_box`."""
        run = shown_run(request, clip_id)
        if not may_see_predictions(user_of(request), run.clip.exam)(run.clip):
            raise PermissionDenied("The model's result is withheld from you.")
        if model not in HEATMAPS or not default_storage.exists(f"{run.folder}/{HEATMAPS[model]}"):
            raise Http404
        with default_storage.open(f"{run.folder}/{HEATMAPS[model]}") as file:
            maps = np.load(io.BytesIO(file.read()))
        shape = {"rows": maps.shape[1], "columns": maps.shape[2]}
        return Response({"run": run.pk, **shape, "levels": base64.b64encode(maps).decode()})
