"""The nurses' inbox of studies from scanners."""

import io
from typing import Any
from uuid import UUID

from django.db.models import Prefetch
from django.http import Http404, HttpResponse
from drf_spectacular.utils import extend_schema
from PIL import Image
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from inference.errors import UnreadableClip
from inference.media.readers import open_clip
from lusweb.accounts.access import lookup, services_of, user_of
from lusweb.accounts.models import Role
from lusweb.audit.log import record_listing, record_view
from lusweb.exams.access import get_patient
from lusweb.exams.models import Exam
from lusweb.exams.protocols import PROTOCOLS
from lusweb.exams.serializers import PatientSerializer
from lusweb.hospital import inbox
from lusweb.hospital.labels import zone_in
from lusweb.hospital.models import Device, Instance, Study
from lusweb.storage import files
from lusweb.web.api import parsed
from lusweb.web.errors import Refused

MOST_LISTED, PICTURE_PX = 100, 640


class InstanceSerializer(serializers.ModelSerializer):
    zones = serializers.SerializerMethodField(help_text="By protocol, the zone that its label is.")

    class Meta:
        model = Instance
        fields = ["id", "taken_at", "frames", "label", "zones"]

    def get_zones(self, instance: Instance) -> dict[str, str]:
        return {code: zone_in(instance.label, each) for code, each in PROTOCOLS.items()}


class TaggedSerializer(serializers.Serializer):
    name = serializers.CharField()
    identifier = serializers.CharField()
    birth_date = serializers.CharField(help_text="As the scanner wrote it, such as 19410309.")


class JoinedExamSerializer(serializers.ModelSerializer):
    operator = serializers.CharField()

    class Meta:
        model = Exam
        fields = ["id", "scanned_at", "protocol", "operator", "signed_at"]


class WaitingStudySerializer(serializers.ModelSerializer):
    tagged = TaggedSerializer()
    patient = PatientSerializer(allow_null=True, help_text="Known from its order or its exam.")
    exam = JoinedExamSerializer(source="open_exam", allow_null=True)
    protocol = serializers.CharField(source="order.protocol", allow_null=True)
    instances = InstanceSerializer(source="waiting", many=True)

    class Meta:
        model = Study
        fields = [
            "id",
            "service",
            "device_name",
            "scanned_at",
            "tagged",
            "patient",
            "exam",
            "protocol",
            "instances",
        ]


class InboxSerializer(serializers.Serializer):
    has_devices = serializers.BooleanField()
    studies = WaitingStudySerializer(many=True, help_text="The oldest 100.")


class CandidateSerializer(serializers.Serializer):
    names_another = serializers.BooleanField(
        help_text="The scanner's tags do not fit this patient."
    )
    exams = JoinedExamSerializer(many=True, help_text="Their exams that the study may join.")


class FilingSerializer(serializers.Serializer):
    patient = serializers.UUIDField()
    exam = serializers.UUIDField(required=False, help_text="One to join. Or else one is begun.")
    protocol = serializers.ChoiceField(list(PROTOCOLS), required=False)
    zones = serializers.DictField(
        child=serializers.CharField(max_length=3), help_text="By file id."
    )
    despite_name = serializers.BooleanField(default=False)

    def validate_zones(self, zones: dict[str, str]) -> dict[UUID, str]:
        return {serializers.UUIDField().run_validation(pk): zone for pk, zone in zones.items()}


class DiscardSerializer(serializers.Serializer):
    instances = serializers.ListField(child=serializers.UUIDField(), max_length=500)


def _study(request: Request, study_id: UUID) -> Study:
    return lookup(Study.objects.all(), user_of(request), study_id, Role.NURSE)


class Inbox(APIView):
    @extend_schema(responses=InboxSerializer)
    def get(self, request: Request) -> Response:
        services = services_of(nurse := user_of(request), Role.NURSE)
        studies = (
            inbox.waiting_studies()
            .filter(service__in=services)
            .select_related("order__patient", "exam__patient", "exam__operator")
            .prefetch_related(Prefetch("instances", inbox.waiting_instances(), "waiting"))
        )
        if listed := list(studies[:MOST_LISTED]):
            record_listing(nurse, "inbox.viewed")
        has_devices = Device.objects.filter(service__in=services).exists()
        return Response(InboxSerializer({"has_devices": has_devices, "studies": listed}).data)


class Candidate(APIView):
    @extend_schema(responses=CandidateSerializer)
    def get(self, request: Request, study_id: UUID, patient_id: UUID) -> Response:
        """What to weigh before giving this study to this patient."""
        study, patient = _study(request, study_id), get_patient(user_of(request), patient_id)
        record_view(request.user, "patient.viewed", patient)
        found = {
            "names_another": inbox.names_another(study, patient),
            "exams": inbox.exams_to_join(study, patient),
        }
        return Response(CandidateSerializer(found).data)


class Filing(APIView):
    @extend_schema(request=FilingSerializer, responses=JoinedExamSerializer)
    def post(self, request: Request, study_id: UUID) -> Response:
        """Give the study its patient, and its files their zones. They then become clips."""
        study, nurse = _study(request, study_id), user_of(request)
        given: dict[str, Any] = parsed(FilingSerializer, request)
        given["patient"] = get_patient(nurse, given["patient"], Role.NURSE)
        return Response(
            JoinedExamSerializer(inbox.file_study(study=study, nurse=nurse, **given)).data
        )


class Discard(APIView):
    @extend_schema(request=DiscardSerializer, responses={204: None})
    def post(self, request: Request, study_id: UUID) -> Response:
        """Delete files that are not wanted, for good."""
        study = _study(request, study_id)
        inbox.discard(study, parsed(DiscardSerializer, request)["instances"], user_of(request))
        return Response(status=204)


class Picture(APIView):
    @extend_schema(responses={(200, "image/jpeg"): bytes})
    def get(self, request: Request, instance_id: UUID) -> HttpResponse:
        """A waiting file's first frame. It is not anonymised, as its lettering may tell the zone."""
        instance = lookup(inbox.waiting_instances(), user_of(request), instance_id, Role.NURSE)
        record_view(request.user, "original.viewed", instance.study.open_exam or instance.study)
        try:
            with (
                files.store(files.ORIGINALS).on_disk(instance.file_name) as path,
                open_clip(path) as source,
            ):
                image = Image.fromarray(next(source.frames()).pixels)
        except FileNotFoundError:  # It has just been filed.
            raise Http404 from None
        except UnreadableClip as error:
            raise Refused(str(error)) from None
        image.thumbnail((PICTURE_PX, PICTURE_PX))
        image.save(buffer := io.BytesIO(), "JPEG", quality=80)
        return HttpResponse(buffer.getvalue(), content_type="image/jpeg")
