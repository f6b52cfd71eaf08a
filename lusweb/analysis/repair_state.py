"""Repairing a clip, with its state as the repair page shows it."""

from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lusweb.accounts.access import user_of
from lusweb.analysis.serializers import ClipSerializer
from lusweb.analysis.status import clip_status
from lusweb.clips import holds
from lusweb.clips.api.repair import REPAIRERS, RepairSerializer
from lusweb.exams.access import get_clip
from lusweb.web.api import parsed


class RepairStateSerializer(serializers.Serializer):
    clip = ClipSerializer()
    repair = RepairSerializer()
    has_original = serializers.BooleanField()


class Repair(APIView):
    @extend_schema(responses=RepairStateSerializer)
    def get(self, request: Request, clip_id: UUID) -> Response:
        clip = get_clip(user := user_of(request), clip_id, *REPAIRERS)
        status = clip_status(user, clip)
        state = {"clip": status, "repair": clip.repair, "has_original": clip.has_original}
        return Response(RepairStateSerializer(state).data)

    @extend_schema(request=RepairSerializer, responses={202: None})
    def put(self, request: Request, clip_id: UUID) -> Response:
        """Run the clip again with this outline and these boxes. It stays held until confirmed."""
        clip = get_clip(user := user_of(request), clip_id, *REPAIRERS)
        holds.repair_clip(clip, user, **parsed(RepairSerializer, request))
        return Response(status=202)
