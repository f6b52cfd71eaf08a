"""Patients. Searches are posted, so that no name is ever in a URL."""

from uuid import UUID

from django.db.models import Q
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lusweb.accounts.access import require, services_of, user_of
from lusweb.accounts.models import Role
from lusweb.audit.log import record, record_listing
from lusweb.exams import patients
from lusweb.exams.access import get_patient, service_for_new_patient
from lusweb.exams.models import Patient
from lusweb.exams.serializers import NewPatientSerializer, PatientSerializer
from lusweb.web.api import parsed

MOST_FOUND = 30


class SearchSerializer(serializers.Serializer):
    text = serializers.CharField(max_length=200)


class DuplicatesSerializer(serializers.Serializer):
    detail = serializers.CharField()
    duplicates = PatientSerializer(many=True)


class Patients(APIView):
    @extend_schema(
        request=NewPatientSerializer, responses={201: PatientSerializer, 409: DuplicatesSerializer}
    )
    def post(self, request: Request) -> Response:
        """Add a patient. Likely duplicates come back as a 409, unless `not_a_duplicate` is set."""
        user, roles = user_of(request), (Role.NURSE, Role.PHYSICIAN)
        services_of(user, *roles)
        fields = parsed(NewPatientSerializer, request)
        service_id = service_for_new_patient(user, fields.pop("service", None), *roles)
        identity = fields["name"], fields["birth_date"], fields.get("identifier", "")
        if not fields.pop("not_a_duplicate") and (
            alike := patients.likely_duplicates(service_id, *identity)
        ):
            found = {"detail": "This patient may be here already.", "duplicates": alike}
            return Response(DuplicatesSerializer(found).data, 409)
        new = Patient(service_id=service_id, added_by=user)
        return Response(PatientSerializer(patients.save_patient(new, by=user, **fields)).data, 201)


class PatientSearch(APIView):
    @extend_schema(request=SearchSerializer, responses=PatientSerializer(many=True))
    def post(self, request: Request) -> Response:
        """Up to 30 patients, by any words of the name or by record number."""
        text = parsed(SearchSerializer, request)["text"]
        record_listing(request.user, "patients.searched")
        mine = Patient.objects.filter(service_id__in=user_of(request).services())
        # Only an admin has to do with an archive's patients, who have no date of birth.
        is_known = Q(birth_date__isnull=False) | Q(
            service_id__in=user_of(request).services(Role.ADMIN)
        )
        found = mine.filter(patients.matching(text), is_known).order_by("folded_name")
        return Response(PatientSerializer(found[:MOST_FOUND], many=True).data)


class PatientDetail(APIView):
    @extend_schema(responses=PatientSerializer)
    def get(self, request: Request, patient_id: UUID) -> Response:
        patient = get_patient(user_of(request), patient_id)
        record(request.user, "patient.viewed", patient)
        return Response(PatientSerializer(patient).data)

    @extend_schema(request=PatientSerializer, responses=PatientSerializer)
    def patch(self, request: Request, patient_id: UUID) -> Response:
        """Correct a patient, or record consent or its withdrawal. Only a physician sets scale 2."""
        patient = get_patient(user := user_of(request), patient_id)
        changes = parsed(PatientSerializer, request, partial=True)
        if changes.get("spo2_scale_2", patient.spo2_scale_2) != patient.spo2_scale_2:
            require(user, patient.service_id, Role.PHYSICIAN)
        return Response(PatientSerializer(patients.save_patient(patient, by=user, **changes)).data)
