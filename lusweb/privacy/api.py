"""Handing over, and erasing, one patient's record."""

import tempfile
from uuid import UUID

from django.conf import settings
from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lusweb.accounts.access import user_of
from lusweb.accounts.models import Role
from lusweb.exams.access import get_patient
from lusweb.privacy.erasure import erase_patient
from lusweb.privacy.handover import check_handover, write_handover
from lusweb.research.downloads import ONLY_CHECK, is_only_a_check
from lusweb.storage.downloads import send
from lusweb.web.api import parsed


class EraseSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=200, help_text="The patient's name, to confirm.")


class Handover(APIView):
    @extend_schema(parameters=[ONLY_CHECK], responses={(200, "application/zip"): bytes, 204: None})
    def get(self, request: Request, patient_id: UUID) -> StreamingHttpResponse | Response:
        """The patient's whole record, under their name."""
        patient = get_patient(admin := user_of(request), patient_id, Role.ADMIN)
        if is_only_a_check(request):
            check_handover(patient, admin)
            return Response(status=204)
        file = tempfile.TemporaryFile(dir=settings.SCRATCH)  # noqa: SIM115 (the response closes it)
        write_handover(patient, admin, file)
        size = file.tell()
        file.seek(0)
        return send(file, size, "application/zip", f"record-{patient.pk.hex[:8]}.zip")


class Erase(APIView):
    @extend_schema(request=EraseSerializer, responses={204: None})
    def post(self, request: Request, patient_id: UUID) -> Response:
        """Delete the patient's exams, clips and reports, and the exports that hold them, for good."""
        patient = get_patient(admin := user_of(request), patient_id, Role.ADMIN)
        erase_patient(patient, by=admin, **parsed(EraseSerializer, request))
        return Response(status=204)
