"""Reporting a visible identifier, and repairing the clip."""

import io
from typing import Any
from uuid import UUID

from django.http import Http404, HttpResponse
from drf_spectacular.utils import extend_schema
from PIL import Image
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from inference.errors import UnreadableClip
from inference.media.readers import open_clip
from inference.media.readers.source import MAX_SIDE_PX
from lusweb.accounts.access import user_of
from lusweb.accounts.models import Role
from lusweb.audit.log import record
from lusweb.clips import holds
from lusweb.clips.models import anonymised_of
from lusweb.clips.retention import best_source
from lusweb.exams.access import get_clip
from lusweb.web.api import parsed
from lusweb.web.errors import Refused

REPAIRERS = Role.PHYSICIAN, Role.ADMIN


def _coordinates(each: int, most: int) -> serializers.ListField:
    pixel = serializers.IntegerField(min_value=0, max_value=MAX_SIDE_PX)
    item = serializers.ListField(child=pixel, min_length=each, max_length=each)
    return serializers.ListField(child=item, max_length=most, default=list)


class RepairSerializer(serializers.Serializer):
    """In pixels of the upright source. With no outline, the beam is found as usual."""

    outline = _coordinates(2, 200)
    boxes = _coordinates(4, 100)
    automatic_boxes = serializers.BooleanField(default=True, help_text="Off, if ours hide tissue.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if 0 < len(attrs["outline"]) < 3:
            raise serializers.ValidationError("An outline needs at least three corners.")
        if any(left >= right or top >= bottom for left, top, right, bottom in attrs["boxes"]):
            raise serializers.ValidationError("A box is its left, top, right and bottom, in order.")
        return attrs


class ConfirmSerializer(serializers.Serializer):
    run = serializers.UUIDField(help_text="The run whose picture you checked.")


class ReportIdentifier(APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, clip_id: UUID) -> Response:
        """Say that a name or number can be seen in this clip, which holds it."""
        holds.report_identifier(get_clip(user := user_of(request), clip_id), user)
        return Response(status=204)


class Confirm(APIView):
    @extend_schema(request=ConfirmSerializer, responses={204: None})
    def post(self, request: Request, clip_id: UUID) -> Response:
        """Confirm that the clip is anonymous, which lifts its hold."""
        clip = get_clip(user := user_of(request), clip_id, *REPAIRERS)
        holds.confirm_anonymous(clip, user, parsed(ConfirmSerializer, request)["run"])
        return Response(status=204)


class OriginalFrame(APIView):
    @extend_schema(responses={(200, "image/png"): bytes})
    def get(self, request: Request, clip_id: UUID, frame: int) -> HttpResponse:
        """One frame of the original, for the repair page. Every request is audited."""
        clip = get_clip(user_of(request), clip_id, *REPAIRERS)
        if anonymised_of(clip) is None or frame >= clip.anonymised.facts["frames"]:
            raise Http404
        record(request.user, "original.viewed", clip, frame=frame)
        try:
            with best_source(clip) as path, open_clip(path) as source:
                pixels = source.picture(frame, clip.anonymised.facts["frames"])
        except UnreadableClip as error:
            raise Refused(str(error)) from None
        Image.fromarray(pixels).save(buffer := io.BytesIO(), "PNG", compress_level=1)
        return HttpResponse(buffer.getvalue(), content_type="image/png")
