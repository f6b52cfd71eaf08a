"""An anonymised clip's files: check, log, then serve."""

from uuid import UUID

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.views import APIView

from inference.outputs import CLIP, POSTER
from lusweb.accounts.access import user_of
from lusweb.audit.log import record_opening
from lusweb.clips.models import Run
from lusweb.exams.access import get_clip
from lusweb.storage.downloads import serve


def shown_run(request: Request, clip_id: UUID) -> Run:
    run = get_object_or_404(get_clip(user_of(request), clip_id).runs, is_current=True)
    record_opening(request, run.clip)
    return run


class Video(APIView):
    @extend_schema(responses={(200, "video/mp4"): bytes})
    def get(self, request: Request, clip_id: UUID) -> StreamingHttpResponse:
        """The anonymised clip."""
        return serve(f"{shown_run(request, clip_id).folder}/{CLIP}", "video/mp4")


class Poster(APIView):
    @extend_schema(responses={(200, "image/jpeg"): bytes})
    def get(self, request: Request, clip_id: UUID) -> StreamingHttpResponse:
        """A thumbnail of the anonymised clip's middle frame."""
        return serve(f"{shown_run(request, clip_id).folder}/{POSTER}", "image/jpeg")
