"""An anonymised clip's files: check, log, then serve."""

from uuid import UUID

from django.http import Http404, HttpResponseBase, StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.views import APIView

from inference.outputs import POSTER
from lusweb.accounts.access import user_of
from lusweb.audit.log import record_opening
from lusweb.clips.models import anonymised_of
from lusweb.exams.access import get_clip
from lusweb.exams.models import Clip
from lusweb.storage.downloads import serve, serve_range


def opened_clip(request: Request, clip_id: UUID) -> Clip:
    """One that has been anonymised, with the access on record."""
    clip = get_clip(user_of(request), clip_id)
    if anonymised_of(clip) is None:
        raise Http404
    record_opening(request, clip)
    return clip


class Video(APIView):
    @extend_schema(responses={(200, "video/mp4"): bytes, (206, "video/mp4"): bytes})
    def get(self, request: Request, clip_id: UUID) -> HttpResponseBase:
        """The anonymised clip, or the one range of its bytes that a `Range` header asks for."""
        return serve_range(request, opened_clip(request, clip_id).anonymised.video, "video/mp4")


class Poster(APIView):
    @extend_schema(responses={(200, "image/jpeg"): bytes})
    def get(self, request: Request, clip_id: UUID) -> StreamingHttpResponse:
        """A thumbnail of the anonymised clip's middle frame."""
        return serve(f"{opened_clip(request, clip_id).anonymised.folder}/{POSTER}", "image/jpeg")
