"""A clip's timeline, heatmaps and outlines."""

import base64
import csv
import io
from uuid import UUID

import numpy as np
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse
from django.utils.decorators import method_decorator
from django.views.decorators.gzip import gzip_page
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from inference.outputs import OUTLINES, TIMELINE
from inference.tasks import WITH_HEATMAPS
from lusweb.accounts.access import user_of
from lusweb.analysis.result_files import has_result, read_result
from lusweb.analysis.serializers import HeatmapsSerializer, OutlinesSerializer, TimelineSerializer
from lusweb.analysis.visibility import may_see_predictions
from lusweb.clips.api.media import opened_clip
from lusweb.clips.models import Run


def read_timeline(run: Run) -> dict[str, list[float]]:
    rows = csv.reader(io.StringIO(read_result(run, TIMELINE).decode()))
    columns = zip(*rows, strict=True)
    return {name: list(map(float, values)) for name, *values in columns if values[0]}


def _visible_run(request: Request, clip_id: UUID) -> Run:
    run = opened_clip(request, clip_id).runs.get(is_current=True)
    if not may_see_predictions(user_of(request), run.clip.exam)(run.clip):
        raise PermissionDenied("The model's result is withheld from you.")
    return run


def _file_of(run: Run, name: str) -> bytes:
    if not has_result(run, name):
        raise Http404
    return read_result(run, name)


class Timeline(APIView):
    @extend_schema(responses=TimelineSerializer)
    def get(self, request: Request, clip_id: UUID) -> Response:
        """Each frame's time and, for those who may see them, its probabilities."""
        run = opened_clip(request, clip_id).runs.get(is_current=True)
        columns = read_timeline(run)
        if not may_see_predictions(user_of(request), run.clip.exam)(run.clip):
            columns = {"time_s": columns["time_s"]}
        return Response({"run": run.pk, "columns": columns})


class Heatmaps(APIView):
    @extend_schema(
        parameters=[OpenApiParameter("model", str, "path", enum=list(WITH_HEATMAPS))],
        responses=HeatmapsSerializer,
    )
    def get(self, request: Request, clip_id: UUID, model: str) -> Response:
        """Every frame's heatmap. Each one spans the clip's `heatmap_box`."""
        run = _visible_run(request, clip_id)
        if model not in WITH_HEATMAPS:
            raise Http404
        maps = np.load(io.BytesIO(_file_of(run, WITH_HEATMAPS[model].heatmaps_file)))
        shape = {"rows": maps.shape[1], "columns": maps.shape[2]}
        return Response({"run": run.pk, **shape, "levels": base64.b64encode(maps).decode()})


@method_decorator(gzip_page, "dispatch")
class Outlines(APIView):
    @extend_schema(responses=OutlinesSerializer)
    def get(self, request: Request, clip_id: UUID) -> HttpResponse:
        """What the lung map outlined on every frame. A run that had no map gives a 404."""
        outlines = _file_of(_visible_run(request, clip_id), OUTLINES)
        return HttpResponse(outlines, content_type="application/json")
